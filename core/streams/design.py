"""One condition's stream and test, and the cache that lets results follow a slider."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from core.errors import error_context
from core.jit import derive_seed, spawn_seeds
from core.streams.corpus import Corpus
from core.streams.language import Language
from core.streams.material import Material, Source
from core.streams.sentences import Clauses, Rules
from core.streams.testing import TestSettings
from core.wording import suggestion
from core.work import checkpoint

SOURCES: tuple[type[Source], ...] = (Language, Clauses, Rules, Corpus)
CACHED_UNITS = 5_000_000


def source_kind(given: Mapping[str, Any]) -> type[Source]:
    """The first kind of stream that has all the keys given."""
    kinds = list(SOURCES)
    for key in given:
        if not (having := [kind for kind in SOURCES if key in kind.model_fields]):
            known = dict.fromkeys(name for kind in kinds for name in kind.model_fields)
            raise ValueError(f"unknown key '{key}'. {suggestion(key, list(known))}")
        if not set(having) & set(kinds):
            first, second = kinds[0].title, having[0].title
            raise ValueError(f"'{key}' belongs to the kind “{second}”, but the keys before it to “{first}”")
        kinds = [kind for kind in kinds if kind in having]
    return kinds[0]


@dataclass(frozen=True, eq=False)
class Design:
    """How the languages of one condition are made, and who hears which."""

    source: Source
    testing: TestSettings
    seed: int
    name: str  # the varied setting and its value; with the seed, the source of all its random numbers
    share: float = 1.0  # of the stream that is heard

    @cached_property
    def key(self) -> tuple:
        return self.source.cache_key, self.testing.cache_key, self.seed, self.name, self.share

    @property
    def n_languages(self) -> int:
        return self.source.n_languages

    def languages(self, participants: Any) -> Any:
        """Participants, counted from 0, take the languages in turn."""
        return participants % self.n_languages

    def keys(self, participants: np.ndarray) -> np.ndarray:
        return spawn_seeds(derive_seed(self.seed, self.name, "participants"), participants)

    def material(self, language: int) -> Material:
        return _material(self, language)


@cached(
    LRUCache(CACHED_UNITS, getsizeof=lambda material: min(len(material.stream) + 500, CACHED_UNITS)),
    key=lambda design, language: (design.key, language),
    condition=threading.Condition(),
)
def _material(design: Design, language: int) -> Material:
    checkpoint()
    key = derive_seed(design.seed, design.name, "language", language)
    with error_context(section="stream"):
        material = design.source.make(key) if design.share == 1 else design.source.shortened(key, design.share)
    with error_context(section="test"):
        return design.testing.added_to(material, derive_seed(int(key), "test"))
