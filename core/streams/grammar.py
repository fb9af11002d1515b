"""A probabilistic grammar as arrays: sampling sentences from it, and recognising them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.jit import bits, kernel, uniform
from core.streams.stream import Stream
from core.work import checkpoint

MAX_SENTENCE = 1000  # words; a longer sentence is drawn again


@dataclass(frozen=True, eq=False)
class Grammar:
    """Symbols from 0 are words; the others are ~k for nonterminal k, of which 0 is the start."""

    labels: tuple[str, ...]
    rules: tuple[tuple[tuple[int, ...], ...], ...]  # each nonterminal's alternatives
    weights: tuple[tuple[float, ...], ...]  # their probabilities
    mean_length: float

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        bodies = [body for alternatives in self.rules for body in alternatives]
        return (
            np.cumsum([0, *map(len, self.rules)]),
            np.concatenate([np.cumsum(weights) for weights in self.weights]),
            np.cumsum([0, *map(len, bodies)]),
            np.array([symbol for body in bodies for symbol in reversed(body)], np.int32),
        )

    def sample(self, key: np.uint64, count: int, first: int = 0) -> Stream:
        """Sentences `first` onwards of the endless sequence that belongs to `key`."""
        stack = np.empty(4 * MAX_SENTENCE, np.int32)
        parts, lengths, done = [], np.empty(count, np.int64), 0
        while done < count:
            checkpoint()
            units = np.empty(min(int((count - done) * self.mean_length * 1.05), 1 << 20) + 2 * MAX_SENTENCE, np.int32)
            made = _sample(*self._arrays, key, first + done, stack, units, lengths[done:])  # type: ignore[call-arg]
            parts.append(units[: lengths[done : done + made].sum()])
            done += made
        return Stream(np.concatenate(parts), np.cumsum(lengths) - lengths, None, self.labels)

    def accepts(self, words: Sequence[int]) -> bool:
        """Earley's recogniser. An item is (nonterminal, its body, how much of that is matched, where it began)."""
        chart: list[dict[tuple[int, tuple[int, ...], int, int], None]] = [{} for _ in range(len(words) + 1)]
        chart[0][1, (~0,), 0, 0] = None
        for at, items in enumerate(chart):
            agenda, empty, expected = list(items), set(), set()
            for head, body, dot, origin in agenda:
                new = []
                if dot == len(body):
                    if origin == at:
                        empty.add(head)
                    new = [(h, b, d + 1, o) for h, b, d, o in chart[origin] if b[d : d + 1] == (head,) and head < 0]
                elif body[dot] >= 0:
                    if at < len(words) and body[dot] == words[at]:
                        chart[at + 1][head, body, dot + 1, origin] = None
                elif body[dot] not in expected:
                    expected.add(body[dot])
                    new = [(body[dot], alternative, 0, at) for alternative in self.rules[~body[dot]]]
                elif body[dot] in empty:
                    new = [(head, body, dot + 1, origin)]
                for item in new:
                    if item not in items:
                        items[item] = None
                        agenda.append(item)
        return (1, (~0,), 1, 0) in chart[-1]


@kernel
def _sample(
    rule_starts: np.ndarray,
    cumulative: np.ndarray,
    body_starts: np.ndarray,
    bodies: np.ndarray,
    key: np.uint64,
    first: int,
    stack: np.ndarray,
    units: np.ndarray,
    lengths: np.ndarray,
) -> int:
    """Fills `units` and `lengths` until either is full; returns the number of sentences."""
    used = 0
    for sentence in range(len(lengths)):
        if used + MAX_SENTENCE >= len(units):
            return sentence
        own, draws, length = bits(key, first + sentence), 0, 0
        while not 0 < length <= MAX_SENTENCE:
            stack[0], depth, length = ~0, 1, 0
            while depth and length <= MAX_SENTENCE:
                depth -= 1
                symbol = stack[depth]
                if symbol >= 0:
                    units[used + length] = symbol
                    length += 1
                    continue
                rule, choices = rule_starts[~symbol], rule_starts[~symbol + 1] - rule_starts[~symbol]
                if choices > 1:
                    draws += 1
                    u = uniform(own, draws)
                    while choices > 1:  # a binary search without branches
                        half = choices >> 1
                        rule += half * (cumulative[rule + half - 1] <= u)
                        choices -= half
                if depth + body_starts[rule + 1] - body_starts[rule] > len(stack):
                    length = MAX_SENTENCE + 1
                    break
                for at in range(body_starts[rule], body_starts[rule + 1]):
                    stack[depth] = bodies[at]
                    depth += 1
        lengths[sentence] = length
        used += length
    return len(lengths)
