"""Goldwater's unigram and bigram models, sampled with annealing as her program dpseg does."""

from functools import cache
from typing import Any, ClassVar, Literal

import numpy as np

from core.jit import bits, hash_table
from core.models.gibbs import Sampler, SamplerNarrator
from core.models.gibbs.kernel import (
    LONG,
    ONE,
    OWNER,
    PAIR,
    TABLE,
    TABLES,
    BigramRates,
    PairCounts,
    Seating,
    WordCounts,
    count_pairs,
    draw_limits,
    is_crowded,
    look_up,
    records,
    sample_bigram,
    seat_all,
)
from core.models.narrator import Narrator
from core.models.segmenter import Segmenter
from core.settings import setting
from core.streams.material import Material
from core.work import checkpoint

STAGES = 10
WORD_END = 0.2  # b of the bigram model: the chance that a new word ends after any unit, and that a gap is cut at first
BLOCK = 100_000  # units seated between looks at the cancel switch


class Dpseg(Segmenter):
    title: ClassVar[str] = "Goldwater's dpseg"
    summary: ClassVar[str] = (
        "The model starts from a random segmentation and revisits each possible boundary, with less noise as it goes. "
        "It favours a small lexicon of frequent words; the bigram model also learns which word follows which."
    )
    citation: ClassVar[str] = (
        "Goldwater, Griffiths & Johnson (2009). A Bayesian framework for word segmentation: Exploring the effects "
        "of context. Cognition, 112, 21–54."
    )
    variants: ClassVar[dict[str, dict[str, Any]]] = {"Unigram dpseg": {}, "Bigram dpseg": {"ngram": 2}}
    slow_on_corpora: ClassVar[bool] = True

    name: Literal["dpseg"] = "dpseg"
    ngram: Literal[1, 2] = setting(
        1, "Model", "Whether a word's probability depends on the word before it.", names=("Unigram", "Bigram")
    )
    sweeps: int = setting(
        1000, "Sweeps", "Passes over every gap, in ten stages of falling temperature.", 1, 100_000,
        slider=(10, 20_000), log=True,
    )  # fmt: skip
    alpha: float = setting(
        20.0, "Concentration", "How readily new words are posited.", 1e-3, 1e6, symbol="α", slider=(0.1, 1000), log=True
    )
    alpha0: float = setting(
        3000.0, "New words", "How readily new words are posited.", 1e-3, 1e6, symbol="α0", slider=(1, 1e5), log=True
    )
    alpha1: float = setting(
        100.0, "New pairs", "How readily new pairs of words are posited.", 1e-3, 1e6, symbol="α1",
        slider=(1, 1e4), log=True,
    )  # fmt: skip

    def unused(self) -> dict[str, str]:
        if self.ngram == 1:
            return dict.fromkeys(["alpha0", "alpha1"], "only the bigram model has it")
        return {"alpha": "only the unigram model has it"}

    def cuts_by(self, held_out: bool) -> str:
        return super().cuts_by(held_out) if held_out else "its last state"

    def cost(self, material: Material) -> float:
        return 1e-3 + (2e-8 if self.ngram == 1 else 1.6e-7) * self.sweeps * len(material.stream)

    def start(self, material: Material, key: np.uint64) -> Narrator:
        return SamplerNarrator((Annealer if self.ngram == 1 else BigramAnnealer)(self, material, key))


class Annealer(Sampler):
    """Raises its weights to β = .1, .2, … 1 in equal stages. With under ten sweeps, some stages are passed over."""

    def _stage(self, sweep: int) -> int:
        return -(-(sweep + 1) * STAGES // self.model.sweeps)

    def temperature(self, sweep: int) -> float:
        return STAGES / min(self._stage(sweep), STAGES)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        step, sites = first, len(self.text.sites)
        while step < last:
            due = self._stage(step // sites) * self.model.sweeps // STAGES * sites
            step = self.sample(step, min(due, last), log[step - first :])
            if step == due:  # a cooler stage needs less room, and a small table stays in the processor's cache
                self._counted_at = -1
        return last


class BigramAnnealer(Annealer):
    """Its test scores are P1, the probability of a word that comes with no context."""

    def __init__(self, model: Dpseg, material: Material, key: np.uint64) -> None:
        super().__init__(model, material, key, WORD_END)
        stream, lengths = material.stream, np.arange(min(len(self.text.priors), LONG + 1))
        priors = 0.5 * WORD_END / (1 - WORD_END) * ((1 - WORD_END) / len(stream.labels)) ** lengths
        priors = model.alpha0 * np.where(lengths, np.maximum(priors, 1e-80), 0.5)  # so that no product is 0
        self.priors = np.pad(priors, (0, len(self.text.priors) - len(priors)), "edge")
        room = len(stream) + len(stream.sentence_starts) + 1  # at most a table for each token of a pair
        seats = np.zeros(2 * len(self.cuts), np.uint32)
        self.seating = Seating(records(room, TABLE), records(room, OWNER), seats, np.zeros(3, np.int64))
        self.state += self.seating
        self._paired: tuple[WordCounts, float, PairCounts] | None = None
        at, rates = 0, self._rates(0)
        while at < len(stream):
            checkpoint()
            counts = (self.lexicon, (self.seating, self._pairs(rates.temperature)))
            seed, last = np.uint64(bits(key, -2)), min(at + BLOCK, len(stream))
            at = seat_all(self.text, self.cuts, stream.opens, *counts, rates, seed, at, last)

    def _rates(self, step: int) -> BigramRates:
        heat = self.temperature(step // max(len(self.text.sites), 1))
        return BigramRates(self.priors, float(self.model.alpha0), float(self.model.alpha1), heat, _powers_of_two(heat))

    def _pairs(self, temperature: float) -> PairCounts:
        """They are counted again with the lexicon, at a new temperature, and when gone pairs fill them up."""
        lexicon, known = self.lexicon, self._paired
        if known and known[0] is lexicon and known[1] == temperature and not is_crowded(known[2]):
            return known[2]
        checkpoint()
        table = hash_table(int(2 * self.seating.totals[TABLES]) + 1000)
        same = known and known[1] == temperature
        weights = known[2].weights if known and same else ONE * np.arange(len(self.cuts) + 1) ** (1 / temperature)
        rows, served = records(len(table) + 1, PAIR), np.zeros(len(lexicon.table) + 1, np.int32)
        pairs = PairCounts(table, rows, served, weights.astype(np.int64, copy=False), np.zeros(1, np.int64))
        count_pairs(lexicon, (self.seating, pairs))
        self._paired = lexicon, temperature, pairs
        return pairs

    def sample(self, first: int, last: int, log: np.ndarray) -> int:
        rates, stream = self._rates(first), self.material.stream
        state = (self.text, self.cuts, stream.opens, self.lexicon, (self.seating, self._pairs(rates.temperature)))
        return self.reached(sample_bigram(*state, rates, draw_limits(rates.temperature), self.key, first, last, log))

    def scores(self) -> np.ndarray:
        items, served = self.material.items, np.zeros(len(self.material.items))
        pairs = self._pairs(self._rates(int(self.at[0])).temperature)
        look_up(self.lexicon.table, pairs.served, items.fingerprints, served)
        return (served + self.priors[items.lengths]) / (self.seating.totals[TABLES] + self.model.alpha0)


@cache
def _powers_of_two(temperature: float) -> np.ndarray:
    return np.concatenate([[0], np.exp2(np.arange(-1022, 1024) / temperature), [np.inf, np.inf]])
