"""Stepping through a user's model, a sentence at a time."""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from core.models.memory import Memory, ranked
from core.models.readout import best_path
from core.models.replay import BARS, timeline_of
from core.models.trace import Bar, Frame, Probe, Trace
from core.outputs.table import Table, column
from core.plugins import participants
from core.plugins.code import Code
from core.plugins.learner import PluginLearner, as_cuts, as_memory
from core.plugins.participants import Lesson, View
from core.plugins.processes import call
from core.streams.material import Material
from core.wording import shortened

POINTS = 100  # on the timeline,
PROBED = 1_000_000  # or as many as make this many units of stream
SLOW = 0.1  # seconds for a participant, above which going back is worth preparing for
BEHIND = 16  # steps that are then kept ready
NO_MEMORY = "This model has no memory method, so there are no bars."


class PluginTrace(Trace):
    """It holds nothing of the participant but the seed, so any helper process can give any step."""

    quantity = "strength"
    pace = 2.0

    def __init__(self, code: Code, lesson: Lesson, material: Material, seed: int, probe: Probe, segments: bool) -> None:
        self.code, self.material, self.stream, self._who = code, material, material.stream, (lesson, seed)
        self.segments, self._own_cuts = segments, lesson.to_cut is not None
        self.steps = len(self.stream.sentence_starts)
        self.landmarks = {"sentence": np.arange(1, self.steps + 1)}
        points = min(POINTS, max(PROBED // len(self.stream), 10))
        began, steps = time.monotonic(), sorted({1, *(-(-self.steps * (at + 1) // points) for at in range(points))})
        answers, self._disturbed = call(code, participants.survey, *self._who, steps)
        self._behind = BEHIND if time.monotonic() - began > SLOW and not self._disturbed else 1
        self.timeline = timeline_of({step: probe(PluginLearner(material, one)) for step, one in answers.items()})
        self._views: dict[int, View] = {}

    def _view(self, step: int) -> View:
        if step not in self._views:
            back = step + 1 in self._views
            steps = range(max(step - self._behind, 0) + 1 if back else step, step + 1)
            self._views = dict(
                zip(steps, call(self.code, participants.views, *self._who, steps, self._disturbed, BARS))
            )
        return self._views[step]

    def frame(self, step: int) -> Frame:
        self.check(step)
        if step == 0:
            return Frame()
        (explanation, stored, word_starts), (start, stop) = self._view(step), self.stream.bounds[step - 1 : step + 1]
        headline, *reasons = filter(str.strip, (explanation.strip() or "Heard").splitlines())
        segments, values = as_memory(stored)
        units, glossary = segments.tuples(), self.material.glossary
        touched = [one == tuple(self.stream.units[start:stop].tolist()) for one in units]
        return Frame(
            f"Sentence “{shortened(self.stream.text(start, min(stop, start + 100)), 100)}”",
            headline,
            reasons=reasons if stored else [*reasons, NO_MEMORY],
            span=(int(start), int(stop)),
            borders=[int(start + at) for at in word_starts],
            bars=list(map(Bar, glossary.spell(units), values.tolist(), glossary.kinds(units), touched)),
        )

    def memory(self, step: int) -> Table:
        return ranked(self.material.glossary, self._memory(step), self.quantity)

    def _memory(self, step: int) -> Memory:
        self.check(step)
        return as_memory(call(self.code, participants.memory_at, *self._who, step, self._disturbed) if step else None)

    def cuts(self, step: int) -> np.ndarray:
        """How the learner would segment its stream after a step."""
        self.check(step)
        if self._own_cuts and step:
            return as_cuts(call(self.code, participants.cuts_at, *self._who, step, self._disturbed))
        return best_path(self._memory(step), self.stream)

    def log(self) -> Iterator[Table]:
        for first in range(0, self.steps, 5000):
            steps = range(first + 1, min(first + 5000, self.steps) + 1)
            texts = call(self.code, participants.explanations, *self._who, steps, self._disturbed)
            bounds = self.stream.bounds[first : steps.stop]
            sentences = [self.stream.text(start, stop) for start, stop in pairwise(bounds.tolist())]
            rows = {"step": np.array(steps), "position": bounds[:-1] + 1, "segment": column(sentences)}
            yield rows | ({"explanation": column(texts)} if any(texts) else {})
