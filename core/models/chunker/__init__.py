"""The chunking learner: it builds binary trees over words, and is rewarded for cutting out whole sentences."""

from typing import ClassVar, Literal

import numpy as np

from core.models.base import Model, Outcome, combined
from core.models.chunker.kernel import LearningRule
from core.models.chunker.parses import Parse, parse_totals
from core.models.chunker.run import Run
from core.models.chunker.trace import TreeTrace
from core.models.trace import Trace
from core.settings import setting
from core.streams.material import Material


class Chunker(Model):
    title: ClassVar[str] = "Chunking learner"
    summary: ClassVar[str] = (
        "The learner reads words with no cue to where sentences end. At each word it either attaches the word to the "
        "tree it holds, or places a border. Cutting out exactly one sentence is rewarded and anything else penalised,"
        " which changes the value of every choice that led there."
    )
    citation: ClassVar[str] = (
        "Jon-And & Michaud. Minimal prerequisits for processing language structure: "
        "a model based on chunking and sequence memory."
    )
    variants: ClassVar[dict[str, dict]] = {"flexible": {}, "right": {"chunking": "right"}}
    ignores: ClassVar[dict[str, str]] = {
        "sentences": "No effect: each chunking learner draws its own sentences, as many as it needs."
    }
    protocol: ClassVar[tuple[str, ...]] = ("trials",)

    name: Literal["chunker"] = "chunker"
    chunking: Literal["flexible", "right"] = setting(
        "flexible", "Chunking", "Where a word may join the tree.", names=("Flexible: anywhere", "Right: at the root")
    )
    support: bool | None = setting(
        None,
        "Support",
        "Whether what was learned about sub-chunks helps to decide about the whole.",
        names=("Only if flexible", "On", "Off"),
    )
    alpha: float = setting(0.2, "Learning rate", "How far a value moves towards the reinforcement.", 0, 1, symbol="α")
    beta: float = setting(1.0, "Decisiveness", "Higher values explore less.", 0, 1000, symbol="β", slider=(0, 5))
    reward: float = setting(5.0, "Reward", "For cutting out exactly one sentence.", -1000, 1000, slider=(0, 30))
    penalty: float = setting(-1.0, "Penalty", "For cutting out anything else.", -1000, 1000, slider=(-15, 0))
    initial_border: float = setting(1.0, "First border value", "Its value in a new row.", -1000, 1000, slider=(-5, 5))
    initial_chunk: float = setting(-1.0, "First chunk value", "Its value in a new row.", -1000, 1000, slider=(-5, 5))
    update: Literal["separate", "summed"] = setting(
        "separate",
        "Update",
        "Whether each value has its own error, or all share the error of their sum (Rescorla-Wagner).",
        names=("Separate", "Summed"),
    )
    resume: Literal["continue", "next_sentence"] = setting(
        "continue",
        "Resume",
        "Where a trial starts after a mistake.",
        names=("At the next word", "At the next sentence"),
    )
    trials: int = setting(
        5000, "Trials", "Borders that each learner places.", 1, 1_000_000, slider=(100, 250_000), log=True
    )
    longest: int = setting(32, "Longest unit", "At this many words a border is forced.", 1, 64)

    @property
    def rule(self) -> LearningRule:
        flexible = self.chunking == "flexible"
        return LearningRule(
            *(self.alpha, self.beta, self.reward, self.penalty, self.initial_border, self.initial_chunk, self.longest),
            flexible=flexible,
            support=flexible if self.support is None else self.support,
            summed=self.update == "summed",
            skip=self.resume == "next_sentence",
        )

    def ineffective(self, material: Material) -> dict[str, str]:
        return {} if self.rule.support else {"update": "No effect: without support there is only one value to update."}

    def cost(self, material: Material) -> float:
        return 5e-4 + 4e-7 * self.trials

    def simulate(self, material: Material, keys: np.ndarray) -> Outcome:
        return combined([self._outcome(Run(self.rule, material, key, self.trials)) for key in keys])

    def _outcome(self, run: Run) -> Outcome:
        correct, blocks = run.correct, run.blocks
        means = np.add.reduceat(correct, blocks[:-1], dtype=np.float64) / np.diff(blocks)
        cells, shape = run.block_of * (self.longest + 2) + run.lengths, (len(means), self.longest + 2)
        by_length = np.bincount(2 * cells + correct, minlength=2 * shape[0] * shape[1]).reshape(*shape, 2)
        each = {
            "accuracy": np.array([correct[-max(self.trials // 10, 1) :].mean()]),
            "memory_size": np.array([run.rows]),
        }
        totals: dict[str, np.ndarray] = {
            "curve": correct.astype(np.int32),
            "block_squares": means**2,
            "by_length": by_length,
        }
        return Outcome(each, totals | parse_totals(run.probe(), self.longest))

    def trace(self, material: Material, key: np.uint64) -> Trace:
        return TreeTrace(Run(self.rule, material, key, self.trials, logged=True))

    def grammar(self, material: Material, key: np.uint64) -> list[Parse]:
        """What this learner, its values frozen, cuts out of fresh sentences."""
        return Run(self.rule, material, key, self.trials).probe()
