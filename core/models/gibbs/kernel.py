"""The inner loops of Goldwater's Gibbs samplers, and the counts that they share.

They are in one file because numba's cache does not notice a change to a helper in another.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.jit import BASE, GOLDEN, bits, extended, hash_table, inlined, kernel, uniform
from core.streams.material import Material
from core.work import checkpoint

TOKENS, SLOTS = range(2)  # places in WordCounts.totals
BLOCK = 500_000  # units between looks at the cancel switch
LONG = 1000  # units, from which on every word has the same prior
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
    checkpoint()
    lengths = np.arange(max(np.diff(stream.bounds).max(), material.items.lengths.max(initial=0)) + 1)
    priors = np.maximum((2.0 * len(stream.labels)) ** -np.arange(LONG + 1), 1e-140)  # so that no product is 0
    return PreparedStream(np.flatnonzero(~stream.opens), prefixes, powers, priors.take(np.minimum(lengths, LONG)))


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
            table = hash_table(4 * types)
            counts, places = np.zeros(len(table), np.int32), np.empty((len(table), 2), np.int32)
            lexicon, start = cls(table, counts, places, np.zeros(2, np.int64)), 0
            for first in range(1, len(cuts), BLOCK):
                checkpoint()
                start = _count(text, cuts, lexicon, start, first, min(first + BLOCK, len(cuts)))
            if 8 * (types := int(lexicon.totals[SLOTS])) < len(table):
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
def _slot(table: np.ndarray, key: np.uint64) -> np.uint64:
    """As `core.jit.slot`, with one test for a match or a gap: the processor cannot foresee which of them it will be."""
    mask = np.uint64(len(table) - 1)
    at = ((key * GOLDEN) >> np.uint64(33)) & mask
    while table[at] * (table[at] ^ key):
        at = (at + np.uint64(1)) & mask
    return at


@inlined
def _look_ahead(sites: np.ndarray, cuts: np.ndarray, index: int, stops: np.ndarray) -> int:
    """Fills `stops` with the next cut after each site from `index` on, and returns the last cut before the first."""
    start, stop = sites[index] - 1, sites[index + len(stops) - 1] + 1
    while not cuts[start]:
        start -= 1
    while not cuts[stop]:
        stop += 1
    for at in range(len(stops) - 1, -1, -1):
        after = np.uint64(sites[np.uint64(index + at)] + 1)
        stop += (np.int64(after) - stop) & -np.int64(cuts[after])
        stops[np.uint64(at)] = stop
    return start


@inlined
def _word(text: PreparedStream, start: int, stop: int) -> np.uint64:
    """The fingerprint of units[start:stop]."""
    return text.prefixes[np.uint64(stop)] - text.prefixes[np.uint64(start)] * text.powers[np.uint64(stop - start)]


@inlined
def _add(lexicon: WordCounts, at: np.uint64, word: np.uint64, start: int, stop: int) -> np.uint64:
    """Counts a token of a word that was looked up at slot `at`, and returns the slot that it has now."""
    if lexicon.table[at] != word:
        at = _slot(lexicon.table, word)
        lexicon.totals[SLOTS] += lexicon.table[at] == 0
        lexicon.table[at], lexicon.places[at, 0], lexicon.places[at, 1] = word, start, stop - start
    lexicon.counts[at] += 1
    return at


@inlined
def is_full(lexicon: WordCounts) -> bool:
    return 4 * lexicon.totals[SLOTS] > len(lexicon.table)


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
def _count(text: PreparedStream, cuts: np.ndarray, lexicon: WordCounts, start: int, first: int, last: int) -> int:
    """Counts the words that end from `first` to `last`. Takes and returns the start of the next word."""
    for stop in range(first, last):
        if cuts[stop] and not is_full(lexicon):
            word = _word(text, start, stop)
            _add(lexicon, _slot(lexicon.table, word), word, start, stop)
            lexicon.totals[TOKENS] += 1
            start = stop
    return start


@kernel
def look_up(table: np.ndarray, counts: np.ndarray, fingerprints: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(found)):
        found[i] = counts[_slot(table, fingerprints[i])]


@kernel
def sample_unigram(
    text: PreparedStream,
    cuts: np.ndarray,
    lexicon: WordCounts,
    sentences: int,
    alpha: float,
    temperature: float,
    limits: np.ndarray,
    scratch: np.ndarray,
    key: np.uint64,
    first: int,
    last: int,
    log: np.ndarray,
) -> int:
    """Returns the step reached, which is early if the lexicon fills up."""
    table, counts, _, totals = lexicon
    step = first
    while step < last:
        sweep, index = divmod(step, len(text.sites))
        stops = scratch[: min(last - step, len(text.sites) - index)]
        start = _look_ahead(text.sites, cuts, index, stops)
        for at in range(len(stops)):
            site, stop = text.sites[np.uint64(index + at)], stops[at]
            start += (site - 1 - start) & -np.int64(cuts[np.uint64(site - 1)])
            left, right, joined = _word(text, start, site), _word(text, site, stop), _word(text, start, stop)
            u, v, w = _slot(table, left), _slot(table, right), _slot(table, joined)
            was, same = int(cuts[np.uint64(site)]), int(left == right)
            others = counts[w] - (1 - was), counts[u] - was * (1 + same), counts[v] - was * (1 + same)
            n = totals[TOKENS] - 1 - was
            join = others[0] + alpha * text.priors[np.uint64(stop - start)]
            split = others[1] + alpha * text.priors[np.uint64(site - start)]
            split *= others[2] + same + alpha * text.priors[np.uint64(stop - site)]
            split *= (n - sentences + 2) / ((n + 1 + alpha) * (n + 3))
            draw = uniform(key, step)
            now = int(_splits(join, split, draw, temperature, limits))
            if len(log):
                _note(log[step - first], (start, site, stop, sweep), others, join, split, temperature, draw)
            if now != was:
                cuts[site], totals[TOKENS] = now, n + 1 + now
                if now:
                    counts[w] -= 1
                    _add(lexicon, u, left, start, site)
                    _add(lexicon, v, right, site, stop)
                else:
                    counts[u] -= 1
                    counts[v] -= 1
                    _add(lexicon, w, joined, start, stop)
                if is_full(lexicon):
                    return step + 1
            step += 1
    return last


# The bigram model. Every token of a pair of words sits at one of that pair's tables. Indexes are unsigned wherever they
# can be, which spares numba's test for a negative one.

EDGE = np.uint64(1)  # stands for the fingerprint of $, which precedes and follows each utterance
TABLES, USED, FREE = range(3)  # places in Seating.totals
ONE = 2.0**20  # weights of tables are whole multiples of 1 / ONE, so that their sums do not depend on their history
TABLE = np.dtype([("size", "u4"), ("next", "u4")])
OWNER = np.dtype([("pair", "u8"), ("word", "u8")])  # fingerprints, of a table's pair and of that pair's second word
PAIR = np.dtype([("tokens", "u4"), ("first", "u4"), ("mass", "i8")])  # its first table, and the sum of their weights


class Seating(NamedTuple):
    """The tables. Those of one pair form a list, oldest first; so do the free ones. Table 0 stands for none."""

    tables: np.ndarray
    owners: np.ndarray
    seats: np.ndarray  # by token: 2i for the pair that meets at position i, 2i + 1 for one that ends a sentence there
    totals: np.ndarray


class PairCounts(NamedTuple):
    """What follows from a Seating, in a hash table of pairs that is kept small."""

    table: np.ndarray  # fingerprints
    rows: np.ndarray  # by slot, and then an empty one
    served: np.ndarray  # t(w), by the word's slot in the lexicon; last for $
    weights: np.ndarray  # size^β by size
    taken: np.ndarray  # the number of slots


class BigramRates(NamedTuple):
    priors: np.ndarray  # α0 P0 by length; 0 for $
    alpha0: float
    alpha1: float
    temperature: float
    powers: np.ndarray  # (2^(i - 1023))^β, for each exponent i that a float can have


def records(count: int, kind: np.dtype) -> np.ndarray:
    """Room for records, as plain numbers: numba takes longer to accept an array of records than a short sweep takes."""
    return np.zeros(count * kind.itemsize // 8, np.uint64)


@inlined
def _as_records(seating: Seating, pairs: PairCounts) -> tuple[Seating, PairCounts]:
    return (
        Seating(seating.tables.view(TABLE), seating.owners.view(OWNER), seating.seats, seating.totals),
        PairCounts(pairs.table, pairs.rows.view(PAIR), pairs.served, pairs.weights, pairs.taken),
    )


@inlined
def _pair(first: np.uint64, second: np.uint64) -> np.uint64:
    return ((first ^ (first >> np.uint64(32))) * GOLDEN) ^ second


@inlined
def is_crowded(pairs: PairCounts) -> bool:
    return 3 * pairs.taken[0] > len(pairs.table)


@inlined
def _claim(pairs: PairCounts, pair: np.uint64, at: np.uint64) -> np.uint64:
    """The pair's slot, which is often the one at which it was last looked up."""
    if pairs.table[at] != pair:
        at = _slot(pairs.table, pair)
        pairs.taken[0] += pairs.table[at] == 0
        pairs.table[at] = pair
    return at


@kernel
def count_pairs(lexicon: WordCounts, state: tuple[Seating, PairCounts]) -> None:
    """Each table but a pair's first is also some table's next, so XOR leaves the first."""
    seating, pairs = _as_records(*state)
    for at in range(1, seating.totals[USED] + 1):
        table, owner = seating.tables[at], seating.owners[at]
        if table.size:
            row = pairs.rows[_claim(pairs, owner.pair, np.uint64(0))]
            row.tokens += table.size
            row.first ^= at ^ table.next
            row.mass += pairs.weights[table.size]
            pairs.served[np.uint64(len(lexicon.table)) if owner.word == EDGE else _slot(lexicon.table, owner.word)] += 1


@inlined
def _tokens(pairs: PairCounts, at: np.uint64, pair: np.uint64) -> float:
    """Of a pair that was looked up at slot `at`. The empty row saves a trip to memory for one that is absent."""
    return float(pairs.rows[at if pairs.table[at] == pair else np.uint64(len(pairs.table))].tokens)


@inlined
def _unseat(seating: Seating, pairs: PairCounts, token: int, at: np.uint64, word: np.uint64) -> None:
    """Takes a token from its table. `at` is its pair's slot, and `word` that of the pair's second word."""
    tables, row, number = seating.tables, pairs.rows[at], seating.seats[np.uint64(token)]
    table = tables[number]
    row.mass -= pairs.weights[table.size]
    table.size -= 1
    row.mass += pairs.weights[table.size]
    row.tokens -= 1
    if table.size == 0:
        if row.first == number:
            row.first = table.next
        else:
            before = row.first
            while tables[before].next != number:
                before = tables[before].next
            tables[before].next = table.next
        table.next, seating.totals[FREE] = seating.totals[FREE], number
        seating.totals[TABLES] -= 1
        pairs.served[word] -= 1


@inlined
def _seat(
    seating: Seating, pairs: PairCounts, rates: BigramRates, token: int, at: np.uint64, second: tuple, noise: np.uint64
) -> None:
    """Seats a token of the pair at slot `at`. `second` is its second word's fingerprint, slot and α0 P0."""
    tables, totals, row, weights = seating.tables, seating.totals, pairs.rows[at], pairs.weights
    number = row.first
    row.tokens += 1
    if number:
        fresh = rates.alpha1 * (pairs.served[second[1]] + second[2]) / (totals[TABLES] + rates.alpha0)
        draw = np.int64(noise >> np.uint64(32)) * 2.0**-32
        if _exceeds(row.mass * (1 / (ONE * draw) - 1 / ONE), fresh, rates.powers, rates.temperature):
            rest = np.int64(np.int64(noise & np.uint64(0xFFFFFFFF)) * 2.0**-32 * row.mass)
            while rest >= weights[tables[number].size]:
                rest -= weights[tables[number].size]
                number = tables[number].next
            table, seating.seats[np.uint64(token)] = tables[number], number
            row.mass -= weights[table.size]
            table.size += 1
            row.mass += weights[table.size]
            return
        while tables[number].next:
            number = tables[number].next
    new = np.uint32(totals[FREE] if totals[FREE] else totals[USED] + 1)
    totals[FREE], totals[USED] = tables[np.uint32(totals[FREE])].next, max(totals[USED], new)
    table, owner, seating.seats[np.uint64(token)] = tables[new], seating.owners[new], new
    table.size, table.next, owner.pair, owner.word = 1, 0, pairs.table[at], second[0]
    if number:
        tables[number].next = new
    else:
        row.first = new
    row.mass += weights[1]
    totals[TABLES] += 1
    pairs.served[second[1]] += 1


@inlined
def _exceeds(value: float, base: float, powers: np.ndarray, temperature: float) -> bool:
    """Whether value > base^(1/T). The powers of the powers of 2 around `base` settle it for most."""
    exponent = np.float64(base).view(np.uint64) >> np.uint64(52)
    if value > powers[exponent + np.uint64(1)]:
        return True
    return value > powers[exponent] and value > base ** (1 / temperature)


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
def _after(
    text: PreparedStream, cuts: np.ndarray, opens: np.ndarray, lexicon: WordCounts, priors: np.ndarray, start: int
) -> tuple:
    """The fingerprint, slot and α0 P0 of the word at `start`, or of $ if a sentence ends there."""
    if opens[np.uint64(start)]:
        return EDGE, np.uint64(len(lexicon.table)), priors[0]
    stop = start + 1
    while not cuts[np.uint64(stop)]:
        stop += 1
    word = _word(text, start, stop)
    return word, _slot(lexicon.table, word), priors[np.uint64(stop - start)]


@kernel
def seat_all(
    text: PreparedStream,
    cuts: np.ndarray,
    opens: np.ndarray,
    lexicon: WordCounts,
    state: tuple[Seating, PairCounts],
    rates: BigramRates,
    key: np.uint64,
    first: int,
    last: int,
) -> int:
    """Seats the pairs of the words that end after `first` and by `last`. Returns early if `pairs` fills up."""
    seating, pairs = _as_records(*state)
    for stop in range(first + 1, last + 1):
        if cuts[stop]:
            start = stop - 1
            while not cuts[start]:
                start -= 1
            word = _word(text, start, stop)
            if opens[start]:
                own = (word, _slot(lexicon.table, word), rates.priors[stop - start])
                at = _claim(pairs, _pair(EDGE, word), np.uint64(0))
                _seat(seating, pairs, rates, 2 * start, at, own, bits(key, 2 * start))
            r = _after(text, cuts, opens, lexicon, rates.priors, stop)
            token, at = 2 * stop + opens[stop], _claim(pairs, _pair(word, r[0]), np.uint64(0))
            _seat(seating, pairs, rates, token, at, r, bits(key, token))
            if is_crowded(pairs):
                return stop
    return last


@kernel
def sample_bigram(
    text: PreparedStream,
    cuts: np.ndarray,
    opens: np.ndarray,
    lexicon: WordCounts,
    state: tuple[Seating, PairCounts],
    rates: BigramRates,
    limits: np.ndarray,
    key: np.uint64,
    first: int,
    last: int,
    log: np.ndarray,
) -> int:
    """Weighs l x y r against l xy r, and returns the step reached, which is early if a hash table fills up.

    The factor 1 / (c(l) + α1) is in both weights, and is left out. Within a sentence, the next step would at once take
    out the last word chosen, and both its pairs; so they are put back only at the sentence's end, or on returning.
    """
    table, counts, _, totals = lexicon
    seating, pairs = _as_records(*state)
    served, priors, alpha1 = pairs.served, rates.priors, rates.alpha1
    sweep, index = divmod(first, len(text.sites))
    site = start = stop = closing = -1
    previous, r = EDGE, (EDGE, np.uint64(0), 0.0)
    for step in range(first, last):
        jumped, site = text.sites[np.uint64(index)] != site + 1, text.sites[np.uint64(index)]
        if jumped:
            start, stop = site - 1, -1
            while not cuts[start]:
                start -= 1
            previous = _before(text, cuts, opens, start)
        if stop <= site:
            stop = site + 1
            while not cuts[np.uint64(stop)]:
                stop += 1
            r, closing = _after(text, cuts, opens, lexicon, priors, stop), 2 * stop + opens[np.uint64(stop)]
        left, right, joined = _word(text, start, site), _word(text, site, stop), _word(text, start, stop)
        u, v, w = _slot(table, left), _slot(table, right), _slot(table, joined)
        new_x, new_y = priors[np.uint64(site - start)], priors[np.uint64(stop - site)]
        new_xy, own = priors[np.uint64(stop - start)], bits(key, step)
        lx, xy, yr = _pair(previous, left), _pair(left, right), _pair(right, r[0])
        lw, wr = _pair(previous, joined), _pair(joined, r[0])
        a, b, c = _slot(pairs.table, lx), _slot(pairs.table, xy), _slot(pairs.table, yr)
        d, e, was = _slot(pairs.table, lw), _slot(pairs.table, wr), cuts[np.uint64(site)]
        if jumped:
            word, before, after = (u, a, b) if was else (w, d, e)
            counts[word] -= 1
            _unseat(seating, pairs, 2 * start, before, word)
            _unseat(seating, pairs, 2 * site if was else closing, after, v if was else r[1])
        if was:
            counts[v] -= 1
            _unseat(seating, pairs, closing, c, r[1])
        scale = alpha1 / (seating.totals[TABLES] + rates.alpha0)
        backoff = scale * (served[r[1]] + r[2])
        join = (_tokens(pairs, d, lw) + scale * (served[w] + new_xy)) * (_tokens(pairs, e, wr) + backoff)
        join *= 1 / (counts[w] + alpha1)
        split = (_tokens(pairs, a, lx) + scale * (served[u] + new_x)) * (_tokens(pairs, c, yr) + backoff)
        split *= _tokens(pairs, b, xy) + scale * (served[v] + new_y)
        split *= 1 / ((counts[u] + alpha1) * (counts[v] + alpha1))
        draw = uniform(key, step)
        if len(log):
            others = counts[w], counts[u], counts[v]
            _note(log[step - first], (start, site, stop, sweep), others, join, split, rates.temperature, draw)
        now = _splits(join, split, draw, rates.temperature, limits)
        cuts[np.uint64(site)], totals[TOKENS] = now, totals[TOKENS] + int(now) - int(was)
        if now:
            x = left, _add(lexicon, u, left, start, site), new_x
            _seat(seating, pairs, rates, 2 * start, _claim(pairs, lx, a), x, bits(own, 0))
            previous, start = left, site
        full = is_full(lexicon) | is_crowded(pairs)
        if full | (step + 1 == last) | opens[np.uint64(site + 1)]:
            last_word = right if now else joined
            y = last_word, _add(lexicon, v if now else w, last_word, start, stop), priors[np.uint64(stop - start)]
            before = _claim(pairs, xy if now else lw, b if now else d)
            _seat(seating, pairs, rates, 2 * start, before, y, bits(own, int(now)))
            after = _claim(pairs, yr if now else wr, c if now else e)
            _seat(seating, pairs, rates, closing, after, r, bits(own, int(now) + 1))
            if full:
                return step + 1
        index += 1
        if index == len(text.sites):
            sweep, index, site = sweep + 1, 0, -1
    return last
