"""Trees as a linguist reads them: bracketed, branching, sharing chunks, laid out on a page."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

Tree: TypeAlias = "int | tuple[Tree, Tree]"
SHAPES = ("left", "right", "mixed")


class Parse(NamedTuple):
    """A tree that a learner cut out of a stream."""

    tree: Tree
    times: int  # that it was cut out,
    whole: int  # and was then exactly the sentence heard


def leaves(tree: Tree) -> tuple[int, ...]:
    return leaves(tree[0]) + leaves(tree[1]) if isinstance(tree, tuple) else (tree,)


def bracketed(tree: Tree, label: Callable[[int], str]) -> str:
    return f"[{bracketed(tree[0], label)} {bracketed(tree[1], label)}]" if isinstance(tree, tuple) else label(tree)


def category_label(word: str) -> str:
    """What a category of several words is called, after the word that gave it its name."""
    return f"{{{word}}}"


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


def layout(tree: Tree, across: Callable[[int], float]) -> dict[Tree, tuple[float, float]]:
    """Each node's place and height. Leaves must be distinct; they lie at height 0, where `across` puts them."""
    if not isinstance(tree, tuple):
        return {tree: (across(tree), 0)}
    places = layout(tree[0], across) | layout(tree[1], across)
    ends = leaves(tree)
    return places | {tree: ((across(ends[0]) + across(ends[-1])) / 2, len(ends) - 1)}


def spans(tree: Tree) -> list[tuple[int, int]]:
    """The start and stop of each chunk, counted from the tree's first word."""
    return [(ends[0], ends[-1] + 1) for ends in map(leaves, chunks(numbered(tree)))]


def parenthesised(words: Sequence[str], phrases: Iterable[tuple[int, int]]) -> str:
    """As in ((the spoon) (fell down)). The whole sentence is always a phrase, and a single word never."""
    texts = list(words)
    for start, stop in {*phrases, (0, len(words))}:
        if stop - start > 1:
            texts[start], texts[stop - 1] = f"({texts[start]}", f"{texts[stop - 1]})"
    return " ".join(texts)


def barred(words: Sequence[str], phrases: Iterable[tuple[int, int]]) -> str:
    """Flat chunks, as in look at | the ball."""
    return " | ".join(" ".join(words[start:stop]) for start, stop in sorted(phrases))


def branches(
    middles: Sequence[float], phrases: Iterable[tuple[int, int]], rooted: bool = True
) -> list[tuple[float, float, float, float]]:
    """The lines of a tree with any number of branches at a node, as x and height of a child and then of its parent.

    The words lie at height 0, at their `middles`. A node is as high as its phrase is long, so that no lines cross.
    """
    tops = {at: (x, 0.0) for at, x in enumerate(middles)}  # the nodes without a parent yet, by their first word
    lines = []
    for start, stop in sorted({*phrases, *[(0, len(middles))] * rooted}, key=lambda span: span[1] - span[0]):
        if stop - start > 1:
            node = ((middles[start] + middles[stop - 1]) / 2, stop - start - 1.0)
            lines += [(*tops.pop(at), *node) for at in range(start, stop) if at in tops]
            tops[start] = node
    return lines


def numbered(tree: Tree, first: int = 0) -> Tree:
    """The same shape, with its leaves counting up from `first`."""
    if not isinstance(tree, tuple):
        return first
    return numbered(tree[0], first), numbered(tree[1], first + len(leaves(tree[0])))
