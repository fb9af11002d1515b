"""One person's way through a test: the order of the trials, and the place of the word in each."""

from collections import defaultdict

import numpy as np

from core.work import checkpoint

EFFORT = 600  # trials put in order, over all attempts at one list


def trial_order(pairs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random order in which no word is asked twice running, if there is one. It avoids repeating a foil too."""
    attempts = []
    for _ in range(max(EFFORT // max(len(pairs), 30), 1)):
        attempts.append(_attempt(pairs, random))
        if not _shared(pairs[attempts[-1]]):
            break
    return min(attempts, key=lambda order: (repeats(pairs[order, 0]), _shared(pairs[order])))


def repeats(words: np.ndarray) -> int:
    """How many trials ask the same word as the trial before."""
    return int((words[1:] == words[:-1]).sum())


def _shared(pairs: np.ndarray) -> int:
    return int(((pairs[1:, :, None] == pairs[:-1, None, :]) & (pairs[1:, :, None] >= 0)).sum())


def _attempt(pairs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    pool = random.permutation(len(pairs)).tolist()
    words, items = pairs[:, 0].tolist(), [set(trial) - {-1} for trial in pairs.tolist()]
    left, order = np.bincount(pairs[:, 0]), list[int]()
    while pool:
        if len(pool) % 200 == 0:
            checkpoint()
        last_word, last_items = (words[order[-1]], items[order[-1]]) if order else (-1, set())
        commonest = int(left.argmax())
        urgent = 2 * left[commonest] > len(pool) and commonest != last_word  # it needs every other place from here
        allowed = (t for t in pool if (words[t] == commonest if urgent else words[t] != last_word))
        first = trial = next(allowed, pool[0])
        if not items[first].isdisjoint(last_items):
            trial = next((t for t in allowed if items[t].isdisjoint(last_items)), first)
        pool.remove(trial)
        order.append(trial)
        left[words[trial]] -= 1
    return np.array(order)


def word_places(pairs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The word's place in each trial, from 0. The whole list, and each word, use the places as evenly as can be."""
    places, widths = np.zeros(len(pairs), np.int64), (pairs >= 0).sum(axis=1)
    for width in np.unique(widths).tolist():
        rows = random.permutation(np.flatnonzero(widths == width))
        if width == 2:
            places[rows] = _alternating(pairs[rows, :2].tolist())
        else:
            places[rows[np.argsort(pairs[rows, 0], kind="stable")]] = np.arange(len(rows)) % width
    return places


def _alternating(pairs: list[list[int]]) -> np.ndarray:
    """Places for trials of two items, such that every pair, word and foil has each order equally often, within one.

    Two trials of one pair take one order each. The rest are the edges of a graph of words and foils: a walk leaves
    each node as often as it enters it, and the item that it leaves is played first.
    """
    places, single = np.zeros(len(pairs), np.int64), dict[tuple[int, int], int]()
    for trial, (word, foil) in enumerate(pairs):
        if single.pop((word, foil), None) is None:
            single[word, foil] = trial
        else:
            places[trial] = 1
    edges = defaultdict[tuple[int, int], dict[int, None]](dict)  # by role and item
    for (word, foil), trial in single.items():
        edges[0, word][trial] = edges[1, foil][trial] = None
    lead = 0  # of the first place over the second, so far
    for only_odd in (True, False):  # a walk from a node of odd degree ends at another, and then only circuits are left
        for start in edges:
            if only_odd and len(edges[start]) % 2 == 0:
                continue
            node, walk = start, []
            while edges[node]:
                trial, role = edges[node].popitem()[0], node[0]
                places[trial], node = role, (1 - role, pairs[trial][1 - role])
                del edges[node][trial]
                walk.append(trial)
            own = len(walk) - 2 * int(places[walk].sum())
            if own * lead > 0:
                places[walk], own = 1 - places[walk], -own
            lead += own
    return places
