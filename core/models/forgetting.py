"""The Bayesian lexical model in one pass, with a memory of limited capacity."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from core.jit import BASE, bits, extended, hash_table, inlined, kernel, slot, uniform
from core.models.learner import SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.segmenter import Segmenter
from core.models.trace import NEAR, Frame, Grid
from core.settings import setting
from core.streams.material import Material
from core.streams.stream import Segments, Stream
from core.wording import counted

RULES = ("types", "proportional", "tokens")
TYPES, TOKENS, SENTENCES, SYMBOLS, SLOTS, LONGEST = range(6)  # places in BoundedLexicon.totals


class Forgetting(Segmenter):
    title: ClassVar[str] = "BLM with forgetting"
    summary: ClassVar[str] = (
        "The model segments one sentence at a time with the lexicon it has so far, adds the words it found, and "
        "forgets some whenever it holds too many."
    )
    citation: ClassVar[str] = "Frank et al. (2010), after the model of Goldwater, Griffiths & Johnson (2009)."
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "BLM uniform (types)": {},
        "BLM proportional (types)": {"forget": "proportional", "capacity": 5, "temperature": 3},
        "BLM uniform (tokens)": {"forget": "tokens", "capacity": 25, "temperature": 5},
    }

    name: Literal["blm_forgetting"] = "blm_forgetting"
    forget: Literal["types", "proportional", "tokens"] = setting(
        "types",
        "Forget",
        "What goes when memory is over capacity.",
        names=("Any type, whole", "A token, rare types first", "Any token"),
    )
    capacity: int = setting(
        15, "Capacity", "The types held, or the tokens if any token may go.", 1, 100_000, slider=(1, 500), log=True
    )
    alpha: float = setting(
        20.0, "Concentration", "How readily new words are posited.", 1e-3, 1e6, symbol="α", slider=(0.1, 1000), log=True
    )
    temperature: float = setting(
        2.0, "Temperature", "Higher values add noise.", 0.5, 1000, symbol="T", slider=(1, 100), log=True
    )

    def ineffective(self, material: Material) -> dict[str, str]:
        one = len(material.stream.sentence_starts) == 1
        return dict.fromkeys(
            ["forget", "capacity"] if one else [], "No effect: it forgets between sentences, and there is only one."
        )

    def cuts_by(self, held_out: bool) -> str:
        return super().cuts_by(held_out) if held_out else "its own cuts, as heard"

    def cost(self, material: Material) -> float:
        return 1e-4 + 3e-7 * len(material.stream)

    def start(self, material: Material, key: np.uint64) -> Narrator:
        return OnlineNarrator(Online(self, material, key))


class BoundedLexicon(NamedTuple):
    table: np.ndarray  # fingerprints
    counts: np.ndarray  # by slot
    held: np.ndarray  # a row for each type: slot, start, length
    uses: np.ndarray  # m: each syllable's occurrences across the types
    totals: np.ndarray


class Online(SteppedLearner):
    """A step segments one sentence."""

    def __init__(self, model: Forgetting, material: Material, key: np.uint64) -> None:
        stream = material.stream
        self.model, self.material, self.key, self.steps = model, material, key, len(stream.sentence_starts)
        longest = int(np.diff(stream.bounds).max())
        room = min(model.capacity + longest, len(stream))
        table = hash_table(room + 200)
        arrays = (np.zeros(n, np.int64) for n in (len(table), (room, 3), len(material.labels), 6))
        self.lexicon = BoundedLexicon(table, *arrays)
        self.cuts = stream.opens.copy()
        self.scratch = np.zeros((3, max(longest, room) + 1))
        self.heard = np.zeros(1, np.int64)  # units
        self.state = (*self.lexicon, self.cuts, self.heard)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, stream = self.model, self.material.stream
        settings = (len(stream.labels), RULES.index(model.forget), model.capacity, model.alpha, model.temperature)
        _hear(stream.units, stream.bounds, *settings, self.key, self.lexicon, self.cuts, self.scratch, first, last, log)
        self.heard[0] = stream.bounds[last]
        return last

    def predictions(self, items: Segments) -> np.ndarray:
        found, V = np.zeros((2, len(items))), len(self.material.stream.labels)
        _predict(items.units, items.starts, items.lengths, items.fingerprints, V, self.model.alpha, self.lexicon, found)
        return found

    def scores(self) -> np.ndarray:
        return self.predictions(self.material.items)[0]

    def known(self, scores: np.ndarray) -> np.ndarray:
        return self.predictions(self.material.items)[1] > 0

    def segment(self, stream: Stream) -> np.ndarray:
        heard = self.heard[0] if stream is self.material.stream else 0
        cuts = self.cuts.copy() if heard == len(stream) else super().segment(stream)
        cuts[:heard] = self.cuts[:heard]
        return cuts

    def memory(self) -> Memory:
        slots, starts, lengths = self.lexicon.held[: self.lexicon.totals[TYPES]].T.copy()
        return Memory(Segments(self.material.stream.units, starts, lengths), self.lexicon.counts[slots])


class OnlineNarrator(Narrator[Online]):
    columns = ("start", "length", "tokens_forgotten", "words", "new_words", "types_held", "tokens_held", "probability")
    event = "known word"

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        return log["new_words"] < log["words"]

    def explain(self, row: Mapping[str, Any]) -> Frame:
        stream, start, stop = self.material.stream, row["start"], row["start"] + row["length"]
        cuts = start + np.flatnonzero(self.learner.cuts[start : min(stop, start + NEAR) + 1])[:13]
        words = Segments(stream.units, cuts[:-1], np.diff(cuts))
        rows = zip(self.material.spell(words.tuples()), *self.learner.predictions(words))
        near = max(start - NEAR, 0)
        return Frame(
            f"Sentence {np.searchsorted(stream.bounds, stop):,}",
            f"Cut into {counted(row['words'], 'word')}, {row['new_words']} of them new",
            "good",
            [
                f"It forgot {counted(row['tokens_forgotten'], 'token')}, then drew this segmentation, whose "
                f"probability was {row['probability']:.3g}. It holds {counted(row['types_held'], 'type')} in "
                f"{counted(row['tokens_held'], 'token')}.",
                Grid(("Word", "Count now", "Q now"), [(word, f"{count:g}", f"{Q:.3g}") for word, Q, count in rows]),
            ],
            borders=(near + np.flatnonzero(self.learner.cuts[near : min(stop, start + NEAR) + 1])).tolist(),
        )


@inlined
def _symbol(uses: int, V: int, totals: np.ndarray) -> float:
    """p(s) for a syllable with this many uses, or p(end) given the number of types."""
    return (uses + 1 / (V + 1)) / (totals[SYMBOLS] + 1)


@inlined
def _spell(units: np.ndarray, start: int, length: int, sign: int, lexicon: BoundedLexicon) -> None:
    """Adds a type to, or takes it from, the counts from which P0 is learned."""
    for at in range(start, start + length):
        lexicon.uses[units[at]] += sign
    lexicon.totals[SYMBOLS] += sign * (length + 1)
    lexicon.totals[TYPES] += sign


@inlined
def _appeal(rule: int, count: int) -> float:
    return 0.0 if not count else 1.0 if rule == 0 else 1 / count if rule == 1 else float(count)


@inlined
def _raise(sums: np.ndarray, size: int, k: int, change: float) -> None:
    """Adds to entry k of a Fenwick tree."""
    k += 1
    while k <= size:
        sums[k], k = sums[k] + change, k + (k & -k)


@kernel
def _forget(
    units: np.ndarray, rule: int, capacity: int, key: np.uint64, lexicon: BoundedLexicon, sums: np.ndarray
) -> None:
    """`sums` is scratch: a Fenwick tree of the types' appeals, so that a long sentence is forgotten in n log n."""
    _, counts, held, _, totals = lexicon
    draws, size, mass, top = 0, totals[TYPES], 0.0, 1
    if totals[TOKENS if rule == 2 else TYPES] > capacity:
        for k in range(size):
            sums[k + 1] = _appeal(rule, counts[held[k, 0]])
            mass += sums[k + 1]
        for k in range(1, size + 1):
            if k + (k & -k) <= size:
                sums[k + (k & -k)] += sums[k]
        while 2 * top <= size:
            top *= 2
    while totals[TOKENS if rule == 2 else TYPES] > capacity:
        left, k, stride = mass * uniform(key, draws), 0, top
        while stride:
            if k + stride < totals[TYPES] and sums[k + stride] <= left:
                k += stride
                left -= sums[k]
            stride //= 2
        draws, count = draws + 1, counts[held[k, 0]]
        lost = count if rule == 0 else 1
        counts[held[k, 0]] -= lost
        totals[TOKENS] -= lost
        change = _appeal(rule, count - lost) - _appeal(rule, count)
        mass += change
        if count == lost:  # the last type takes its place; no search goes as far as its old one
            _spell(units, held[k, 1], held[k, 2], -1, lexicon)
            change += _appeal(rule, counts[held[totals[TYPES], 0]])
            for part in range(3):
                held[k, part] = held[totals[TYPES], part]
        _raise(sums, size, k, change)
    totals[SENTENCES] = min(totals[SENTENCES], totals[TOKENS])


@inlined
def _place(units: np.ndarray, start: int, length: int, lexicon: BoundedLexicon) -> int:
    fingerprint = np.uint64(0)
    for at in range(start, start + length):
        fingerprint = extended(fingerprint, units[at])
    found = slot(lexicon.table, fingerprint)
    lexicon.totals[SLOTS] += lexicon.table[found] == 0
    lexicon.totals[LONGEST] = max(lexicon.totals[LONGEST], length)
    lexicon.table[found] = fingerprint
    return found


@kernel
def _sweep_out(units: np.ndarray, lexicon: BoundedLexicon) -> None:
    """Frees the slots of forgotten words."""
    table, counts, held, _, totals = lexicon
    for k in range(totals[TYPES]):
        held[k, 0] = counts[held[k, 0]]
    table[:], counts[:], totals[SLOTS], totals[LONGEST] = 0, 0, 0, 0
    for k in range(totals[TYPES]):
        count, held[k, 0] = held[k, 0], _place(units, held[k, 1], held[k, 2], lexicon)
        counts[held[k, 0]] = count


@inlined
def _log_sum(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@inlined
def _log_mass(count: int, log_new: float) -> float:
    """log(c(w) + alpha P0(w)), given log(alpha P0(w))."""
    return math.log(count + math.exp(log_new)) if count else log_new


@kernel
def _hear(
    units: np.ndarray,
    bounds: np.ndarray,
    V: int,
    rule: int,
    capacity: int,
    alpha: float,
    temperature: float,
    key: np.uint64,
    lexicon: BoundedLexicon,
    cuts: np.ndarray,
    scratch: np.ndarray,
    first: int,
    last: int,
    log: np.ndarray,
) -> None:
    """Forward filtering and backward sampling, in logarithms.

    A new word's weight is a product over its syllables, so the sum over all new words that end at j follows from the
    sum for j - 1. Only stored words need looking up, which keeps the time linear in the length of the sentence.
    """
    table, counts, held, uses, totals = lexicon
    F, spelling, heat = scratch[0], scratch[1], 1 / temperature  # spelling[j]: log of the product of p(s) up to j
    for step in range(first, last):
        start, length, own = bounds[step], bounds[step + 1] - bounds[step], bits(key, step)
        forgotten = totals[TOKENS]
        _forget(units, rule, capacity, bits(own, 0), lexicon, scratch[2])
        n, types = totals[TOKENS], totals[TYPES]
        forgotten -= n
        if 2 * (totals[SLOTS] + length) > len(table):
            _sweep_out(units, lexicon)
        common = math.log((n - totals[SENTENCES] + 1) / ((n + 2) * (n + alpha)))
        ending, new_words = math.log(alpha * _symbol(types, V, totals)), -np.inf
        for j in range(1, length + 1):
            syllable = math.log(_symbol(uses[units[start + j - 1]], V, totals))
            spelling[j] = spelling[j - 1] + syllable
            new_words = _log_sum(new_words, F[j - 1]) + heat * syllable
            F[j] = new_words + heat * (ending + common)
            fingerprint, power = np.uint64(0), np.uint64(1)
            for i in range(j - 1, max(j - totals[LONGEST], 0) - 1, -1):
                fingerprint, power = fingerprint + power * extended(np.uint64(0), units[start + i]), power * BASE
                count = counts[slot(table, fingerprint)]
                if count:
                    as_new = ending + spelling[j] - spelling[i]
                    stored = _log_mass(count, as_new)
                    more = heat * (stored + common) + math.log(-math.expm1(heat * (as_new - stored)))
                    F[j] = _log_sum(F[j], F[i] + more)
        j, words, probability = length, 0, 1.0
        while j:
            words += 1
            left, i, chance = uniform(own, words), j, 0.0
            fingerprint, power = np.uint64(0), np.uint64(1)
            while i and left >= 0:
                i -= 1
                fingerprint, power = fingerprint + power * extended(np.uint64(0), units[start + i]), power * BASE
                mass = _log_mass(counts[slot(table, fingerprint)], ending + spelling[j] - spelling[i])
                chance = math.exp(F[i] + heat * (mass + common) - F[j])
                left -= chance
            cuts[start + i], j, probability = True, i, probability * chance
        opening = start
        for at in range(start + 1, start + length + 1):
            if cuts[at]:
                word = _place(units, opening, at - opening, lexicon)
                if counts[word] == 0:
                    held[totals[TYPES], 0], held[totals[TYPES], 1], held[totals[TYPES], 2] = word, opening, at - opening
                    _spell(units, opening, at - opening, 1, lexicon)
                counts[word] += 1
                opening = at
        totals[TOKENS] += words
        totals[SENTENCES] += 1
        if len(log):
            row = log[step - first]
            row[0], row[1], row[2], row[3] = start, length, forgotten, words
            row[4], row[5], row[6], row[7] = totals[TYPES] - types, totals[TYPES], totals[TOKENS], probability


@kernel
def _predict(
    units: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    fingerprints: np.ndarray,
    V: int,
    alpha: float,
    lexicon: BoundedLexicon,
    found: np.ndarray,
) -> None:
    """Fills `found` with each segment's Q and its count."""
    table, counts, _, uses, totals = lexicon
    for k in range(len(starts)):
        prior = _symbol(totals[TYPES], V, totals)
        for at in range(starts[k], starts[k] + lengths[k]):
            prior *= _symbol(uses[units[at]], V, totals)
        found[1, k] = counts[slot(table, fingerprints[k])]
        found[0, k] = (found[1, k] + alpha * prior) / (totals[TOKENS] + alpha)
