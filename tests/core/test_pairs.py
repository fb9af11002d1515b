"""Listed and designed tests: their layouts, and trials of more than two items."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.streams.audit import audit
from core.streams.corpus import Corpus
from core.streams.language import Language
from core.streams.testing import TestSettings
from tests.helpers import KEY

HEARD = Corpus(text="lo mu ke fi da su ne go ra fi da su lo mu ke ne go ra lo mu ke fi da su ne go ra")
TWO_FOILS = "word,partword,nonword\nlomuke,kefida,lodara\nfidasu,sunego,figoke"


def made(source=HEARD, **test):
    return TestSettings(**test).added_to(source.make(KEY), KEY)


def trials(test):
    return [
        (test.names[word].replace(" ", ""), test.foil_name(trial).replace(" ", ""))
        for trial, word in enumerate(test.pairs[:, 0])
    ]


def test_each_column_of_foils_makes_its_own_pair():
    test = made(pairs=TWO_FOILS).test
    assert trials(test) == [("lomuke", "kefida"), ("lomuke", "lodara"), ("fidasu", "sunego"), ("fidasu", "figoke")]
    assert test.kinds == ("partword", "nonword") * 2
    assert "set alternatives to 3" in test.notes[0].text


@pytest.mark.parametrize("pairs", [TWO_FOILS, TWO_FOILS.split("\n", 1)[1], TWO_FOILS.replace("partword", "Foil 1")])
def test_alternatives_make_the_columns_one_trial(pairs):
    test = made(pairs=pairs, alternatives=3).test
    assert trials(test) == [("lomuke", "kefida+lodara"), ("fidasu", "sunego+figoke")]


def test_joined_foils_are_one_trial_and_the_audit_averages_them():
    material = made(pairs="lo mu ke, ke fi da + lo da ra + sunego\nfidasu, sunego")
    assert material.test.pairs.tolist() == [[0, 1, 2, 3], [4, 3, -1, -1]]
    assert material.test.foil_name(0) == "ke fi da + lo da ra + su ne go"
    # The foils are heard 2, 0 and 2 times in the first trial, and 2 times in the second.
    assert "on average 3.0 against 1.7" in " ".join(map(str, audit(material)[1]))


def test_a_plus_that_is_a_unit_joins_nothing():
    assert made(Corpus(text="a + b c"), pairs="a + b, + b c").test.names == ("a + b", "+ b c")


PLAYED = "lomuke,kefida,{0}\nsunego,fidasu,{1}\nnegora,rafida,{0}\nkenego,lomuke,{1}"


@pytest.mark.parametrize(
    "pairs",
    [
        PLAYED.format(1, 2),
        PLAYED.format("left", "right"),
        PLAYED.format(1, 2).replace(",", " "),
        PLAYED.format("foil,1", "foil,2"),
        "A,B,answer\n" + PLAYED.format("A", "B"),
        "1,lomuke,kefida\n2,sunego,fidasu\n1,negora,rafida\n2,kenego,lomuke",
        "sound1,sound2,corrAns\n" + PLAYED.format(1, 2),
        "First,Second,Correct\n" + PLAYED.format("first", "second"),
        "lomuke,kefida,lomuke\nsunego,fidasu,fidasu\nnegora,rafida,negora\nkenego,lomuke,lomuke",
    ],
)
def test_a_column_says_which_item_is_the_word(pairs):
    test = made(pairs=pairs).test
    assert [word for word, _ in trials(test)] == ["lomuke", "fidasu", "negora", "lomuke"]
    assert set(test.kinds) == {"foil"} and "Which item is the word" in test.notes[0].text


def test_numbers_are_kinds_where_positions_would_make_a_word_a_foil():
    assert made(pairs="lomuke,kefida,1\nlomuke,lodara,2").test.kinds == ("1", "2")


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("lomuke,kefida,1\nsunego,fidasu,2", r"column 3 \(1 and 2\) may say which item is the word"),
        (PLAYED.format("f", "j"), r"column 3 \(f and j\) may say"),
        (PLAYED.format(0, 1), r"column 3 \(0 and 1\) may say"),
        ("first,second\nlomuke,kefida", "row 1: no column says which item is the word"),
        ("first,second,answer\nlomuke,kefida,0", "row 2: answer must give the word"),
        ("lomuke,kefida + kefida", "row 1: one foil is offered twice"),
        ("lomuke + fidasu,kefida", "row 1: a trial has one word"),
        ("lomuke.wav,kefiba.wav", "at 'ba'"),
    ],
)
def test_unclear_lists_are_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        made(pairs=pairs)


WORDS = [("lo", "mu", "ke"), ("fi", "da", "su"), ("ne", "go", "ra")]
FOILS = [("ke", "fi", "da"), ("su", "ne", "go"), ("lo", "da", "ra")]


@given(
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(FOILS), st.booleans()), min_size=1, max_size=6),
    st.sampled_from(["", " ", "-", "_", "."]),
    st.sampled_from(["{}", "{}.wav", "sounds/{}.MP3", '"{}"']),
    st.sampled_from([",", ", ", ";", "\t"]),
    st.sampled_from(["plain", "reversed", "played"]),
    st.booleans(),
    st.booleans(),
)
def test_a_list_with_any_habits_gives_the_same_trials_or_a_refusal(rows, joiner, wrap, between, order, head, count):
    lines = [{"plain": ["Word", "foil"], "reversed": ["foil", "word"], "played": ["item1", "item2", "answer"]}[order]]
    for word, foil, second in rows:
        items = [wrap.format(joiner.join(item)) for item in (word, foil)]
        if order == "reversed" or (order == "played" and second):
            items.reverse()
        lines.append(items + [str(1 + second)] * (order == "played"))
    if count:
        lines = [[str(number or "trial"), *line] for number, line in enumerate(lines)]
    head = head or order == "reversed"
    try:
        test = made(pairs="\n".join(map(between.join, lines[not head :]))).test
    except InputError as error:
        assert order == "played" and not head and "Add a header" in str(error)
    else:
        assert trials(test) == [("".join(word), "".join(foil)) for word, foil, _ in rows]


@pytest.mark.parametrize(("pairing", "count"), [("random", 30), ("all", 5 * 10), ("matched", 5)])
def test_designed_trials_offer_different_foils_of_the_words_length(pairing, count):
    test = made(Language(types=5, lengths=(3,)), alternatives=4, pairing=pairing).test
    assert test.pairs.shape == (count, 4) and all(len(set(trial)) == 4 for trial in test.pairs.tolist())
    assert {test.names[item].split()[0] for item in test.pairs[:, 1:].ravel()} == {"foil"}


def test_too_few_foils_are_refused():
    with pytest.raises(InputError, match="words of 2 syllables have only 2 foils"):
        made(Language(), alternatives=4)


def test_untested_words_are_named():
    assert made(Language()).test.notes == ()
    [note] = made(Language(types=4, lengths=(1, 3))).test.notes
    assert note.text == "Not tested, because a word of one syllable has no foil: word 1, word 3."
    none = made(Language(words=("pabiku", "tibudo")))
    assert none.test is None and none.notes[0].text.endswith("pabiku, tibudo.")
