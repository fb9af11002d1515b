"""The recurrent and the Hebbian network, against plain versions and reference values."""

from itertools import pairwise

import numpy as np
import pytest

from core.errors import InputError
from core.models.hebbian import Hebbian
from core.models.srn import SimpleRecurrent
from tests.helpers import KEY, keys, material_of, results_of, study_of

TEXT = "a b c d e f\nd e f g h a b c\ng\ng h d e f a b c\n" * 8
PAIRS = "a b c, c d e\ng h, h d\nd e f g, a b zz f"


def sentences_heard(material, clear):
    stream = material.stream
    return [stream.units[a:b].tolist() for a, b in pairwise(stream.bounds if clear else (0, len(stream)))]


def plain_srn(sentences, A, B, rate=0.01, momentum=0.9):
    """Trains A and B in place; returns the function that gives an item's error."""
    V = A.shape[1]
    code, change_A, change_B = 2 * np.eye(V + 1, V) - 1, 0, 0

    def forward(unit, context):
        x = np.concatenate([unit, context, [-1]])
        h = np.tanh(x @ A)
        return x, h, np.tanh(np.append(h, -1) @ B)

    for sentence in sentences:
        h = np.zeros(V)
        for unit, following in pairwise(sentence):
            x, h, y = forward(code[unit], h)
            d = (y - code[following]) * (1.1 - y**2)
            B += (change_B := momentum * change_B - rate * np.outer(np.append(h, -1), d))
            A += (change_A := momentum * change_A - rate * np.outer(x, (B @ d)[:V] * (1.1 - h**2)))

    def error_of(item):
        y, h = code[item[0]], np.zeros(V)
        for _ in item[1:]:
            _, h, y = forward(y, h)
        return np.abs(y - code[item[-1]]).max()

    return error_of


def plain_hebbian(sentences, V):
    """Without noise; returns the function that gives an item's score."""
    W = np.zeros((V, V))

    def hear(units, rate):
        x, total = np.zeros(V), 0
        for unit in units:
            F = x / (1 + x)
            x = np.maximum(0, 0.5 * x + np.eye(V)[unit] + 0.7 * W @ F - 0.4 * (F.sum() - F))
            W[:] += rate * np.outer(x / (1 + x), x / (1 + x)) * (1 - np.eye(V))
            total += x.sum()
        return total

    for sentence in sentences:
        hear(sentence, 0.05)
    return lambda item: hear(item, 0)


@pytest.mark.parametrize("clear", [True, False])
def test_the_recurrent_network_is_the_plain_one(clear):
    material, model = material_of(TEXT, PAIRS), SimpleRecurrent(clear_at_pauses=clear)
    net = model.start(material, KEY).learner.net
    error_of = plain_srn(sentences_heard(material, clear), net.A[:, :8].astype(float), net.B[:, :8].astype(float))
    expected = [error_of(item) for item in material.items.tuples()]
    np.testing.assert_allclose(1 / model.learn(material, KEY).scores(), expected, atol=2e-3)


def test_the_recurrent_network_has_the_errors_that_its_authors_saved():
    """Theirs are .35 (SE .04) and 1.83 (.02), on another stream of this language."""
    stream = {"words": ["a b c", "d e f", "g h i", "j k l"], "tokens": 180, "sentence_length": 0}
    test = {"pairs": "a b c, c d e\nd e f, f g h\ng h i, i j k\nj k l, l a b"}
    cell = results_of(study_of(SimpleRecurrent(), stream=stream, test=test, participants=128)).cells[0]
    errors, pairs = 1 / cell.observed.each["item_scores"][:, 0], cell.design.material(0).test.pairs
    assert [errors[:, items].mean() for items in pairs.T] == pytest.approx([0.35, 1.83], abs=0.1)


@pytest.mark.parametrize("clear", [True, False])
def test_the_hebbian_network_is_the_plain_one(clear):
    material = material_of(TEXT, PAIRS)
    score = plain_hebbian(sentences_heard(material, clear), len(material.labels))
    found = Hebbian(noise=0, clear_at_pauses=clear).learn(material, KEY).scores()
    np.testing.assert_allclose(found, [score(item) for item in material.items.tuples()])


def test_the_hebbian_network_has_the_scores_of_its_authors_program():
    words = ["a b c", "d e f", "g h i", "j k l"]
    text = " ".join(words[int(word) - 1] for word in "123413243142" * 15)
    material = material_of(text, "a b c, b c d\na b c, c d e")
    found = dict(zip(material.spell(material.items.tuples()), Hebbian(noise=0).learn(material, KEY).scores()))
    assert found == pytest.approx({"a b c": 3.624280, "b c d": 3.597269, "c d e": 3.468811}, abs=1e-6)


def test_the_hebbian_networks_noise_has_the_size_that_is_set():
    material, model = material_of("a"), Hebbian(noise=0.01, forgetting=1)
    activations = [model.learn(material, key).neurons[0, 0] for key in keys(2000)]
    assert (np.mean(activations), np.std(activations)) == pytest.approx((1, 0.01), abs=6e-4)


@pytest.mark.parametrize("model", [SimpleRecurrent(), Hebbian()], ids=lambda model: model.name)
def test_too_many_different_units_are_refused(model):
    with pytest.raises(InputError, match="at most 2,000 different units"):
        model.learn(material_of(" ".join(f"u{n}" for n in range(2001))), KEY)


@pytest.mark.parametrize("model", [SimpleRecurrent(), Hebbian()], ids=lambda model: model.name)
def test_a_trained_network_is_seen_to_expect_the_units_inside_words(model):
    material = study_of(stream={"lengths": [3], "tokens": 400, "sentence_length": 0}).conditions[0].design.material(0)
    (steps,) = model.trace(material, KEY).landmarks.values()
    expected = np.isin(np.arange(900, 1200), steps - 1).reshape(-1, 3).mean(axis=0)
    assert expected[0] < 0.4 and expected[1:].min() > 0.8
