"""The Bayesian lexical model, sampled with Goldwater's Gibbs sampler."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from core.jit import BASE, extended, hash_table, inlined, kernel, slot, uniform
from core.models.learner import SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.segmenter import Segmenter
from core.models.trace import NEAR, Draw, Frame, Grid
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.streams.stream import Segments, Stream

TOKENS, SLOTS = range(2)  # places in WordCounts.totals
FEWEST = 1000  # types that a lexicon has room for


class BayesianLexicon(Segmenter):
    title: ClassVar[str] = "Bayesian lexical model"
    summary: ClassVar[str] = (
        "The model starts from a random segmentation of the whole stream and revisits each possible boundary, many "
        "times over, favouring a small lexicon of short, frequent words."
    )
    citation: ClassVar[str] = (
        "Goldwater, Griffiths & Johnson (2009). A Bayesian framework for word segmentation: Exploring the effects "
        "of context. Cognition, 112, 21–54. As run by Frank et al. (2010)."
    )
    variants: ClassVar[dict[str, dict[str, Any]]] = {"BLM": {}, "BLM 4%": {"temperature": 20, "exposure": 0.04}}

    protocol: ClassVar[tuple[str, ...]] = ("matched",)

    name: Literal["blm"] = "blm"
    alpha: float = setting(
        20.0, "Concentration", "How readily new words are posited.", 1e-3, 1e6, symbol="α", slider=(0.1, 1000), log=True
    )
    temperature: float = setting(
        10.0, "Temperature", "Higher values add noise; 1 samples the posterior.", 0.1, 1000, symbol="T",
        slider=(1, 100), log=True,
    )  # fmt: skip
    burn_in: int = setting(200, "Sweeps discarded", "Sweeps before any state is kept.", 0, 100_000, slider=(0, 2000))
    samples: int = setting(20, "States kept", "The test is taken in each of these states.", 1, 1000, slider=(1, 100))
    spacing: int = setting(10, "Sweeps between", "Sweeps from one kept state to the next.", 1, 1000, slider=(1, 50))
    matched: bool = setting(
        False,
        "Matched foils",
        "Tests each designed word against its own foil only, as Frank et al. did for this model.",
    )

    def adapted(self, design: Design) -> Design:
        design = super().adapted(design)
        return replace(design, testing=design.testing.replace(pairing="matched")) if self.matched else design

    def ineffective(self, material: Material) -> dict[str, str]:
        return {} if material.lexicon else {"matched": "No effect: the test is not made from designed words."}

    @property
    def sweeps(self) -> int:
        return self.burn_in + self.samples * self.spacing

    def cuts_by(self, held_out: bool) -> str:
        return super().cuts_by(held_out) if held_out else "its last state"

    def cost(self, material: Material) -> float:
        return 1e-4 + 4e-8 * self.sweeps * len(material.stream)

    def start(self, material: Material, key: np.uint64) -> Narrator:
        return SamplerNarrator(Sampler(self, material, key))


class PreparedStream(NamedTuple):
    """The stream, prepared so that any stretch's fingerprint and prior take constant time."""

    sites: np.ndarray  # the positions inside a sentence
    prefixes: np.ndarray  # the fingerprint of the first i units
    powers: np.ndarray  # BASE^i
    priors: np.ndarray  # P0 of a word of i units


def _prepare(material: Material) -> PreparedStream:
    stream = material.stream
    prefixes, powers = np.zeros(len(stream) + 1, np.uint64), np.ones(len(stream) + 1, np.uint64)
    _scan(stream.units, prefixes, powers)
    lengths = np.arange(max(np.diff(stream.bounds).max(), material.items.lengths.max(initial=0)) + 1)
    priors = np.maximum((2.0 * len(stream.labels)) ** -np.minimum(lengths, 1000), 1e-140)  # so that no product is 0
    return PreparedStream(np.flatnonzero(~stream.opens), prefixes, powers, priors)


class WordCounts(NamedTuple):
    """The words of a segmentation, in a hash table that is kept small enough for the processor's cache."""

    table: np.ndarray  # fingerprints
    counts: np.ndarray  # by slot
    places: np.ndarray  # by slot: a start and a length at which the word occurs
    totals: np.ndarray

    @classmethod
    def of(cls, text: PreparedStream, cuts: np.ndarray, types: int) -> "WordCounts":
        """`types` is a guess. There is room for as many again as it finds, since words that go keep their slots."""
        while True:
            table = hash_table(2 * types)
            counts, places = np.zeros(len(table), np.int32), np.empty((len(table), 2), np.int32)
            _count(text, cuts, lexicon := cls(table, counts, places, np.zeros(2, np.int64)))
            if 4 * (types := int(lexicon.totals[SLOTS])) < len(table):
                return lexicon


class Sampler(SteppedLearner):
    """A step decides one possible boundary."""

    def __init__(self, model: BayesianLexicon, material: Material, key: np.uint64) -> None:
        self.model, self.material, self.key = model, material, key
        self.text = material.derived("blm", None, lambda: _prepare(material))
        self.steps = model.sweeps * len(self.text.sites)
        self.cuts = material.stream.opens | (np.random.default_rng(key).random(len(material.stream) + 1) < 0.5)
        self.kept = np.zeros((model.samples, len(material.items)))
        self.met = np.zeros(len(material.items), np.bool_)  # whether each item was a word in any kept state
        self.at = np.zeros(1, np.int64)
        self.state = (self.cuts, self.kept, self.met, self.at)
        self._counted, self._counted_at = WordCounts.of(self.text, self.cuts, FEWEST), 0

    @property
    def lexicon(self) -> WordCounts:
        """It follows from the cuts. It is counted again after a jump, and when words that have gone fill it up."""
        if self._counted_at != self.at[0] or _full(self._counted):
            types = max(int(np.count_nonzero(self._counted.counts)), FEWEST)
            self._counted, self._counted_at = WordCounts.of(self.text, self.cuts, types), int(self.at[0])
        return self._counted

    def _kept_by(self, step: int) -> int:
        sweeps = step // len(self.text.sites) if step else 0
        return max(0, (sweeps - self.model.burn_in) // self.model.spacing)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, sentences, step = self.model, len(self.material.stream.sentence_starts), first
        while step < last:
            kept = self._kept_by(step)
            due = (model.burn_in + (kept + 1) * model.spacing) * len(self.text.sites)
            rates, rest = (sentences, model.alpha, model.temperature), log[step - first :]
            step = _sample(self.text, self.cuts, self.lexicon, *rates, self.key, step, min(due, last), rest)
            self.at[0] = self._counted_at = step
            if step == due:
                self.kept[kept], counts = self._predictions()
                self.met |= counts > 0
        return last

    def _predictions(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and the count of each test item."""
        items, alpha, lexicon = self.material.items, self.model.alpha, self.lexicon
        counts = np.zeros(len(items))
        _look_up(lexicon, items.fingerprints, counts)
        return (counts + alpha * self.text.priors[items.lengths]) / (lexicon.totals[TOKENS] + alpha), counts

    def scores(self) -> np.ndarray:
        kept = self._kept_by(self.at[0])
        return self.kept[:kept] if kept else self._predictions()[0]

    def known(self, scores: np.ndarray) -> np.ndarray:
        return self.met | (self._predictions()[1] > 0)

    def segment(self, stream: Stream) -> np.ndarray:
        return self.cuts.copy() if stream is self.material.stream else super().segment(stream)

    def memory(self) -> Memory:
        table, counts, places, _ = self.lexicon
        held = np.flatnonzero(counts)
        held = held[np.argsort(table[held])]  # the slots depend on how this step was reached
        return Memory(Segments(self.material.stream.units, *places[held].T.astype(np.int64, "C")), counts[held] * 1.0)


class SamplerNarrator(Narrator[Sampler]):
    columns = (
        "start", "length", "sweep", "site", "count_joined", "count_left", "count_right", "join", "split", "p", "draw",
    )  # fmt: skip
    event = "sweep"

    def landmarks(self) -> np.ndarray:
        return np.arange(1, self.model.sweeps + 1 if self.learner.steps else 0) * len(self.learner.text.sites)

    def explain(self, row: Mapping[str, Any]) -> Frame:
        stream, start, site, stop = self.material.stream, row["start"], row["site"], row["start"] + row["length"]
        joined, left, right = stream.text(start, stop), stream.text(start, site), stream.text(site, stop)
        counts = [(joined, str(row["count_joined"])), (left, str(row["count_left"])), (right, str(row["count_right"]))]
        odds = f"({row['join']:.3g} / {row['split']:.3g})^(1/{self.model.temperature:g})"
        formula = f"p = 1 / (1 + (join / split)^(1/T)) = 1 / (1 + {odds})"
        near = max(site - NEAR, 0)
        return Frame(
            f"Sweep {row['sweep']}: “{left}” | “{right}”?",
            "Split into two words" if self.learner.cuts[site] else "Joined as one word",
            "good" if self.learner.cuts[site] else "plain",
            [Draw("Boundary?", formula, row["p"], row["draw"]), Grid(("Word", "Tokens elsewhere"), counts)],
            borders=(near + np.flatnonzero(self.learner.cuts[near : site + NEAR])).tolist(),
        )


@kernel
def _scan(units: np.ndarray, prefixes: np.ndarray, powers: np.ndarray) -> None:
    for i in range(len(units)):
        prefixes[i + 1], powers[i + 1] = extended(prefixes[i], units[i]), powers[i] * BASE


@inlined
def _word(text: PreparedStream, start: int, stop: int) -> np.uint64:
    """The fingerprint of units[start:stop]."""
    return text.prefixes[stop] - text.prefixes[start] * text.powers[stop - start]


@inlined
def _add(lexicon: WordCounts, at: int, word: np.uint64, start: int, stop: int, tokens: int) -> None:
    """One token, or none, of a word that was looked up at slot `at`. A number is faster than a branch."""
    if tokens & (lexicon.table[at] != word):
        at = slot(lexicon.table, word)
        lexicon.totals[SLOTS] += lexicon.table[at] == 0
        lexicon.table[at], lexicon.places[at, 0], lexicon.places[at, 1] = word, start, stop - start
    lexicon.counts[at] += tokens


@inlined
def _full(lexicon: WordCounts) -> bool:
    return 2 * lexicon.totals[SLOTS] > len(lexicon.table)


@inlined
def _power(base: float, exponent: float) -> float:
    """By squaring for the whole part of the exponent, which is usually all of it, and much faster than pow."""
    whole = int(exponent)
    result = base ** (exponent - whole) if exponent > whole else 1.0
    while whole:
        result *= base if whole & 1 else 1.0
        base, whole = base * base, whole >> 1
    return result


@kernel
def _count(text: PreparedStream, cuts: np.ndarray, lexicon: WordCounts) -> None:
    start = 0
    for stop in range(1, len(cuts)):
        if cuts[stop] and not _full(lexicon):
            word = _word(text, start, stop)
            _add(lexicon, slot(lexicon.table, word), word, start, stop, 1)
            lexicon.totals[TOKENS] += 1
            start = stop


@kernel
def _look_up(lexicon: WordCounts, fingerprints: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(found)):
        found[i] = lexicon.counts[slot(lexicon.table, fingerprints[i])]


@kernel
def _sample(
    text: PreparedStream,
    cuts: np.ndarray,
    lexicon: WordCounts,
    sentences: int,
    alpha: float,
    temperature: float,
    key: np.uint64,
    first: int,
    last: int,
    log: np.ndarray,
) -> int:
    """Returns the step reached, which is early if the lexicon fills up."""
    table, counts, _, totals = lexicon
    sweep, index = divmod(first, len(text.sites))
    site = start = stop = -1
    for step in range(first, last):
        if _full(lexicon):
            return step
        if text.sites[index] == site + 1:
            start = site if cuts[site] else start
        else:
            start, stop = text.sites[index] - 1, -1
            while not cuts[start]:
                start -= 1
        site = text.sites[index]
        while stop <= site or not cuts[stop]:
            stop = max(stop, site) + 1
        left, right, joined = _word(text, start, site), _word(text, site, stop), _word(text, start, stop)
        u, v, w = slot(table, left), slot(table, right), slot(table, joined)
        was = int(cuts[site])
        counts[u] -= was
        counts[v] -= was
        counts[w] -= 1 - was
        n = totals[TOKENS] - 1 - was
        join = counts[w] + alpha * text.priors[stop - start]
        split = counts[u] + alpha * text.priors[site - start]
        split *= counts[v] + (left == right) + alpha * text.priors[stop - site]
        split *= (n - sentences + 2) / ((n + 1 + alpha) * (n + 3))
        draw = uniform(key, step)
        # draw < p = 1 / (1 + (join / split)^(1/T)), rearranged so that the slow half need not wait for the counts
        now = int(join < split * _power(1 / draw - 1, temperature))
        if len(log):
            row = log[step - first]
            row[0], row[1], row[2], row[3] = start, stop - start, sweep + 1, site
            row[4], row[5], row[6], row[7], row[8] = counts[w], counts[u], counts[v], join, split
            row[9], row[10] = 1 / (1 + (join / split) ** (1 / temperature)), draw
        cuts[site] = now
        _add(lexicon, u, left, start, site, now)
        _add(lexicon, v, right, site, stop, now)
        _add(lexicon, w, joined, start, stop, 1 - now)
        totals[TOKENS] = n + 1 + now
        index += 1
        if index == len(text.sites):
            sweep, index, site = sweep + 1, 0, -1
    return last
