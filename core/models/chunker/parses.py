"""Trees as a linguist reads them: bracketed, branching, sharing chunks, laid out on a page."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.models.trace import Tree

SHAPES = ("left", "right", "mixed")


class Parse(NamedTuple):
    tree: Tree
    times: int  # that it was cut out,
    whole: int  # and was then exactly the sentence heard


def leaves(tree: Tree) -> tuple[int, ...]:
    return leaves(tree[0]) + leaves(tree[1]) if isinstance(tree, tuple) else (tree,)


def bracketed(tree: Tree, label: Callable[[int], str]) -> str:
    return f"[{bracketed(tree[0], label)} {bracketed(tree[1], label)}]" if isinstance(tree, tuple) else label(tree)


def spine(tree: Tree) -> list[Tree]:
    """From the root down to the last word."""
    return [tree, *spine(tree[1])] if isinstance(tree, tuple) else [tree]


def attached(tree: Tree, word: int, behaviour: int) -> Tree:
    if isinstance(tree, tuple) and len(spine(tree)) > behaviour:
        return tree[0], attached(tree[1], word, behaviour)
    return tree, word


def chunks(tree: Tree) -> list[tuple[Tree, Tree]]:
    """Every subtree of two words or more, the whole first."""
    return [tree, *chunks(tree[0]), *chunks(tree[1])] if isinstance(tree, tuple) else []


def shape(tree: Tree) -> str:
    """Left-branching if every right child is a word, right-branching if every left child is."""
    left, right = (not any(isinstance(chunk[side], tuple) for chunk in chunks(tree)) for side in (1, 0))
    return "" if left and right else "left" if left else "right" if right else "mixed"


@lru_cache(4096)
def _traits(tree: Tree) -> tuple[int, str, frozenset]:
    return len(leaves(tree)), shape(tree), frozenset(chunks(tree))


def parse_totals(parses: list[Parse], longest: int) -> dict[str, np.ndarray]:
    """By length, a learner's parses of true sentences: of each shape; holding a chunk of a shorter one; and all."""
    counts = [[0] * (len(SHAPES) + 2) for _ in range(longest + 1)]
    shorter: set = set()
    pending: set = set()
    current = 0
    for length, branching, parts in sorted((_traits(p.tree) for p in parses if p.whole), key=lambda traits: traits[0]):
        if length > current:
            shorter, current = shorter | pending, length
        pending |= parts
        if branching:
            counts[length][SHAPES.index(branching)] += 1
        counts[length][-2] += not shorter.isdisjoint(parts)
        counts[length][-1] += 1
    return {"parses": np.array(counts)}


def layout(tree: Tree, across: Callable[[int], float]) -> dict[Tree, tuple[float, float]]:
    """Each node's place and height. Leaves must be distinct; they lie at height 0, where `across` puts them."""
    if not isinstance(tree, tuple):
        return {tree: (across(tree), 0)}
    places = layout(tree[0], across) | layout(tree[1], across)
    ends = leaves(tree)
    return places | {tree: ((across(ends[0]) + across(ends[-1])) / 2, len(ends) - 1)}


def numbered(tree: Tree, first: int = 0) -> Tree:
    """The same shape, with its leaves counting up from `first`."""
    if not isinstance(tree, tuple):
        return first
    return numbered(tree[0], first), numbered(tree[1], first + len(leaves(tree[0])))
