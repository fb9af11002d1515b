"""Runs studies: cuts them into pieces, hands those to an executor, and puts the outcomes together."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from core.errors import error_context
from core.models.base import Model, combined
from core.running.cell import Cell, Part
from core.running.results import Results
from core.streams.design import Design
from core.study.matching import matched
from core.study.study import Study
from core.work import Work

PIECE_SECONDS = 0.02


class Piece(NamedTuple):
    """Some participants of one model in one condition. How work is cut depends on the study alone."""

    model: Model
    design: Design
    title: str
    participants: np.ndarray


def perform(piece: Piece) -> dict[int, Part]:
    model, design, title, participants = piece
    languages, keys = design.languages(participants), design.keys(participants)
    cuts = [0, *(np.flatnonzero(np.diff(languages)) + 1).tolist(), len(languages)]
    groups = {int(languages[start]): slice(start, stop) for start, stop in pairwise(cuts)}
    with error_context(title):
        outcomes = model.simulate_each([(design.material(language), keys[who]) for language, who in groups.items()])
    return {language: Part(participants[who], outcome) for (language, who), outcome in zip(groups.items(), outcomes)}


def _piece_size(cell: Cell) -> int:
    with error_context(cell.condition.caption):
        size = int(PIECE_SECONDS / cell.model.cost(cell.design.material(0)))
    return max(size // cell.model.batch_size, 1) * cell.model.batch_size


class ResultsBuilder:
    """The results of one study as its pieces come in."""

    def __init__(self, study: Study, earlier: Results | None = None) -> None:
        self.study, self.people = study, matched(study)
        known = {cell.key: cell.parts for cell in (earlier.cells if earlier else ()) if cell.finished}
        cells = [Cell(m, c, m.adapted(c.design), study.size(m), {}) for m in study.models for c in study.conditions]
        self.cells = [replace(cell, parts=known[cell.key]) if cell.key in known else cell for cell in cells]
        self.sizes = {at: _piece_size(cell) for at, cell in enumerate(self.cells) if not cell.parts}
        self.done, self.total = 0, sum(-(-self.cells[at].wanted // size) for at, size in self.sizes.items())
        self.awaited: deque[int] = deque()  # the cell of each piece that is under way

    def _cut(self, at: int) -> Iterator[tuple[float, int, np.ndarray]]:
        cell, size = self.cells[at], self.sizes[at]
        everyone = np.argsort(cell.design.languages(np.arange(cell.wanted)), kind="stable")
        for first in range(0, cell.wanted, size):
            yield first / cell.wanted, at, everyone[first : first + size]

    def pieces(self) -> Iterator[Piece]:
        """In a single condition the models advance side by side; otherwise one finishes after another."""
        cuts = map(self._cut, self.sizes)
        for _, at, participants in heapq.merge(*cuts) if len(self.study.conditions) == 1 else chain(*cuts):
            self.awaited.append(at)
            yield Piece(self.cells[at].model, self.cells[at].design, self.cells[at].condition.caption, participants)

    def add(self, parts: dict[int, Part]) -> None:
        at = self.awaited.popleft()
        merged = dict(self.cells[at].parts)
        for language, part in parts.items():
            if old := merged.get(language):
                part = Part(
                    np.concatenate((old.participants, part.participants)), combined([old.outcome, part.outcome])
                )
            merged[language] = part
        self.cells[at] = replace(self.cells[at], parts=merged)
        self.done += 1

    def results(self) -> Results:
        return Results(self.study, list(self.cells), *self.people)


def run(study: Study, work: Work, earlier: Results | None = None) -> Results:
    """Reports the results so far as it goes. Cells that `earlier` has are not run again."""
    gathering = ResultsBuilder(study, earlier)
    for parts in work.map(perform, gathering.pieces()):
        gathering.add(parts)
        work.report(gathering.done / gathering.total, gathering.results)
    return gathering.results()


def run_each(studies: Iterable[Study], work: Work) -> Iterator[Results]:
    """One study after another, with no pause for the executor between them."""
    waiting: deque[ResultsBuilder] = deque()

    def pieces() -> Iterator[Piece]:
        for study in studies:
            waiting.append(gathering := ResultsBuilder(study))
            yield from gathering.pieces()

    for parts in work.map(perform, pieces()):
        waiting[0].add(parts)
        if waiting[0].done == waiting[0].total:
            yield waiting.popleft().results()
