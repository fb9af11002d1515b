"""The chunking learner step by step. Its memory is too large to bookmark, so logged changes are redone or undone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.jit import kernel as compiled
from core.jit import uniform
from core.models.chunker import kernel
from core.models.chunker.kernel import CHANGES, DECISIONS, NODES
from core.models.chunker.run import Run
from core.models.chunker.showing import CategoryStory, attempted
from core.models.learner import blocks_of
from core.models.trace import Frame, Grid, Trace, TreeDecision
from core.models.trees import Tree, attached, bracketed, leaves, numbered, spine
from core.outputs.figure import BLUE, GREEN, Axis, Figure, Panel, Series
from core.outputs.table import Table, column, stacked
from core.streams.stream import Segments
from core.wording import counted
from core.work import cancellable, checkpoint

KEY = (
    "Memory has a value for each choice that a chunk can meet before a word. A choice's worth is the mean of its "
    "column. “att. 1” attaches the word to the last one, and higher numbers higher up the tree."
)


class TreeTrace(Trace):
    """A step is one decision."""

    clock, pace, hidden_borders, takes_sentences = "Trial", 1.2, True, True

    def __init__(self, run: Run) -> None:
        self.run, self.rule, self.tables, self.stream = run, run.rule, run.tables, run.stream
        self.steps, self.made = self.tables.counters[[DECISIONS, CHANGES]].tolist()
        self.decisions = self.tables.decisions[: self.steps]
        self.firsts = np.append(self.tables.trials[: len(run.correct), 3], self.steps)  # each trial's first decision
        self.first_changes = np.append(self.decisions[:, 4], self.made)
        self.landmarks = {"trial": self.firsts[1:], "success": self.firsts[1:][run.correct > 0]}
        self.newest = np.maximum.accumulate(self.decisions[:, 2])  # rows are numbered as they are made
        self.borders = self.decisions[self.firsts[1:] - 1, 1]
        rows, keys = run.row_keys()
        order = np.argsort(rows)
        self.rows, self.row_keys = rows[order], keys[order]
        self.story = CategoryStory(run.classes, self.stream) if run.classes else None
        self.labels = self.story.labels if self.story else self.stream.labels
        self.lifetimes = run.classes.lifetimes(self.tables, self.row_keys) if run.classes else None
        if self.story:
            self.landmarks["merge"] = self.firsts[np.unique(self.story.trials)]
        edges, across = blocks_of(len(run.correct))[0], Axis("Trial", (0, len(run.correct)))
        sizes = [len(self._rows_in_use(step)) for step in self.firsts[edges].tolist()]
        self.timeline = Figure(
            [
                Panel([Series(edges, sizes, colour=BLUE)], across, Axis("Memory rows")),
                Panel([Series(edges[1:], run.attempts().by_block(), colour=GREEN)], across, Axis.of_shares("Correct")),
                *([self.story.count_panel(edges, across)] if self.story else []),
            ]
        )

    def _trial(self, step: int) -> int:
        """The trial, from 0, to which the step's decision belongs."""
        return int(np.searchsorted(self.firsts, np.int64(step))) - 1

    def time(self, step: int) -> float:
        return self._trial(step) + 1

    def step_at(self, time: float) -> int:
        return int(self.firsts[min(max(round(time), 0), len(self.firsts) - 1)])

    def _rows_by(self, step: int) -> int:
        if step == 0:
            return 0
        last = max(self._chain(int(self.newest[step - 1])))
        return int(np.searchsorted(self.rows, np.int32(last))) + 1

    def _trials_done(self, step: int) -> int:
        return int(np.searchsorted(self.firsts, np.int64(step), side="right")) - 1

    def _rows_in_use(self, step: int) -> Sequence[int] | np.ndarray:
        """Those made so far, without those that mention a category which has been merged into another."""
        made = self._rows_by(step)
        return (
            range(made) if self.lifetimes is None else np.flatnonzero(self.lifetimes[:made] > self._trials_done(step))
        )

    def _chain(self, row: int) -> list[int]:
        """The rows that a decision reads."""
        return [row, *self._chain(int(self.tables.links[row]))] if row >= 0 else []

    def _values_at(self, trial: int) -> np.ndarray:
        """As they were when a trial began."""
        t, wanted = self.tables, int(self.first_changes[self.firsts[trial]])
        _rewrite(t.values, t.changed, t.changes, self.made, wanted)
        self.made = wanted
        return t.values

    def _text(self, tree: Tree) -> str:
        return bracketed(tree, self.labels.__getitem__)

    def _weigh(self, decision: int, trial: int) -> tuple[list[float], list[float | None]]:
        """Each behaviour's worth and probability."""
        number, _, row, _, _ = self.decisions[decision].tolist()
        depth, worths = int(self.tables.nodes[number, 2]), self.tables.worths
        top = kernel.weigh(self._values_at(trial), self.tables.links, self.rule, row, depth, worths)
        means = worths[: depth + 2].tolist()
        if decision + 1 - self.firsts[trial] == self.rule.longest:
            return means, [1.0] + [None] * (depth + 1)
        total = kernel.accumulate(worths, depth, top, self.rule.beta)
        running = [0.0, *worths[: depth + 2].tolist()]
        shares = ((after - before) / total for before, after in pairwise(running))
        return means, [None if mean == -np.inf else share for mean, share in zip(means, shares)]

    def _next_word(self, at: int, trial: int) -> str:
        """As it was perceived: by its category."""
        unit = self.stream.units[at]
        return self.labels[self.story.names(trial)[unit] if self.story else unit]

    def attempt(self, step: int, words: Sequence[str]) -> Frame:
        self._values_at(trial := self._trials_done(step))
        units, remarks = self.units_of(words)
        reading = self.run.reader(self.story.names(trial) if self.story else None).read(Segments.of([units.tolist()]))
        colours = self.story.grouping(trial).colours if self.story else {}
        frame = attempted(words, [colours.get(unit, "") for unit in units.tolist()], reading, trial)
        return replace(frame, reasons=[*remarks, *frame.reasons])

    def frame(self, step: int) -> Frame:
        self.check(step)
        frame = self._decision(step) if step else Frame()
        return self.story.told(frame, self._trial(step), self._trials_done(step)) if self.story else frame

    def _decision(self, step: int) -> Frame:
        trial, rule = self._trial(step), self.rule
        number, at, row, behaviour, _ = self.decisions[step - 1].tolist()
        tree, word = self.run.tree(number), self.stream.labels[self.stream.units[at]]
        start, (worths, chances) = at - len(leaves(tree)), self._weigh(step - 1, trial)
        drawn = uniform(self.run.key, step - 1)
        why = f"p ∝ exp({rule.beta:g} × worth). The draw, {drawn:.3f}, falls on “{_name(behaviour)}”."
        if at - start == rule.longest:
            why = f"At {counted(rule.longest, 'word')} a border is forced."
        placed, ended = numbered(tree, start), trial + (behaviour == 0)
        frame = Frame(
            f"Trial {trial + 1:,}: next word “{word}”",
            reasons=[self._options(tree, self._next_word(at, trial), row, worths, chances), why],
            span=(start, at + bool(behaviour)),
            borders=self.borders[max(ended - 60, 0) : ended].tolist(),
            choice=TreeDecision(
                placed, at, chances, behaviour, attached(placed, at, behaviour) if behaviour else placed
            ),
        )
        if behaviour:
            outcome = f"Attached to “{self._text(spine(tree)[-behaviour])}”"
            return replace(frame, outcome=outcome, reasons=[*frame.reasons, KEY])
        frame = replace(frame, reasons=[*frame.reasons, self._changes(trial), KEY])
        if self.run.correct[trial]:
            return replace(frame, outcome=f"Border, a whole sentence: reward {rule.reward:g}", tone="good")
        return replace(frame, outcome=f"Border, not a sentence: penalty {rule.penalty:g}", tone="bad")

    def _options(self, tree: Tree, word: str, row: int, worths: list[float], chances: list[float | None]) -> Grid:
        allowed, values = [b for b, chance in enumerate(chances) if chance is not None], self.tables.values
        rows = [
            [self._text(part), *(f"{values[cell + b]:.2f}" if b <= len(spine(part)) else "" for b in allowed)]
            for part, cell in zip(spine(tree), self._chain(row))
        ]
        rows.append(["Worth (mean)", *(f"{worths[b]:.2f}" for b in allowed)])
        rows.append(["Probability", *(f"{chances[b]:.3f}" for b in allowed)])
        names = (_name(b).replace("attach", "att.") for b in allowed)
        return Grid((f"Before “{word}”", *names), rows, len(rows) - 1)

    def _changes(self, trial: int) -> Grid:
        rows = []
        for decision in range(self.firsts[trial + 1] - 1, self.firsts[trial] - 1, -1):
            number, at, _, behaviour, first = self.decisions[decision].tolist()
            changes = self.tables.changes[first : self.first_changes[decision + 1]].tolist()
            for part, (before, after) in zip(spine(self.run.tree(number)), changes):
                row = f"{self._text(part)} + {self._next_word(at, trial)}"
                rows.append((row, _name(behaviour), f"{before:.2f} → {after:.2f}"))
        return Grid(("Back through the trial", "Chosen", "Value"), rows)

    @cached_property
    def _spelled(self) -> np.ndarray:
        """Every tree, bracketed. A tree's number is higher than those of its branches."""
        texts = list(self.labels)
        nodes = self.tables.nodes[len(texts) : self.tables.counters[NODES]]
        for left, right in cancellable(zip(nodes[:, 0], nodes[:, 1])):
            texts.append(f"[{texts[left]} {texts[right]}]")
        return column(texts)

    def memory(self, step: int) -> Table:
        """The oldest rows, which are those of the commonest chunks, come first."""
        self.check(step)
        values = self._values_at(self._trials_done(step))
        used = self._rows_in_use(step)
        rows, keys = (one[slice(len(used)) if isinstance(used, range) else used] for one in (self.rows, self.row_keys))
        trees = (keys >> 32) - 1
        depths = self.tables.nodes[trees, 2]
        found = {"tree": self._spelled[trees], "next_word": self._spelled[keys & 0xFFFFFFFF], "border": values[rows]}
        for behaviour in range(1, depths.max(initial=0) + 2):
            checkpoint()
            cells = rows + np.minimum(behaviour, depths + 1)
            found[f"attach_{behaviour}"] = np.where(behaviour <= depths + 1, values[cells], np.nan)
        return found

    def log(self) -> Iterator[Table]:
        for first in range(0, self.steps, 2000):
            checkpoint(first / self.steps)
            steps = np.arange(first, min(first + 2000, self.steps))
            numbers, places, _, behaviours, _ = self.decisions[steps].T
            trials = np.searchsorted(self.firsts, steps, side="right") - 1
            chances = [self._weigh(d, t)[1][b] for d, t, b in zip(steps.tolist(), trials.tolist(), behaviours.tolist())]
            block = {
                "step": steps + 1,
                "trial": trials + 1,
                "position": places + 1,
                "tree": self._spelled[numbers],
                "next_word": column(self.stream.labels)[self.stream.units[places]],
                "behaviour": [_name(behaviour) for behaviour in behaviours.tolist()],
                "probability": chances,
                "draw": [uniform(self.run.key, step) for step in steps.tolist()],
                "correct": np.where(behaviours == 0, self.run.correct[trials], np.nan),
            }
            yield stacked([block])


@compiled
def _rewrite(values: np.ndarray, changed: np.ndarray, changes: np.ndarray, made: int, wanted: int) -> None:
    """Redoes or undoes logged changes, from `made` of them to `wanted`."""
    for change in range(made, wanted):
        values[changed[change]] = changes[change, 1]
    for change in range(made - 1, wanted - 1, -1):
        values[changed[change]] = changes[change, 0]


def _name(behaviour: int) -> str:
    return f"attach {behaviour}" if behaviour else "border"
