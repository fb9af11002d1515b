from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.streams.notation import parse_grammar
from core.streams.sentences import Clauses
from tests.helpers import KEY, sentences_of


def shares(text, n=20_000):
    return {
        sentence: times / n
        for sentence, times in Counter(map(" ".join, sentences_of(parse_grammar(text).sample(KEY, n)))).items()
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S -> 'a' [0.33] | 'b' [0.33] | 'c' [0.33]", {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}),
        ("S -> 'a' | \"b\"", {"a": 0.5, "b": 0.5}),
        ("S -> 'a' [0,9] | 'b'", {"a": 0.9, "b": 0.1}),
        ("S -> 'a' [3] | 'b' | 'c' [0]", {"a": 0.75, "b": 0.25}),
        ("# a title\r\n\r\n\tS → 'a' X  # a remark\r\n | '#'\r\nX -> 'b' |", {"a b": 0.25, "a": 0.25, "#": 0.5}),
        ("%start T\nS -> 'a'\nT->S \\\n S\nT -> ‘b’", {"a a": 0.5, "b": 0.5}),
    ],
)
def test_weights_and_notation(text, expected):
    assert shares(text) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("S -> S S [0.7] | 'a' [0.3]", 1, "S may never end"),
        ("S -> S S | 'a'", 1, "S may never end"),
        ("S -> S 'a' [1.0]", 1, "S may never end"),
        ("S -> 'a' [0.99] | T\n\nT -> 'b' T", 3, "T may never end"),
        ("S -> A\nA -> A", 2, "A may never end"),
        ("\nS -> NP 'x'", 2, "NP has no rule"),
        ("S -> 'a", 1, "never closed"),
        ("S -> 'a' [-1]", 1, "not a number"),
        ("S -> 'a' [1] 'b'", 1, "is a | missing"),
        ("S -> 'a'\nT 'b'", 2, "symbol and an arrow"),
        ("S -> ", 1, "average 0 words"),
    ],
)
def test_mistakes_are_named_at_their_line(text, line, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_grammar(text)
    assert refusal.value.line == line


def test_the_recursive_language():
    found = shares(Clauses().notation())
    by_length = [sum(share for sentence, share in found.items() if len(sentence.split()) == n) for n in (3, 5, 7)]
    assert len(found) == 28 and by_length == pytest.approx([0.5, 0.25, 0.25], abs=0.012)


def test_sentences_do_not_depend_on_how_they_are_fetched():
    grammar = parse_grammar("S -> S 'and' S [0.4] | 'x' | 'y'")
    assert sentences_of(grammar.sample(KEY, 50))[20:] == sentences_of(grammar.sample(KEY, 30, first=20))


def test_the_recogniser_on_every_short_string():
    grammar = parse_grammar("S -> 'a' E S 'b' E [0.3] | E\nE -> ")
    accepted = [words for n in range(1, 7) for words in product((0, 1), repeat=n) if grammar.accepts(words)]
    assert accepted == [(0, 1), (0, 0, 1, 1), (0, 0, 0, 1, 1, 1)]


bodies = st.lists(
    st.lists(st.sampled_from(["S", "T", "'a'", "'b'", "'a'"]), max_size=3).map(" ".join), min_size=1, max_size=3
)


@given(bodies, bodies)
def test_any_grammar_is_refused_or_accepts_its_own_sentences(first, second):
    try:
        grammar = parse_grammar(f"S -> {' | '.join(first)}\nT -> {' | '.join(second)}")
    except InputError as error:
        assert error.line
        return
    stream = grammar.sample(KEY, 10)
    assert all(
        grammar.accepts(words.tolist())
        for words in np.split(stream.units, stream.sentence_starts[1:])
        if len(words) < 25
    )
