"""A probabilistic grammar as arrays: sampling sentences from it, and recognising them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.jit import bits, kernel, uniform
from core.streams.stream import Stream
from core.work import checkpoint

MAX_SENTENCE = 1000  # words; a longer sentence is drawn again
END = -1


class GrammarArrays(NamedTuple):
    firsts: np.ndarray  # each symbol's first rule
    totals: np.ndarray  # by rule: its probability plus that of its symbol's earlier rules
    guides: np.ndarray  # for each of a symbol's n equal slices of [0, 1), the first rule that reaches into it
    words: np.ndarray  # by rule: the one word that it gives, or a negative number
    bodies: np.ndarray  # by rule: where its symbols start
    symbols: np.ndarray  # all bodies, each closed by END; first a body of just the start symbol


@dataclass(frozen=True, eq=False)
class Grammar:
    """Symbols from 0 are words; the others are ~k for nonterminal k, of which 0 is the start."""

    labels: tuple[str, ...]
    rules: tuple[tuple[tuple[int, ...], ...], ...]  # each nonterminal's alternatives
    weights: tuple[tuple[float, ...], ...]  # their probabilities
    mean_length: float

    @cached_property
    def _tables(self) -> "GrammarArrays":
        """Every word gets a symbol with one rule, so that the kernel treats all symbols alike."""
        n, words = len(self.rules), range(len(self.labels))
        bodies = [body for alternatives in self.rules for body in alternatives] + [(word,) for word in words]
        totals = [np.append(np.cumsum(weights)[:-1], 1) for weights in self.weights] + [np.ones(1)] * len(words)
        firsts = np.cumsum([0, *map(len, totals)])
        guides = [
            first + np.searchsorted(some, np.arange(len(some)) / len(some), "right")
            for first, some in zip(firsts, totals)
        ]
        symbols = [0, END, *(s for body in bodies for s in (*(~part if part < 0 else n + part for part in body), END))]
        return GrammarArrays(
            firsts,
            np.concatenate(totals),
            np.concatenate(guides),
            np.array([body[0] if len(body) == 1 else -1 for body in bodies]),
            np.cumsum([2, *(len(body) + 1 for body in bodies)]),
            np.array(symbols),
        )

    def sample(self, key: np.uint64, count: int, first: int = 0) -> Stream:
        """Sentences `first` onwards of the endless sequence that belongs to `key`."""
        stack = np.empty(4 * MAX_SENTENCE, np.int32)
        parts, lengths, done = [], np.empty(count, np.int64), 0
        while done < count:
            checkpoint()
            units = np.empty(min(int((count - done) * self.mean_length * 1.05), 1 << 20) + 2 * MAX_SENTENCE, np.int32)
            made = _sample(self._tables, key, first + done, stack, units, lengths[done:])
            parts.append(units[: lengths[done : done + made].sum()])
            done += made
        return Stream(np.concatenate(parts), np.cumsum(lengths) - lengths, None, self.labels)

    @cached_property
    def _starting(self) -> list[dict[int | None, list[tuple[int, ...]]]]:
        """Each nonterminal's alternatives by their first word, or under END if they do not start with one."""
        found: list[dict] = [{} for _ in self.rules]
        for starting, alternatives in zip(found, self.rules):
            for body in alternatives:
                starting.setdefault(max(body[0], END) if body else END, []).append(body)
        return found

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
                    starting = self._starting[~body[dot]]
                    viable = starting.get(END, []) + starting.get(words[at] if at < len(words) else None, [])
                    new = [(body[dot], alternative, 0, at) for alternative in viable]
                elif body[dot] in empty:
                    new = [(head, body, dot + 1, origin)]
                for item in new:
                    if item not in items:
                        items[item] = None
                        agenda.append(item)
        return (1, (~0,), 1, 0) in chart[-1]


@kernel
def _sample(
    t: GrammarArrays, key: np.uint64, first: int, stack: np.ndarray, units: np.ndarray, lengths: np.ndarray
) -> int:
    """Fills `units` and `lengths` until either is full; returns the number of sentences."""
    used = 0
    for sentence in range(len(lengths)):
        if used + MAX_SENTENCE >= len(units):
            return sentence
        own, draws = bits(key, first + sentence), 0
        at = depth = length = 0
        while True:
            symbol = t.symbols[at]
            if length > MAX_SENTENCE or depth == len(stack) or (symbol == END and depth == length == 0):
                at = depth = length = 0
            elif symbol != END:
                u = uniform(own, draws)
                rule = t.guides[t.firsts[symbol] + int(u * (t.firsts[symbol + 1] - t.firsts[symbol]))]
                while t.totals[rule] <= u:
                    rule += 1
                at, draws = at + 1, draws + 1
                if t.words[rule] >= 0:
                    units[used + length] = t.words[rule]
                    length += 1
                else:
                    stack[depth], depth, at = at, depth + 1, t.bodies[rule]
            elif depth:
                depth -= 1
                at = stack[depth]
            else:
                break
        lengths[sentence] = length
        used += length
    return len(lengths)
