"""The inner loops of Goldwater's Gibbs samplers, and the counts that they share.

They are in one file because numba's cache does not notice a change to a helper in another.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.jit import BASE, bits, extended, hash_table, inlined, kernel, slot, uniform
from core.streams.material import Material

TOKENS, SLOTS = range(2)  # places in WordCounts.totals
BUCKETS = 1024  # of draws, for which `draw_limits` spares a power


class PreparedStream(NamedTuple):
    """The stream, prepared so that any stretch's fingerprint and prior take constant time."""

    sites: np.ndarray  # the positions inside a sentence
    prefixes: np.ndarray  # the fingerprint of the first i units
    powers: np.ndarray  # BASE^i
    priors: np.ndarray  # P0 of a word of i units


def prepare(material: Material) -> PreparedStream:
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


@lru_cache(64)
def draw_limits(temperature: float) -> np.ndarray:
    """For each bucket of draws, a lower and an upper bound on (1 / draw - 1)^temperature."""
    with np.errstate(divide="ignore", over="ignore"):
        edges = (BUCKETS / np.arange(BUCKETS + 1) - 1) ** temperature
        return np.stack([edges[1:] * (1 - 1e-9), edges[:-1] * (1 + 1e-9)], axis=1)


@kernel
def _scan(units: np.ndarray, prefixes: np.ndarray, powers: np.ndarray) -> None:
    for i in range(len(units)):
        prefixes[i + 1], powers[i + 1] = extended(prefixes[i], units[i]), powers[i] * BASE


@inlined
def _word(text: PreparedStream, start: int, stop: int) -> np.uint64:
    """The fingerprint of units[start:stop]."""
    return text.prefixes[stop] - text.prefixes[start] * text.powers[stop - start]


@inlined
def _add(lexicon: WordCounts, word: np.uint64, start: int, stop: int) -> int:
    """Counts a token, and returns the word's slot."""
    at = slot(lexicon.table, word)
    if lexicon.table[at] == 0:
        lexicon.totals[SLOTS] += 1
        lexicon.table[at], lexicon.places[at, 0], lexicon.places[at, 1] = word, start, stop - start
    lexicon.counts[at] += 1
    return at


@inlined
def is_full(lexicon: WordCounts) -> bool:
    return 2 * lexicon.totals[SLOTS] > len(lexicon.table)


@inlined
def _splits(join: float, split: float, draw: float, temperature: float, limits: np.ndarray) -> bool:
    """Whether draw < p = 1 / (1 + (join / split)^(1/T)). The bounds settle it for all but one draw in a thousand."""
    bucket = np.uint64(int(draw * BUCKETS))
    surely, perhaps = join < split * limits[bucket, 0], join < split * limits[bucket, 1]
    if surely != perhaps:
        return join < split * (1 / draw - 1) ** temperature
    return surely


@inlined
def _note(row: np.ndarray, place: tuple, counts: tuple, join: float, split: float, heat: float, draw: float) -> None:
    """Fills a row of the log. `place` is the start, site, stop and sweep."""
    row[0], row[1], row[2], row[3] = place[0], place[2] - place[0], place[3] + 1, place[1]
    row[4], row[5], row[6], row[7], row[8] = counts[0], counts[1], counts[2], join, split
    row[9], row[10] = 1 / (1 + (join / split) ** (1 / heat)), draw


@kernel
def _count(text: PreparedStream, cuts: np.ndarray, lexicon: WordCounts) -> None:
    start = 0
    for stop in range(1, len(cuts)):
        if cuts[stop] and not is_full(lexicon):
            _add(lexicon, _word(text, start, stop), start, stop)
            lexicon.totals[TOKENS] += 1
            start = stop


@kernel
def look_up(table: np.ndarray, counts: np.ndarray, fingerprints: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(found)):
        found[i] = counts[slot(table, fingerprints[i])]


@kernel
def sample_unigram(
    text: PreparedStream,
    cuts: np.ndarray,
    lexicon: WordCounts,
    sentences: int,
    alpha: float,
    temperature: float,
    limits: np.ndarray,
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
        was, same = int(cuts[site]), int(left == right)
        others = counts[w] - (1 - was), counts[u] - was * (1 + same), counts[v] - was * (1 + same)
        n = totals[TOKENS] - 1 - was
        join = others[0] + alpha * text.priors[stop - start]
        split = others[1] + alpha * text.priors[site - start]
        split *= others[2] + same + alpha * text.priors[stop - site]
        split *= (n - sentences + 2) / ((n + 1 + alpha) * (n + 3))
        draw = uniform(key, step)
        now = int(_splits(join, split, draw, temperature, limits))
        if len(log):
            _note(log[step - first], (start, site, stop, sweep), others, join, split, temperature, draw)
        if now != was:
            cuts[site], totals[TOKENS] = now, n + 1 + now
            if now:
                counts[w] -= 1
                _add(lexicon, left, start, site)
                _add(lexicon, right, site, stop)
            else:
                counts[u] -= 1
                counts[v] -= 1
                _add(lexicon, joined, start, stop)
            if is_full(lexicon):
                return step + 1
        index += 1
        if index == len(text.sites):
            sweep, index, site = sweep + 1, 0, -1
    return last


# The bigram model. Every token of a pair of words sits at one of that pair's tables.

EDGE = np.uint64(1)  # stands for the fingerprint of $, which precedes and follows each utterance
TABLES, USED, FREE = range(3)  # places in Seating.totals
ONE = 2.0**20  # weights of tables are whole multiples of 1 / ONE, so that their sums do not depend on their history


class Seating(NamedTuple):
    """The tables. Those of one pair form a list, oldest first; so do the free ones. Table 0 stands for none."""

    links: np.ndarray  # by table: its size, and the next one
    owners: np.ndarray  # by table: the fingerprints of its pair and of that pair's second word
    totals: np.ndarray


class PairCounts(NamedTuple):
    """What follows from a Seating, in a hash table of pairs that is kept small."""

    table: np.ndarray  # fingerprints
    rows: np.ndarray  # by slot: tokens, first table, sum of the tables' weights
    served: np.ndarray  # t(w), by the word's slot in the lexicon; last for $
    weights: np.ndarray  # size^β by size
    taken: np.ndarray  # the number of slots


class BigramRates(NamedTuple):
    priors: np.ndarray  # α0 P0 by length; 0 for $
    alpha0: float
    alpha1: float
    temperature: float


@inlined
def _pair(first: np.uint64, second: np.uint64) -> np.uint64:
    return bits(first, 0) ^ second


@inlined
def is_crowded(pairs: PairCounts) -> bool:
    return 2 * pairs.taken[0] > len(pairs.table)


@inlined
def _claim(pairs: PairCounts, pair: np.uint64) -> int:
    at = slot(pairs.table, pair)
    pairs.taken[0] += pairs.table[at] == 0
    pairs.table[at] = pair
    return at


@kernel
def count_pairs(seating: Seating, lexicon: WordCounts, pairs: PairCounts) -> None:
    """Each table but a pair's first is also some table's next, so XOR leaves the first."""
    for at in range(1, seating.totals[USED] + 1):
        size, word = seating.links[at, 0], seating.owners[at, 1]
        if size:
            row = pairs.rows[_claim(pairs, seating.owners[at, 0])]
            row[0], row[1], row[2] = row[0] + size, row[1] ^ at ^ seating.links[at, 1], row[2] + pairs.weights[size]
            pairs.served[len(lexicon.table) if word == EDGE else slot(lexicon.table, word)] += 1


@inlined
def _unseat(seating: Seating, pairs: PairCounts, at: int, word: int, noise: np.uint64) -> None:
    """Takes a token of the pair at slot `at` from a table drawn in proportion to size. `word` is a slot too."""
    links, rows = seating.links, pairs.rows
    rest, before, table = np.int64((noise >> np.uint64(32)) * np.uint64(rows[at, 0]) >> np.uint64(32)), 0, rows[at, 1]
    while rest >= links[table, 0]:
        rest, before, table = rest - links[table, 0], table, links[table, 1]
    size = links[table, 0] - 1
    links[table, 0] = size
    rows[at, 0] -= 1
    rows[at, 2] -= pairs.weights[size + 1] - pairs.weights[size]
    if size == 0:
        if before:
            links[before, 1] = links[table, 1]
        else:
            rows[at, 1] = links[table, 1]
        links[table, 1], seating.totals[FREE] = seating.totals[FREE], table
        seating.totals[TABLES] -= 1
        pairs.served[word] -= 1


@inlined
def _seat(
    seating: Seating, pairs: PairCounts, rates: BigramRates, pair: np.uint64, second: tuple, noise: np.uint64
) -> None:
    """Seats a token of a pair. `second` is its second word's fingerprint, slot and length."""
    links, totals, rows, at = seating.links, seating.totals, pairs.rows, _claim(pairs, pair)
    table, mass = np.int64(rows[at, 1]), np.int64(rows[at, 2])
    rows[at, 0] += 1
    if table:
        fresh = rates.alpha1 * (pairs.served[second[1]] + rates.priors[second[2]]) / (totals[TABLES] + rates.alpha0)
        draw = np.int64(noise >> np.uint64(32)) * 2.0**-32
        spare = mass * (1 - draw) / ONE  # an old table is chosen if this is more than draw × fresh^β
        if spare > draw * max(fresh, 1) or (
            spare > draw * min(fresh, 1) and spare > draw * fresh ** (1 / rates.temperature)
        ):
            rest = np.int64(np.int64(noise & np.uint64(0xFFFFFFFF)) * 2.0**-32 * mass)
            while rest >= pairs.weights[links[table, 0]]:
                rest, table = np.int64(rest - pairs.weights[links[table, 0]]), np.int64(links[table, 1])
            size = links[table, 0]
            links[table, 0], rows[at, 2] = size + 1, mass + pairs.weights[size + 1] - pairs.weights[size]
            return
        while links[table, 1]:
            table = np.int64(links[table, 1])
    new = totals[FREE] if totals[FREE] else totals[USED] + 1
    totals[FREE], totals[USED] = links[totals[FREE], 1], max(totals[USED], new)
    links[new, 0], links[new, 1], seating.owners[new, 0], seating.owners[new, 1] = 1, 0, pair, second[0]
    if table:
        links[table, 1] = new
    else:
        rows[at, 1] = new
    rows[at, 2] += pairs.weights[1]
    totals[TABLES] += 1
    pairs.served[second[1]] += 1


@inlined
def _before(text: PreparedStream, cuts: np.ndarray, opens: np.ndarray, stop: int) -> np.uint64:
    """The fingerprint of the word that ends at `stop`, or of $ if a sentence starts there."""
    if opens[stop]:
        return EDGE
    start = stop - 1
    while not cuts[start]:
        start -= 1
    return _word(text, start, stop)


@inlined
def _after(text: PreparedStream, cuts: np.ndarray, opens: np.ndarray, lexicon: WordCounts, start: int) -> tuple:
    """The fingerprint, slot and length of the word at `start`, or of $ if a sentence ends there."""
    if opens[start]:
        return EDGE, len(lexicon.table), 0
    stop = start + 1
    while not cuts[stop]:
        stop += 1
    word = _word(text, start, stop)
    return word, slot(lexicon.table, word), stop - start


@kernel
def seat_all(
    text: PreparedStream,
    cuts: np.ndarray,
    opens: np.ndarray,
    lexicon: WordCounts,
    seating: Seating,
    pairs: PairCounts,
    rates: BigramRates,
    key: np.uint64,
    first: int,
    last: int,
) -> int:
    """Seats the pairs of the words that end after `first` and by `last`. Returns early if `pairs` fills up."""
    for stop in range(first + 1, last + 1):
        if cuts[stop]:
            start = stop - 1
            while not cuts[start]:
                start -= 1
            word = _word(text, start, stop)
            if opens[start]:
                own = (word, slot(lexicon.table, word), stop - start)
                _seat(seating, pairs, rates, _pair(EDGE, word), own, bits(key, 2 * stop))
            following = _after(text, cuts, opens, lexicon, stop)
            _seat(seating, pairs, rates, _pair(word, following[0]), following, bits(key, 2 * stop + 1))
            if is_crowded(pairs):
                return stop
    return last


@kernel
def sample_bigram(
    text: PreparedStream,
    cuts: np.ndarray,
    opens: np.ndarray,
    lexicon: WordCounts,
    seating: Seating,
    pairs: PairCounts,
    rates: BigramRates,
    sentences: int,
    limits: np.ndarray,
    key: np.uint64,
    first: int,
    last: int,
    log: np.ndarray,
) -> int:
    """Weighs l x y r against l xy r. Returns the step reached, which is early if a hash table fills up."""
    table, counts, _, totals = lexicon
    rows, served, priors, alpha1 = pairs.rows, pairs.served, rates.priors, rates.alpha1
    sweep, index = divmod(first, len(text.sites))
    site = start = stop = -1
    previous, context, following = EDGE, 0, (EDGE, 0, 0)  # l, its slot, and r
    for step in range(first, last):
        if text.sites[index] != site + 1 or cuts[site]:
            start, stop = text.sites[index] - 1, stop if text.sites[index] == site + 1 else -1
            while not cuts[start]:
                start -= 1
            previous = _before(text, cuts, opens, start)
            context = slot(table, previous)
        site = text.sites[index]
        if stop <= site:
            stop = site + 1
            while not cuts[stop]:
                stop += 1
            following = _after(text, cuts, opens, lexicon, stop)
        left, right, joined = _word(text, start, site), _word(text, site, stop), _word(text, start, stop)
        u, v, w, r = slot(table, left), slot(table, right), slot(table, joined), following[1]
        lx, xy, yr = _pair(previous, left), _pair(left, right), _pair(right, following[0])
        lw, wr = _pair(previous, joined), _pair(joined, following[0])
        a, b, c = slot(pairs.table, lx), slot(pairs.table, xy), slot(pairs.table, yr)
        d, e, own = slot(pairs.table, lw), slot(pairs.table, wr), bits(key, step)
        if cuts[site]:
            counts[u] -= 1
            counts[v] -= 1
            _unseat(seating, pairs, a, u, bits(own, 0))
            _unseat(seating, pairs, b, v, bits(own, 1))
            _unseat(seating, pairs, c, r, bits(own, 2))
        else:
            counts[w] -= 1
            _unseat(seating, pairs, d, w, bits(own, 0))
            _unseat(seating, pairs, e, r, bits(own, 1))
        scale = alpha1 / (seating.totals[TABLES] + rates.alpha0)
        backoff, opening = (
            scale * (served[r] + priors[following[2]]),
            sentences if previous == EDGE else counts[context],
        )
        join = (rows[d, 0] + scale * (served[w] + priors[stop - start])) * (rows[e, 0] + backoff)
        join /= (opening + alpha1) * (counts[w] + alpha1)
        split = (rows[a, 0] + scale * (served[u] + priors[site - start])) * (rows[c, 0] + backoff)
        split *= rows[b, 0] + scale * (served[v] + priors[stop - site])
        split /= (opening + alpha1) * (counts[u] + alpha1) * (counts[v] + alpha1)
        draw = uniform(key, step)
        if len(log):
            others = counts[w], counts[u], counts[v]
            _note(log[step - first], (start, site, stop, sweep), others, join, split, rates.temperature, draw)
        now = _splits(join, split, draw, rates.temperature, limits)
        totals[TOKENS] += int(now) - int(cuts[site])
        cuts[site] = now
        if now:
            _seat(seating, pairs, rates, lx, (left, _add(lexicon, left, start, site), site - start), bits(own, 3))
            _seat(seating, pairs, rates, xy, (right, _add(lexicon, right, site, stop), stop - site), bits(own, 4))
        else:
            _seat(seating, pairs, rates, lw, (joined, _add(lexicon, joined, start, stop), stop - start), bits(own, 3))
        _seat(seating, pairs, rates, yr if now else wr, following, bits(own, 5))
        if is_full(lexicon) or is_crowded(pairs):
            return step + 1
        index += 1
        if index == len(text.sites):
            sweep, index, site = sweep + 1, 0, -1
    return last
