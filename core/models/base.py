"""What every model offers: a batch of participants, and the trace of one."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from core.models.trace import Trace
from core.outputs.table import Table, stacked
from core.settings import Settings, setting
from core.streams.design import Design
from core.streams.material import Material
from core.streams.stream import Segments
from core.work import checkpoint

MAX_PARTICIPANTS = 1_000_000


class Memory(NamedTuple):
    segments: Segments
    values: np.ndarray


def pooled(memories: list[Memory]) -> Memory:
    """The sum of memories of one stream."""
    if len(memories) == 1:
        return memories[0]
    starts = np.concatenate([memory.segments.starts for memory in memories])
    lengths = np.concatenate([memory.segments.lengths for memory in memories])
    values = np.concatenate([memory.values for memory in memories])
    return Memory(*Segments(memories[0].segments.units, starts, lengths).pooled(values))


def ranked(material: Material, memory: Memory, quantity: str) -> Table:
    """A memory as a table, strongest first."""
    order = np.argsort(-memory.values, kind="stable")

    def blocks() -> Iterator[dict[str, Any]]:
        for some in np.array_split(order, len(order) // 5000 + 1):
            checkpoint()
            segments = memory.segments.take(some)
            units = segments.tuples()
            names = {"segment": material.spell(units), quantity: memory.values[some]}
            yield names | {"length": segments.lengths, "kind": material.glossary.kinds(units)}

    return stacked(blocks())


@dataclass(frozen=True, eq=False)
class Outcome:
    """Of some participants who heard the same material."""

    each: dict[str, np.ndarray]  # a value for each participant; the keys become columns of participants.csv
    totals: dict[str, np.ndarray] = field(default_factory=dict)  # summed over the participants
    memory: Memory | None = None  # likewise


def combined(outcomes: list[Outcome]) -> Outcome:
    first = outcomes[0]
    if len(outcomes) == 1:
        return first
    return Outcome(
        {key: np.concatenate([outcome.each[key] for outcome in outcomes]) for key in first.each},
        {key: sum((outcome.totals[key] for outcome in outcomes[1:]), first.totals[key]) for key in first.totals},
        first.memory and pooled([outcome.memory for outcome in outcomes if outcome.memory]),
    )


class Model(Settings):
    """A family of models. Its settings are its own fields; those here are common to every `[[models]]` entry."""

    title: ClassVar[str]
    summary: ClassVar[str]  # how it learns, for someone about to watch it
    citation: ClassVar[str]
    variants: ClassVar[dict[str, dict[str, Any]]] = {}  # published settings by their name, where there are several
    ignores: ClassVar[dict[str, str]] = {}  # settings of the stream that make no difference to it, and why
    batch_size: ClassVar[int] = 1  # it is fastest on a multiple of this many participants
    protocol: ClassVar[tuple[str, ...]] = ()  # settings that belong to the study, which a reset leaves alone

    name: str
    label: str = ""
    published_r: dict[str, float] = {}  # noqa: RUF012 (pydantic copies it); by experiment, to show beside ours
    participants: int = setting(
        0,
        "Own participants",
        "Participants in each condition for this model alone; 0 takes the study's number.",
        0,
        MAX_PARTICIPANTS,
        slider=(0, 400),
    )

    @property
    def id(self) -> str:
        return self.label or self.name

    @property
    def caption(self) -> str:
        """What figures call it."""
        return self.label or self.title

    def published(self) -> Self:
        """The same entry with the published settings of its variant: the one it is named after, or the likest."""
        kept = {key: getattr(self, key) for key in (*Model.model_fields, *self.protocol)}
        variants = [self.variants[self.label]] if self.label in self.variants else self.variants.values()
        options = [self.parse(kept | settings) for settings in variants or [{}]]
        return max(options, key=lambda option: sum(getattr(self, key) == value for key, value in option))

    def adapted(self, design: Design) -> Design:
        """The design as this model gets it."""
        return design

    def ineffective(self, material: Material) -> dict[str, str]:
        """The settings that make little or no difference on this material, each with a sentence that says why."""
        return {}

    @abstractmethod
    def cost(self, material: Material) -> float:
        """Roughly the seconds that one participant takes, so that work can be cut into pieces of a good size."""

    @abstractmethod
    def simulate(self, material: Material, keys: np.ndarray) -> Outcome:
        """One participant for each random key."""

    def simulate_each(self, groups: list[tuple[Material, np.ndarray]]) -> list[Outcome]:
        """Several groups, each with its own material."""
        return [self.simulate(*group) for group in groups]

    @abstractmethod
    def trace(self, material: Material, key: np.uint64) -> Trace:
        """The participant with this key, step by step."""
