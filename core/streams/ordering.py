"""Puts word tokens in order."""

import numpy as np

from core.errors import InputError
from core.jit import kernel, uniform
from core.work import checkpoint


def constrained(
    counts: np.ndarray, clash: np.ndarray, fixed: list[tuple[int, int]], random: np.random.Generator
) -> np.ndarray:
    """Exactly `counts` tokens, in which b never follows a if clash[a, b], except once for each `fixed` pair (a, b).

    Each token is first given a successor at random; clashes are traded away; and the pairs are then chained into one
    random Euler circuit. Unlike drawing word by word, this leaves no pile of frequent words at the end.
    An extra word stands for the stream's two ends.
    """
    ends = len(counts)
    clash = np.pad(clash, (0, 1))
    clash[ends, ends] = True
    before, after = np.array(fixed, np.int64).reshape(-1, 2).T
    words = np.arange(ends + 1)
    spare = [np.repeat(words, np.append(counts, 1) - np.bincount(side, minlength=ends + 1)) for side in (before, after)]
    sources, targets = np.concatenate((before, spare[0])), np.concatenate((after, random.permutation(spare[1])))
    firsts = np.concatenate(([0], np.cumsum(counts)))
    if _trade(sources, targets, clash, len(fixed), random.integers(2**63, dtype=np.uint64)):
        for _ in range(500):
            checkpoint()
            shuffled = random.permutation(len(sources))
            exits = shuffled[np.argsort(sources[shuffled].astype(np.int16), kind="stable")]
            circuit = np.empty(len(sources), np.int64)
            missed = _chain(targets, exits, firsts.copy(), np.append(firsts[1:], len(sources)), circuit, shuffled)
            if not missed:
                return targets[circuit[:-1]]
            # Some words only lead to one another. Trading a successor with the main circuit joins them to it.
            apart = np.ones(len(sources), np.bool_)
            apart[circuit[missed:]] = False
            a, b = random.choice(np.flatnonzero(apart)), random.choice(circuit[missed:])
            if min(a, b) >= len(fixed) and not (clash[sources[a], targets[b]] or clash[sources[b], targets[a]]):
                targets[[a, b]] = targets[[b, a]]
    raise InputError(
        "no order of these words keeps the rule; add words, even out their counts, or choose another order"
    )


@kernel
def _trade(sources: np.ndarray, targets: np.ndarray, clash: np.ndarray, first: int, key: np.uint64) -> bool:
    """Swaps successors, from pair `first` on, until none clashes. A swap may pass a clash on to another pair."""
    free = len(sources) - first
    draws = 0
    for start in range(first, len(sources)):
        a = start
        while clash[sources[a], targets[a]]:
            draws += 1
            if draws > 200_000 + 100 * free:
                return False
            b = first + int(uniform(key, draws) * free)
            if not clash[sources[a], targets[b]]:
                targets[a], targets[b] = targets[b], targets[a]
                a = b
    return True


@kernel
def _chain(
    targets: np.ndarray, exits: np.ndarray, nexts: np.ndarray, stops: np.ndarray, circuit: np.ndarray, path: np.ndarray
) -> int:
    """Hierholzer's algorithm from the last word. Fills `circuit` from its end; returns how many pairs it missed."""
    missed, depth = len(circuit), 1
    path[0] = exits[-1]
    nexts[-1] += 1
    while depth:
        word = targets[path[depth - 1]]
        if nexts[word] < stops[word]:
            path[depth] = exits[nexts[word]]
            nexts[word] += 1
            depth += 1
        else:
            depth -= 1
            missed -= 1
            circuit[missed] = path[depth]
    return missed


def by_quota(quotas: np.ndarray, tokens: int, sentence: int, key: np.uint64) -> np.ndarray:
    """Frank et al.'s order: each word in proportion to what is left of its quota, spread over its sentence."""
    bag = np.repeat(np.arange(len(quotas)), quotas)
    order = np.empty(min(tokens, len(bag)), np.int64)
    _draw_by_quota(bag, quotas.copy(), np.zeros_like(quotas), sentence, -(-sentence // len(quotas)), key, order)
    return order


@kernel
def _draw_by_quota(
    bag: np.ndarray, left: np.ndarray, used: np.ndarray, sentence: int, most: int, key: np.uint64, order: np.ndarray
) -> None:
    size, draws = len(bag), 0
    for start in range(0, len(order), sentence):
        stop = min(start + sentence, len(order))
        previous, spent = -1, 0  # spent: tokens in the bag whose word has had its share of this sentence
        for at in range(start, stop):
            barred = spent + (left[previous] if previous >= 0 and used[previous] < most else 0)
            while True:
                draws += 1
                pick = int(uniform(key, draws) * size)
                word = bag[pick]
                if barred == size or (word != previous and used[word] < most):
                    break
            size -= 1
            bag[pick] = bag[size]
            order[at] = previous = word
            left[word] -= 1
            used[word] += 1
            spent += left[word] if used[word] == most else -int(used[word] > most)
        for at in range(start, stop):
            used[order[at]] = 0
