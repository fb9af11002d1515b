"""Putting a bag of chunks in order, as the Chunk-Based Learner does to produce an utterance."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from core.streams.stream import Segment
from core.work import checkpoint


class Produced(NamedTuple):
    """One attempt to produce an utterance."""

    utterance: int  # from 0
    bag: list[Segment]  # in the right order
    chance: float  # that the learner's order gives exactly the utterance,
    shuffled: float  # and that a random order does


def chance_of_order(bag: Sequence[Segment], pull: Callable[[Segment, Segment], float]) -> float:
    """The exact chance of the bag's own string of words, if the chunk taken next is always one with the highest pull.

    `pull` gets the chunk before, which is empty at the start, and a candidate. Ties are drawn among tokens.
    """
    words, tokens = sum(bag, ()), Counter(bag)
    chunks = list(tokens)
    states: dict[tuple[Segment, int, tuple[int, ...]], float] = {((), 0, tuple(tokens.values())): 1.0}
    for _ in bag:
        later: dict[tuple[Segment, int, tuple[int, ...]], float] = {}
        for (before, said, left), chance in states.items():
            if len(states) > 50:
                checkpoint()
            pulls = [pull(before, chunk) if count else -1.0 for chunk, count in zip(chunks, left)]
            top = max(pulls)
            tied = [at for at, value in enumerate(pulls) if value == top]
            among = sum(left[at] for at in tied)
            for at in tied:
                if words[said : said + len(chunk := chunks[at])] == chunk:
                    state = (chunk, said + len(chunk), (*left[:at], left[at] - 1, *left[at + 1 :]))
                    later[state] = later.get(state, 0.0) + chance * left[at] / among
        states = later
    return sum(states.values())
