from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.streams.audit import audit
from core.streams.design import Design
from core.streams.language import Language
from core.streams.testing import TestSettings
from tests.helpers import keys, material_of

FOUR = ("a b c", "d e f", "g h i", "j k l")


def made(seed=0, share=1.0, test=None, **settings):
    return Design(Language(**settings), TestSettings(**test or {}), seed, "", share).material(0)


def words(stream):
    return [stream.text(a, b) for a, b in pairwise([*stream.word_starts.tolist(), len(stream)])]


def pairs(material):
    names = material.spell(material.items.tuples())
    return [(names[word], names[foil]) for word, foil in material.test.pairs]


def test_the_only_order_without_repeats_is_found_and_an_impossible_one_refused():
    assert words(made(words=("A", "B"), counts=(3, 2)).stream) == list("ABABA")
    with pytest.raises(InputError, match="'A' has 4 of 6 tokens"):
        made(words=("A", "B"), counts=(4, 2))


def test_unequal_counts_hold_over_a_thousand_seeds():
    language = Language(words=tuple("abcd"), counts=(45, 45, 90, 90), sentence_length=0)
    streams = np.array([language.make(key).stream.units for key in keys(1000)])
    assert all(np.bincount(units).tolist() == [45, 45, 90, 90] for units in streams)
    assert (np.diff(streams) != 0).all()
    assert len({units.tobytes() for units in streams}) == 1000
    frequent = (streams >= 2).reshape(1000, 9, 30).mean(axis=(0, 2))
    assert frequent == pytest.approx([2 / 3] * 9, abs=0.015)  # no pile-up at either end


@given(st.lists(st.integers(1, 12), min_size=1, max_size=30), st.integers(0, 5), st.integers(0, 99))
def test_any_possible_counts_are_ordered_without_repeats(counts, sentence, seed):
    settings = {"types": len(counts), "counts": tuple(counts), "sentence_length": sentence}
    if 2 * max(counts) > sum(counts) + 1:
        with pytest.raises(InputError, match="would have to repeat"):
            made(seed, **settings)
        return
    material = made(seed, **settings)
    heard = words(material.stream)
    assert [heard.count(word) for word in material.spell(material.lexicon.words)] == counts
    assert all(a != b for a, b in pairwise(heard))
    assert material.stream.sentence_starts.tolist() == material.stream.word_starts[:: sentence or len(heard)].tolist()


def test_zipfian_counts_and_plays():
    stream = made(words=FOUR, frequencies="zipf", tokens=100, plays=2, sentence_length=0).stream
    assert [Counter(words(stream))[word] for word in FOUR] == [96, 48, 32, 24]
    assert stream.text(0, 300) == stream.text(300, 600) and stream.sentence_starts.tolist() == [0, 300]


def test_frames_whose_neighbours_share_nothing():
    material = made(words=("p x|y|z k", "b x|y|z g", "t x|y|z d"), tokens=900, order="no_shared")
    heard = words(material.stream)
    assert set(Counter(heard).values()) == {100} and len(set(heard)) == 9
    assert not any(set(a.split()) & set(b.split()) for a, b in pairwise(heard))
    assert "never heard" not in audit(material)[0]["flag"].tolist()
    with pytest.raises(InputError, match="no order"):
        made(words=("a b", "b c", "c a"), order="no_shared")


@given(st.integers(4, 12), st.integers(0, 99))
def test_generated_words_share_a_pool_but_differ(pool, seed):
    material = made(seed, types=8, lengths=(3,), syllables=pool)
    assert len(set(material.lexicon.words)) == 8 and len(material.stream.labels) == pool


def test_balanced_part_words_get_their_own_test():
    material = made(words=FOUR, counts=(45, 45, 90, 90), order="balanced", sentence_length=0, test={"pairing": "all"})
    assert sorted(pairs(material)) == [(word, foil) for word in FOUR[:2] for foil in ("i j k", "l g h")]
    assert audit(material)[0]["frequency"].tolist() == [45] * 4


@pytest.mark.parametrize(
    ("foils", "second"), [("part-word", "c d e"), ("late part-word", "b c d"), ("non-word", "d h l")]
)
def test_kinds_of_foil(foils, second):
    assert pairs(made(words=FOUR, test={"foils": foils, "pairing": "matched"}))[1] == ("d e f", second)


def test_franks_languages():
    material = made(order="frank")
    heard = words(material.stream)
    assert set(Counter(heard).values()) == {100} and len(material.stream) == 1800
    assert np.mean([len(set(heard[at : at + 4])) == 4 for at in range(0, 600, 4)]) > 0.95
    asked = pairs(material)
    assert (
        len(asked) == 30 and all(len(w) == len(f) for w, f in asked) and all(a[0] != b[0] for a, b in pairwise(asked))
    )
    short = [made(share=0.04, order="frank", tokens=n).stream for n in (48, 100, 300, 600, 900, 1200)]
    assert [len(stream.sentence_starts) for stream in short] == [1, 1, 3, 6, 9, 12]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tokens": 10_000_000}, "limit of 10,000,000 units"),
        ({"words": ("a b", "a b")}, "'a b' is there twice"),
        ({"words": ("a|b|c|d " * 20,)}, "limit is 5,000 words"),
        ({"words": FOUR, "counts": (1, 2)}, "2 for 4 words"),
        ({"types": 9, "lengths": (2,), "syllables": 2}, "too few"),
        ({"order": "balanced"}, "rare words and two frequent"),
        ({"test": {"pairs": "a b, b c"}}, "need typed words"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        made(**settings)


def test_the_audit_by_hand():
    table, remarks = audit(material_of("a b c\na b a b\nc", "ab, bc\nab, ca\nab, a zz"))
    assert table["frequency"].tolist() == [3, 1, 0, 0]
    assert table["after_pause"].tolist() == [2, 0, 0, 0]
    assert table["forward_tp"] == pytest.approx([1, 1 / 3, 0, 0])
    assert table["backward_tp"] == pytest.approx([1, 1 / 2, 0, 0])
    assert table["flag"].tolist() == ["", "", "only across pauses", "unknown: zz"]
    assert "not equally frequent: on average 3.0 against 0.3" in remarks[0].text
