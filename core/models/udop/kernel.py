"""Exact U-DOP: counts the fragments of all binary trees, and sums a tree's probability over all its derivations.

A fragment's count depends only on its root's label and its row of words and gaps. A row over a stretch of words is a
mask with a bit after each word that ends an item; an item of two words or more is a gap. The trees of a stretch are
numbered by where the root splits it, then by their left branch, then by their right.
"""

import math
from typing import NamedTuple

import numpy as np

from core.jit import extended, inlined, kernel, slot, uniform

MAX_WORDS = 12
CATALAN = np.array([math.comb(2 * n, n) // (n + 1) for n in range(MAX_WORDS + 1)])
GAP = -1
TIE = 1 - 1e-9


class Fragments(NamedTuple):
    keys: np.ndarray  # of a root and a row,
    counts: np.ndarray  # and the count of any one fragment that has them
    totals: np.ndarray  # of all fragments with root X, and with root S; then the number of keys


class Chart(NamedTuple):
    """Scratch. Each subtree has a run of entries: itself as a gap, then each fragment at its top."""

    masks: np.ndarray  # by entry: the fragment's row,
    below: np.ndarray  # and the product of the probabilities of the subtrees in its gaps
    runs: np.ndarray  # by subtree: its first entry
    firsts: np.ndarray  # by start and stop: the first subtree
    chances: np.ndarray  # by row: the probability of a fragment, for the present stretch
    trees: np.ndarray  # the probability of each tree of the latest sentence

    @classmethod
    def for_length(cls, n: int) -> "Chart":
        entries = [0, 1]  # of all the subtrees of a stretch, by its length
        for length in range(2, n + 1):
            entries.append(int(CATALAN[length - 1]) + sum(entries[k] * entries[length - k] for k in range(1, length)))
        size = sum((n + 1 - length) * entries[length] for length in range(1, n)) + 1
        runs, firsts = np.empty(size + 1, np.int32), np.empty((n + 1, n + 1), np.int32)
        return cls(np.empty(size, np.int32), np.empty(size), runs, firsts, np.empty(1 << n), np.empty(CATALAN[n - 1]))


@inlined
def _row(units: np.ndarray, start: int, length: int, mask: int, root: int) -> tuple[np.uint64, float, int]:
    """A row's key, the number of ways to fill its gaps, and its number of items."""
    key, ways, items, first = extended(np.uint64(0), -2 - root), 1.0, 0, 0
    for at in range(length):
        if at == length - 1 or mask >> at & 1:
            key = extended(key, units[start + at] if at == first else GAP)
            ways, items, first = ways * CATALAN[at - first], items + 1, at + 1
    return key, ways, items


@kernel
def count(
    f: Fragments, units: np.ndarray, starts: np.ndarray, lengths: np.ndarray, times: np.ndarray, first: int, last: int
) -> int:
    """Adds these sentences' fragments. Returns the sentence that it got to, as room may run out."""
    for sentence in range(first, last):
        n = lengths[sentence]
        if 2 * (f.totals[2] + (2 << n)) > len(f.keys):
            return sentence
        for length in range(2, n + 1):
            root = 1 if length == n else 0
            for start in range(starts[sentence], starts[sentence] + n - length + 1):
                for mask in range(1, 1 << (length - 1)):
                    key, ways, items = _row(units, start, length, mask, root)
                    at, more = slot(f.keys, key), times[sentence] * ways * CATALAN[n - length]
                    if f.keys[at] == 0:
                        f.keys[at], f.counts[at] = key, 0.0
                        f.totals[2] += 1
                    f.counts[at] += more
                    f.totals[root] += more * CATALAN[items - 1]
    return last


@kernel
def _fill(f: Fragments, c: Chart, units: np.ndarray, start: int, n: int) -> None:
    """Leaves the probability of each tree of a sentence in `c.trees`."""
    masks, below, runs, chances = c.masks, c.below, c.runs, c.chances
    for i in range(n):
        c.firsts[i, i + 1], runs[i], masks[i], below[i] = i, i, 0, 1.0
    tree = entry = runs[n] = n
    for length in range(2, n + 1):
        root = 1 if length == n else 0
        for i in range(n - length + 1):
            for mask in range(1, 1 << (length - 1)):
                at = slot(f.keys, _row(units, start + i, length, mask, root)[0])
                chances[mask] = f.counts[at] / f.totals[root] if f.keys[at] != 0 else 0.0
            c.firsts[i, i + length], made = tree, 0
            for k in range(1, length):
                lefts, rights = c.firsts[i, i + k], c.firsts[i + k, i + length]
                for left in range(lefts, lefts + CATALAN[k - 1]):
                    for right in range(rights, rights + CATALAN[length - k - 1]):
                        gap, total = entry, 0.0
                        entry += 1 - root
                        for a in range(runs[left], runs[left + 1]):
                            for b in range(runs[right], runs[right + 1]):
                                mask, product = masks[a] | 1 << (k - 1) | masks[b] << k, below[a] * below[b]
                                total += chances[mask] * product
                                if not root:
                                    masks[entry], below[entry] = mask, product
                                    entry += 1
                        if root:
                            c.trees[made] = total
                            made += 1
                        else:
                            masks[gap], below[gap], runs[tree + 1] = 0, total, entry
                            tree += 1


@kernel
def parse(
    f: Fragments, c: Chart, units: np.ndarray, starts: np.ndarray, lengths: np.ndarray, found: np.ndarray
) -> None:
    """Fills a row for each sentence: its likeliest tree, that tree's probability, and the sum over its trees.

    A draw that depends on the sentence alone settles a tie, so that no direction of branching is favoured.
    """
    for sentence in range(len(starts)):
        start, n = starts[sentence], lengths[sentence]
        _fill(f, c, units, start, n)
        top, total, tied = 0.0, 0.0, 0
        for tree in range(CATALAN[n - 1]):
            top, total = max(top, c.trees[tree]), total + c.trees[tree]
        for tree in range(CATALAN[n - 1]):
            tied += c.trees[tree] >= TIE * top
        turn = int(tied * uniform(_row(units, start, n, -1, 1)[0], 0))
        for tree in range(CATALAN[n - 1]):
            if c.trees[tree] >= TIE * top:
                if turn == 0:
                    found[sentence, 0] = tree
                turn -= 1
        found[sentence, 1], found[sentence, 2] = top, total
