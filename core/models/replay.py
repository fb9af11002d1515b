"""The trace of a segmentation model: bookmarks of its state, from which its own kernel reaches any step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.models.base import ranked
from core.models.learner import NO_LOG, Learner
from core.models.trace import Bar, Frame, Trace
from core.outputs.figure import BLUE, GREEN, Axis, Figure, Panel, Series
from core.outputs.table import Table, column
from core.streams.stream import Segments
from core.work import checkpoint

BOOKMARK_BYTES = 100_000_000
POINTS = 240  # on the timeline
BARS = 40


class Replay(Trace):
    def __init__(self, learner: Learner, stride: int) -> None:
        """Runs the learner to its end once, at most `stride` steps at a time."""
        self.learner, self.stride, self.material = learner, stride, learner.material
        self.stream, self.quantity = learner.material.stream, learner.quantity
        self.skips, self.marked = learner.skips, learner.marked
        room = max(2, BOOKMARK_BYTES // sum(array.nbytes for array in learner.state))
        points = min(POINTS, 4 * room)
        self.at, self.steps = 0, learner.steps
        self.bookmarks = {0: [array.copy() for array in learner.state]}
        known, samples = learner.landmarks(), {0: learner.outcome().each}
        events = [np.empty(0, np.int64) if known is None else known]
        for point in range(1, points + 1):
            checkpoint(point / points)
            last = min(-(-learner.steps * point // points), self.steps)
            if known is None:
                events += [first + 1 + np.flatnonzero(learner.eventful(log)) for first, log in self._logs(last)]
            else:
                self._go(last)
            if self.at not in samples:
                samples[self.at] = learner.outcome().each
                if point * room // points > len(self.bookmarks) - 1:
                    self.bookmarks[self.at] = [array.copy() for array in learner.state]
        self.landmarks = {learner.event: np.concatenate(events)}
        self.timeline = _timeline(samples)

    def _logs(self, last: int) -> Iterator[tuple[int, Table]]:
        while self.at < min(last, self.steps):
            checkpoint()
            first, log = self.at, np.zeros((min(self.stride, last - self.at), len(self.learner.columns)))
            self.at = self.learner.advance(first, first + len(log), log)
            if self.at < first + len(log):
                self.steps = self.at
            yield first, dict(zip(self.learner.columns, log[: self.at - first].T))

    def _go(self, step: int) -> None:
        nearest = max(at for at in self.bookmarks if at <= step)
        if not nearest <= self.at <= step:
            for array, saved in zip(self.learner.state, self.bookmarks[nearest]):
                array[...] = saved
            self.at = nearest
        while self.at < step:
            checkpoint()
            self.at = self.learner.advance(self.at, min(step, self.at + self.stride), NO_LOG)

    def frame(self, step: int) -> Frame:
        self.check(step)
        if step == 0:
            return Frame()
        self._go(step - 1)
        ((_, log),) = self._logs(step)
        row = {name: int(values[0]) if values[0].is_integer() else float(values[0]) for name, values in log.items()}
        start, stop = int(row["start"]), int(row["start"] + row["length"])
        return replace(self.learner.explain(row), span=(start, stop), bars=self._bars(self.stream.units[start:stop]))

    def _bars(self, focus: np.ndarray) -> list[Bar]:
        """The strongest segments and, wherever it ranks, the one in focus."""
        segments, values = self.learner.shown()
        touched = np.flatnonzero(segments.lengths == len(focus))
        for offset in range(len(focus)):
            if not len(touched := touched[segments.units[segments.starts[touched] + offset] == focus[offset]]):
                break
        weakest = np.partition(values, -BARS)[-BARS] if len(values) > BARS else -np.inf
        top = np.flatnonzero(values >= weakest)
        top = top[np.argsort(-values[top], kind="stable")[:BARS]]
        top = np.append(top, np.setdiff1d(touched, top))
        units = segments.take(top).tuples()
        marks = np.isin(top, touched).tolist()
        return list(
            map(Bar, self.material.spell(units), values[top].tolist(), self.material.glossary.kinds(units), marks)
        )

    def memory(self, step: int) -> Table:
        self.check(step)
        self._go(step)
        return ranked(self.material, self.learner.shown(), self.quantity)

    def log(self) -> Iterator[Table]:
        self._go(0)
        for first, log in self._logs(self.steps):
            checkpoint(first / self.steps)
            starts, lengths = log.pop("start").astype(np.int64), log.pop("length").astype(np.int64)
            segments, which = Segments(self.stream.units, starts, lengths).distinct()
            texts = column(self.material.spell(segments.tuples()))[which]
            head = {"step": first + 1 + np.arange(len(starts)), "position": starts + 1, "segment": texts}
            yield head | self.learner.named(log)


def _timeline(samples: dict[int, dict[str, np.ndarray]]) -> Figure:
    steps, panels = np.array(list(samples)), []
    for key, label, colour in (("memory_size", "Memory size", BLUE), ("accuracy", "Accuracy", GREEN)):
        if key in samples[0]:
            values = np.array([each[key][0] for each in samples.values()], np.float64)
            axis, chance = (Axis.of_shares(label), 0.5) if key == "accuracy" else (Axis(label), None)
            across = Axis("Step", (0, max(steps[-1], 1)))
            panels.append(Panel([Series(steps, values, colour=colour)], across, axis, chance=chance))
    return Figure(panels)
