"""What a group of participants hears and is asked, and the settings that make it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np

from core.settings import Settings
from core.streams.grammar import Grammar
from core.streams.index import Index, build_index
from core.streams.stream import Segment, Segments, Stream, Test

T = TypeVar("T")
WORD, PART, SPANNING, UNMARKED = "word", "part of a word", "spans a boundary", "segment"
NO_ITEMS = Segments.of([])


@dataclass(frozen=True)
class Lexicon:
    """A designed language's words, from which a test can be made."""

    words: tuple[Segment, ...]
    tested: tuple[int, ...]  # the words to ask about
    joins: tuple[tuple[int, int], ...]  # pairs of words whose meeting gives a part-word
    generated: bool  # whether every language has words of its own


@dataclass(frozen=True, eq=False)
class Material:
    stream: Stream
    test: Test | None = None
    lexicon: Lexicon | None = None
    grammar: Grammar | None = None  # where the stream is a sample of one
    _derived: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def items(self) -> Segments:
        return self.test.items if self.test else NO_ITEMS

    def derived(self, kind: str, settings: object, make: Callable[[], T]) -> T:
        """Keeps what a model works out from the material alone: of each kind, the latest."""
        known = self._derived.get(kind)
        if known is None or known[0] != settings:
            known = self._derived[kind] = (settings, make())
        return known[1]

    def index(self, longest: int, span_pauses: bool) -> Index:
        settings = (longest, span_pauses)
        return self.derived("index", settings, lambda: build_index(self.stream, *settings, self.items))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.stream.labels + (self.test.novel if self.test else ())

    def spell(self, segments: Iterable[Segment]) -> list[str]:
        return [" ".join([self.labels[unit] for unit in segment]) for segment in segments]

    def kinds(self, segments: Iterable[Segment]) -> list[str]:
        """How each segment relates to the true words, by type: wherever it happened to be heard."""
        if self.stream.word_starts is None:
            return [UNMARKED for _ in segments]
        words, parts = self._words
        return [WORD if segment in words else PART if segment in parts else SPANNING for segment in segments]

    @cached_property
    def _words(self) -> tuple[set[Segment], set[Segment]]:
        starts = self.stream.word_starts
        assert starts is not None
        tokens = Segments(self.stream.units, starts, np.diff(starts, append=len(self.stream)))
        words = set(self.lexicon.words if self.lexicon else tokens.distinct()[0].tuples())
        short = [word for word in words if len(word) <= 40]  # anything longer is a line that lacks its spaces
        return words, {word[a:b] for word in short for b in range(len(word) + 1) for a in range(b)}


class Source(Settings):
    """The `[stream]` of a study."""

    title: ClassVar[str]

    @abstractmethod
    def make(self, key: np.uint64) -> Material:
        """One language, drawn with the random `key`."""

    def shortened(self, key: np.uint64, share: float) -> Material:
        """The same for a model that hears only a share of it."""
        whole = self.make(key)
        return Material(whole.stream.head(share), whole.test, whole.lexicon, whole.grammar)

    def ineffective(self, material: Material) -> dict[str, str]:
        """The settings that make no difference to this material, which came from here, each with a sentence on why."""
        return {}

    @property
    def n_languages(self) -> int:
        """How many different streams the participants of one condition are spread over."""
        return 1
