"""Runs studies: cuts them into pieces, hands those to an executor, and puts the outcomes together."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.errors import blaming
from core.models.base import Model, combined
from core.models.trace import Trace
from core.results import Cell, Part, Results, matched
from core.streams.design import Design
from core.streams.material import Material
from core.study import Condition, Study
from core.work import Work, checkpoint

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
    with blaming(title):
        outcomes = model.simulate_each([(design.material(language), keys[who]) for language, who in groups.items()])
    return {language: Part(participants[who], outcome) for (language, who), outcome in zip(groups.items(), outcomes)}


def _pieces(cell: Cell) -> list[Piece]:
    checkpoint()
    with blaming(cell.condition.title):
        cost = cell.model.cost(cell.design.material(0))
    size = max(1, int(PIECE_SECONDS / cost))
    size = max(size, cell.model.abreast) // cell.model.abreast * cell.model.abreast
    everyone = np.argsort(cell.design.languages(np.arange(cell.wanted)), kind="stable")
    return [
        Piece(cell.model, cell.design, cell.condition.title, everyone[at : at + size])
        for at in range(0, cell.wanted, size)
    ]


class Gathering:
    """The results of one study as its pieces come in."""

    def __init__(self, study: Study, earlier: Results | None = None) -> None:
        self.study, self.people = study, matched(study)
        known = {cell.key: cell.parts for cell in (earlier.cells if earlier else ()) if cell.n == cell.wanted}
        cells = [Cell(m, c, m.adapted(c.design), study.size(m), {}) for m in study.models for c in study.conditions]
        self.cells = [replace(cell, parts=known[cell.key]) if cell.key in known else cell for cell in cells]
        self.queue = [(at, piece) for at, cell in enumerate(self.cells) if not cell.parts for piece in _pieces(cell)]
        if len(study.conditions) == 1:  # models advance side by side; with conditions, one model after another
            self.queue.sort(key=lambda entry: int(entry[1].participants[0]) / self.cells[entry[0]].wanted)
        self.done = 0

    def add(self, parts: dict[int, Part]) -> None:
        at = self.queue[self.done][0]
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
    gathering = Gathering(study, earlier)
    for parts in work.map(perform, (piece for _, piece in gathering.queue)):
        gathering.add(parts)
        work.report(gathering.done / len(gathering.queue), gathering.results)
    return gathering.results()


def run_each(studies: Iterable[Study], work: Work) -> Iterator[Results]:
    """One study after another, with no pause for the executor between them."""
    waiting: deque[Gathering] = deque()

    def pieces() -> Iterator[Piece]:
        for study in studies:
            waiting.append(gathering := Gathering(study))
            yield from (piece for _, piece in gathering.queue)

    for parts in work.map(perform, pieces()):
        waiting[0].add(parts)
        if waiting[0].done == len(waiting[0].queue):
            yield waiting.popleft().results()


class Participant(NamedTuple):
    """One simulated participant, counted from 1."""

    model: Model
    condition: Condition
    number: int

    def given(self) -> tuple[Material, np.uint64]:
        """What they hear and their random key: the same as in the batch."""
        design, who = self.model.adapted(self.condition.design), np.array([self.number - 1])
        with blaming(self.condition.title):
            return design.material(int(design.languages(who)[0])), design.keys(who)[0]

    def trace(self) -> Trace:
        return self.model.trace(*self.given())
