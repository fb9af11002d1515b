"""The Bayesian lexical model, sampled with Goldwater's Gibbs sampler."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from core.jit import BASE, extended, hash_table, helper, kernel, slot, uniform
from core.models.base import Memory
from core.models.learner import Learner
from core.models.segmenter import Segmenter
from core.models.trace import NEAR, Draw, Frame, Grid
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.streams.stream import Segments


class BayesianLexicon(Segmenter):
    title: ClassVar[str] = "Bayesian lexical model"
    summary: ClassVar[str] = (
        "The model starts from a random segmentation of the whole stream and revisits each possible boundary, many "
        "times over, favouring a small lexicon of short, frequent words."
    )
    citation: ClassVar[str] = "Goldwater's unigram model, as run by Frank, Goldwater, Griffiths & Tenenbaum (2010)."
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

    def idle(self, material: Material) -> dict[str, str]:
        return {} if material.lexicon else {"matched": "the test is not made from designed words"}

    @property
    def sweeps(self) -> int:
        return self.burn_in + self.samples * self.spacing

    def cost(self, material: Material) -> float:
        return 1e-4 + 4e-8 * self.sweeps * len(material.stream)

    def learner(self, material: Material, key: np.uint64) -> Learner:
        return Sampler(self, material, key)


class Text(NamedTuple):
    """The stream, prepared so that any stretch's fingerprint and prior take constant time."""

    sites: np.ndarray  # the positions inside a sentence
    prefixes: np.ndarray  # the fingerprint of the first i units
    powers: np.ndarray  # BASE^i
    priors: np.ndarray  # P0 of a word of i units


def _prepare(material: Material) -> Text:
    stream = material.stream
    prefixes, powers = np.zeros(len(stream) + 1, np.uint64), np.ones(len(stream) + 1, np.uint64)
    _scan(stream.units, prefixes, powers)
    lengths = np.arange(max(np.diff(stream.bounds).max(), material.items.lengths.max(initial=0)) + 1)
    priors = np.maximum((2.0 * len(stream.labels)) ** -np.minimum(lengths, 1000), 1e-140)  # so that no product is 0
    return Text(np.flatnonzero(~stream.opens), prefixes, powers, priors)


class Sampler(Learner):
    """A step decides one possible boundary."""

    columns = (
        "start",
        "length",
        "sweep",
        "site",
        "count_joined",
        "count_left",
        "count_right",
        "join",
        "split",
        "p",
        "draw",
    )
    event = "sweep"

    def __init__(self, model: BayesianLexicon, material: Material, key: np.uint64) -> None:
        self.model, self.material, self.key = model, material, key
        self.text = material.derived("blm", None, lambda: _prepare(material))
        self.steps = model.sweeps * len(self.text.sites)
        self.cuts = material.stream.opens | (np.random.default_rng(key).random(len(material.stream) + 1) < 0.5)
        self.kept = np.zeros((model.samples, len(material.items)))
        self.met = np.zeros(len(material.items), np.bool_)  # whether each item was a word in any kept state
        self.at = np.zeros(1, np.int64)
        self.state = (self.cuts, self.kept, self.met, self.at)
        # The lexicon follows from the cuts. It is recounted after a jump, and when words that have gone fill it up.
        self.table = hash_table(len(material.stream) + 1000)
        self.counts = np.zeros(len(self.table), np.int32)
        self.totals = np.zeros(2, np.int64)  # word tokens, slots in use
        self.counted = -1

    def _lexicon(self) -> tuple[Text, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        lexicon = (self.text, self.cuts, self.table, self.counts, self.totals)
        if self.counted != self.at[0]:
            _recount(*lexicon)
            self.counted = self.at[0]
        return lexicon

    def _kept_by(self, step: int) -> int:
        sweeps = step // len(self.text.sites) if step else 0
        return max(0, (sweeps - self.model.burn_in) // self.model.spacing)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, sentences, step = self.model, len(self.material.stream.sentence_starts), first
        while step < last:
            kept = self._kept_by(step)
            due = (model.burn_in + (kept + 1) * model.spacing) * len(self.text.sites)
            stop = min(due, last)
            _sample(
                *self._lexicon(), sentences, model.alpha, model.temperature, self.key, step, stop, log[step - first :]
            )
            self.at[0] = self.counted = step = stop
            if step == due:
                self.kept[kept], counts = self._predictions()
                self.met |= counts > 0
        return last

    def _predictions(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and the count of each test item."""
        items, alpha = self.material.items, self.model.alpha
        counts = np.zeros(len(items))
        _look_up(*self._lexicon()[2:4], items.fingerprints, counts)
        return (counts + alpha * self.text.priors[items.lengths]) / (self.totals[0] + alpha), counts

    def scores(self) -> np.ndarray:
        kept = self._kept_by(self.at[0])
        return self.kept[:kept] if kept else self._predictions()[0]

    def known(self, scores: np.ndarray) -> np.ndarray:
        return self.met | (self._predictions()[1] > 0)

    def memory(self) -> Memory:
        cuts = np.flatnonzero(self.cuts)
        return Memory(*Segments(self.material.stream.units, cuts[:-1], np.diff(cuts)).pooled(np.ones(len(cuts) - 1)))

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        return log["site"] == self.text.sites[-1]

    def explain(self, row: Mapping[str, Any]) -> Frame:
        stream, start, site, stop = self.material.stream, row["start"], row["site"], row["start"] + row["length"]
        joined, left, right = stream.text(start, stop), stream.text(start, site), stream.text(site, stop)
        counts = [(joined, str(row["count_joined"])), (left, str(row["count_left"])), (right, str(row["count_right"]))]
        odds = f"({row['join']:.3g} / {row['split']:.3g})^(1/{self.model.temperature:g})"
        formula = f"p = 1 / (1 + (join / split)^(1/T)) = 1 / (1 + {odds})"
        near = max(site - NEAR, 0)
        return Frame(
            f"Sweep {row['sweep']}: “{left}” | “{right}”?",
            "Split into two words" if self.cuts[site] else "Joined as one word",
            "good" if self.cuts[site] else "plain",
            [Draw("Boundary?", formula, row["p"], row["draw"]), Grid(("Word", "Tokens elsewhere"), counts)],
            borders=(near + np.flatnonzero(self.cuts[near : site + NEAR])).tolist(),
        )


@kernel
def _scan(units: np.ndarray, prefixes: np.ndarray, powers: np.ndarray) -> None:
    for i in range(len(units)):
        prefixes[i + 1], powers[i + 1] = extended(prefixes[i], units[i]), powers[i] * BASE


@helper
def _word(text: Text, table: np.ndarray, totals: np.ndarray, start: int, stop: int) -> int:
    """The slot of the word units[start:stop], which gets one if it has none."""
    fingerprint = text.prefixes[stop] - text.prefixes[start] * text.powers[stop - start]
    at = slot(table, fingerprint)
    totals[1] += table[at] == 0
    table[at] = fingerprint
    return at


@helper
def _power(base: float, exponent: float) -> float:
    """By squaring for the whole part of the exponent, which is usually all of it, and much faster than pow."""
    whole = int(exponent)
    result = base ** (exponent - whole) if exponent > whole else 1.0
    while whole:
        result *= base if whole & 1 else 1.0
        base, whole = base * base, whole >> 1
    return result


@kernel
def _recount(text: Text, cuts: np.ndarray, table: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    table[:], counts[:], totals[:], start = 0, 0, 0, 0
    for stop in range(1, len(cuts)):
        if cuts[stop]:
            counts[_word(text, table, totals, start, stop)] += 1
            totals[0] += 1
            start = stop


@kernel
def _look_up(table: np.ndarray, counts: np.ndarray, fingerprints: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(found)):
        found[i] = counts[slot(table, fingerprints[i])]


@kernel
def _sample(
    text: Text,
    cuts: np.ndarray,
    table: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    sentences: int,
    alpha: float,
    temperature: float,
    key: np.uint64,
    first: int,
    last: int,
    log: np.ndarray,
) -> None:
    sweep, index = divmod(first, len(text.sites))
    site = start = stop = -1
    for step in range(first, last):
        if 4 * totals[1] > 3 * len(table):
            _recount(text, cuts, table, counts, totals)
        if text.sites[index] == site + 1:
            start = site if cuts[site] else start
        else:
            start, stop = text.sites[index] - 1, -1
            while not cuts[start]:
                start -= 1
        site = text.sites[index]
        while stop <= site or not cuts[stop]:
            stop = max(stop, site) + 1
        u, v = _word(text, table, totals, start, site), _word(text, table, totals, site, stop)
        w = _word(text, table, totals, start, stop)
        was = int(cuts[site])
        counts[u] -= was
        counts[v] -= was
        counts[w] -= 1 - was
        n = totals[0] - 1 - was
        join = counts[w] + alpha * text.priors[stop - start]
        split = (counts[u] + alpha * text.priors[site - start]) * (
            counts[v] + (u == v) + alpha * text.priors[stop - site]
        )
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
        counts[u] += now
        counts[v] += now
        counts[w] += 1 - now
        totals[0] = n + 1 + now
        index += 1
        if index == len(text.sites):
            sweep, index, site = sweep + 1, 0, -1
