"""Runs studies: cuts them into batches, hands those to an executor, and puts the records together."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from core.errors import InputError, error_context
from core.models.base import Model
from core.running.batch import Batch, Records, perform
from core.running.cell import Cell
from core.running.results import Results
from core.study.experiment import Condition
from core.study.matching import matched
from core.study.study import Study
from core.tasks import TASKS
from core.tasks.base import Task
from core.work import Work

BATCH_SECONDS = 0.02
BATCH_UNITS = 5_000_000  # of all the streams in one batch
MAX_RECORDED = 4_000_000_000  # bytes in one study


class ResultsBuilder:
    """The results of one study as its batches come in. Participants whom `earlier` has do not learn again."""

    def __init__(self, study: Study, tasks: Sequence[Task], earlier: Results | None) -> None:
        self.study, self.tasks, self.people = study, tasks, matched(study)
        self.known = {cell.learning_key: cell for cell in (earlier.cells if earlier else ()) if cell.finished}
        self.offered = set(earlier.tasks if earlier else ())  # which its cells did, if they could
        self.sizes: dict[int, int] = {}  # of the batches of each cell that has to be run
        self.cells: list[Cell] = []
        for model in study.models:
            for condition in study.conditions:
                self.cells.append(self._cell(model, condition))
        self.done, self.total = 0, sum(-(-self.cells[at].wanted // size) for at, size in self.sizes.items())
        self.awaited: deque[int] = deque()  # the cell of each batch that is under way
        self.recorded = 0.0  # bytes, once the cells that have begun are finished

    def _cell(self, model: Model, condition: Condition) -> Cell:
        cell = Cell(model, condition, model.adapted(condition.design), self.study.size(model))
        if (old := self.known.get(cell.learning_key)) and self.offered.issuperset(self.tasks):
            same = old.model == model and old.condition is condition
            return old if same else replace(cell, tasks=old.tasks, records=old.records)
        with error_context(condition.caption):
            material = cell.design.material(0)
        size = int(BATCH_SECONDS / model.cost(material))
        if not model.stochastic:  # one learner stands for all who hear its language
            size *= min(-(-cell.wanted // cell.design.n_languages), 1000)
        size = min(size, max(BATCH_UNITS // len(material.stream), 1) * -(-cell.wanted // cell.design.n_languages))
        self.sizes[len(self.cells)] = max(size // model.batch_size, 1) * model.batch_size
        return replace(cell, tasks=tuple(task for task in self.tasks if task.applies(model, material)))

    def _cut(self, at: int) -> Iterator[tuple[float, int, np.ndarray]]:
        cell, size = self.cells[at], self.sizes[at]
        everyone = np.argsort(cell.design.languages(np.arange(cell.wanted)), kind="stable")
        for first in range(0, cell.wanted, size):
            yield first / cell.wanted, at, everyone[first : first + size]

    def batches(self) -> Iterator[Batch]:
        """In a single condition the models advance side by side; otherwise one finishes after another."""
        cuts = map(self._cut, self.sizes)
        for _, at, participants in heapq.merge(*cuts) if len(self.study.conditions) == 1 else chain(*cuts):
            self.awaited.append(at)
            cell = self.cells[at]
            yield Batch(cell.model, cell.design, cell.tasks, participants, cell.condition.caption)

    def add(self, records: Records) -> None:
        cell = self.cells[at := self.awaited.popleft()]
        if not cell.records:
            self.recorded += cell.wanted * sum(rows.nbytes / len(rows) for (rows,) in records.each.values())
            if self.recorded > MAX_RECORDED:
                limit = f"the limit of {MAX_RECORDED // 10**9} GB"
                raise InputError(f"participants: their results would pass {limit}; use fewer, or fewer test items")
        self.cells[at] = replace(cell, records=cell.records + records if cell.records else records)
        self.done += 1

    def results(self) -> Results:
        return Results(self.study, list(self.cells), tuple(self.tasks), *self.people)


def run(study: Study, work: Work, earlier: Results | None = None, tasks: Sequence[Task] = TASKS) -> Results:
    """Has every model do those of the tasks that it can, and reports the results so far as it goes."""
    builder = ResultsBuilder(study, tasks, earlier)
    for records in work.map(perform, builder.batches()):
        builder.add(records)
        work.report(builder.done / builder.total, builder.results)
    return builder.results()


def run_each(
    studies: Iterable[Study], work: Work, tasks: Sequence[Task], earlier: Results | None = None
) -> Iterator[Results]:
    """One study after another, with no pause for the executor between them."""
    waiting: deque[ResultsBuilder] = deque()

    def batches() -> Iterator[Batch | None]:
        for study in studies:
            waiting.append(builder := ResultsBuilder(study, tasks, earlier))
            yield from builder.batches() if builder.total else [None]

    for records in work.map(_perform_if_any, batches()):
        if records:
            waiting[0].add(records)
        if waiting[0].done == waiting[0].total:
            yield waiting.popleft().results()


def _perform_if_any(batch: Batch | None) -> Records | None:
    """None holds the place of a study that has nothing to learn."""
    return perform(batch) if batch else None
