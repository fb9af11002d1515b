"""The chunking learner: it builds binary trees over words, and is rewarded for cutting out whole sentences."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from core.models.base import Model
from core.models.chunker.run import Run
from core.models.chunker.state import LearningRule
from core.models.chunker.trace import TreeTrace
from core.models.trace import Probe, Trace
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.streams.sentences import Sentences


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
    offers: ClassVar[frozenset[str]] = frozenset(
        {"attempts", "parses", "memory_size", "scores", "accepts", "brackets", "categories"}
    )
    variants: ClassVar[dict[str, dict]] = {"flexible": {}, "right": {"chunking": "right"}}
    ignores: ClassVar[dict[str, str]] = dict.fromkeys(
        ["sentences"], "Each chunking learner draws its own sentences; these are only parsed afterwards."
    )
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
    categories: Literal["none", "substitution", "majority"] = setting(
        "none",
        "Categories",
        "Our rule, not the paper's. Two sentences that differ in one place merge the categories there, and the learner "
        "then perceives categories for words. By majority, over half the words of each must have been heard there.",
        names=("None", "By substitution (our rule)", "By majority (our rule)"),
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

    @property
    def forms_categories(self) -> bool:
        return self.categories != "none"

    def ineffective(self, material: Material) -> dict[str, str]:
        return {} if self.rule.support else {"update": "No effect: without support there is only one value to update."}

    def adapted(self, design: Design) -> Design:
        """Each learner draws its own sentences from a grammar, so they are independent whatever the language."""
        source = design.source
        return replace(design, source=source.replace(languages=1)) if isinstance(source, Sentences) else design

    def hears_own_stream(self, design: Design) -> bool:
        return isinstance(design.source, Sentences)

    def cost(self, material: Material) -> float:
        return 5e-4 + 4e-7 * self.trials

    def learn(self, material: Material, key: np.uint64) -> Run:
        return Run(self.rule, material, key, self.trials, self.categories)

    def trace(self, material: Material, key: np.uint64, probe: Probe | None = None) -> Trace:
        return TreeTrace(Run(self.rule, material, key, self.trials, self.categories, logged=True))
