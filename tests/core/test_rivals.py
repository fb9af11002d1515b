from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np
import pytest

from core.errors import InputError
from core.models import MODELS, parser
from core.models.learner import NO_LOG
from core.streams.material import Material
from tests import oracles
from tests.helpers import KEY, REFERENCE, as_dict, draws, keys, material_of, sentences_of

STREAM = material_of(
    "\n".join((REFERENCE / "rr_stream.txt").read_text().split("\n")[:40]), "babi, bida\ntituka, tukaki"
)


def learned(name, material, key=KEY, **settings):
    model = MODELS[name](**settings)
    return model.learn(material, key)


def words_of(learner):
    stream = learner.material.stream
    cuts = np.flatnonzero(learner.cuts).tolist()
    return tuple(tuple(stream.text(a, b).split()) for a, b in pairwise(cuts))


@pytest.mark.parametrize(
    ("settings", "scores"),
    [
        ({"statistic": "tp"}, [2 / 3 * 1 / 3, 0, 1 / 3]),
        ({"statistic": "mi"}, [log2(8 * 2 / 9) * log2(8 / 6), 0, 0]),
        ({"statistic": "mi", "keep_negative": True}, [log2(8 * 2 / 9) * log2(8 / 6), 0, log2(8 / 9)]),
        ({"statistic": "bayesian_tp", "smoothing": 1}, [3 / 6 * 2 / 5, 1 / 3, 2 / 5]),
    ],
)
def test_transition_statistics_by_hand(settings, scores):
    material = material_of("a b c\na b a c\nb", "abc, ca\nabc, ba")  # "c a" is heard only across a pause
    assert learned("transitions", material, **settings).scores() == pytest.approx(scores)


def test_mi_clustering_by_hand():
    """Pairs: a b twice, b c once, so levels 51 and 1. Cohesion ranks: the mark's pair, then both others, level 1."""
    material = material_of("a b\na b c", "ab, bc\nabc, bc")
    assert learned("mi_clustering", material).scores().tolist() == [0, 0, 0]  # all lie inside "mark a b c"
    assert learned("mi_clustering", material, start_mark=False).scores().tolist() == [0, 0, 1]


def test_mi_clustering_matches_the_plain_transcription():
    expected = oracles.mi_clustering(sentences_of(STREAM.stream))
    assert as_dict(STREAM, learned("mi_clustering", STREAM).memory()) == {
        " ".join(w): s for w, s in expected.items() if s
    }


def test_parser_by_hand():
    """One unit a percept: a gets 1; decays to .95 and gets 1; decays to 1.9 and gets .5; decays while b is read."""
    material = material_of("a a a b")
    assert as_dict(material, learned("parser", material, percept=1).memory()) == pytest.approx({"a": 2.35, "b": 1})


def test_parser_matches_the_plain_transcription_and_averages_its_runs():
    learner = learned("parser", STREAM)
    runs = [oracles.parser(sentences_of(STREAM.stream), draws(key)) for key in learner.keys]
    assert as_dict(STREAM, learner.memory()) == pytest.approx({" ".join(c): weight for c, weight in runs[0].items()})
    assert learner.scores()[0] == pytest.approx(np.mean([run.get(("ba", "bi"), 0) for run in runs]))


def test_parser_refuses_a_lexicon_past_its_limit(monkeypatch):
    monkeypatch.setattr(parser, "MAX_CHUNKS", 30)
    with pytest.raises(InputError, match="raise the decay"):
        learned("parser", STREAM, decay=0)


def test_tracx_by_hand():
    """From zero weights h is 0, so only the output bias learns: y = tanh(0.04 * 1.1) * x."""
    model, material = MODELS["tracx"](passes=1), material_of("a b", "ab, ba")
    learner = model.start(material, KEY).learner
    learner.net.A[:] = learner.net.B[:] = 0
    assert 1 / model.finish(learner).scores() == pytest.approx([1 - np.tanh(0.044), 1 + np.tanh(0.044)], abs=1e-6)


@pytest.mark.parametrize("material", [STREAM, material_of("a b c a b\nc c a b\n" * 30, "ab, bc\nabc, cab")])
def test_tracx_matches_the_plain_transcription(material):
    model, stream = MODELS["tracx"](passes=2), material.stream
    learner, V = model.start(material, KEY).learner, len(stream.labels)
    A, B = learner.net.A[:, :V].astype(float), learner.net.B[:, : 2 * V].astype(float)
    error = oracles.tracx(np.split(stream.units, stream.sentence_starts[1:]), A, B, draws(KEY), 2)
    assert 1 / model.finish(learner).scores() == pytest.approx(list(map(error, material.items.tuples())), abs=2e-3)


def test_blm_by_hand():
    """With no other word: join = alpha / 16, and split = (alpha / 4)^2 / (1 + alpha) / 3."""
    log = next(MODELS["blm"](alpha=2, temperature=1).trace(material_of("a b"), KEY).log())
    assert (log["join"][0], log["split"][0], log["p"][0]) == pytest.approx((1 / 8, 1 / 36, 2 / 11))
    learner = learned("blm", material_of("a\nb", "a, ab"), alpha=2)
    assert learner.scores() == pytest.approx([(1 + 2 / 4) / 4, (2 / 16) / 4])


@pytest.mark.parametrize("temperature", [1, 2.5])
def test_the_gibbs_sampler_agrees_with_exact_enumeration(temperature):
    material, sweeps = material_of("a b a b\na a b"), 40_000
    learner = MODELS["blm"](alpha=3, temperature=temperature, burn_in=sweeps).start(material, KEY).learner
    seen = Counter()
    for sweep in range(sweeps):
        learner.advance(5 * sweep, 5 * sweep + 5, NO_LOG)
        seen[words_of(learner)] += 1
    exact = oracles.blm_posterior(sentences_of(material.stream), 2, 3, temperature)
    assert sum(abs(seen[sum(corpus, ())] / sweeps - p) for corpus, p in exact.items()) / 2 < 0.025


@pytest.mark.parametrize("units", [900, 20_000])
def test_the_blm_keeps_true_counts_when_its_table_fills_up_or_has_to_grow(units):
    material = material_of(" ".join(map(str, np.random.default_rng(1).integers(30, size=units))))
    learner = learned("blm", material, temperature=100, burn_in=100)
    cuts = np.flatnonzero(learner.cuts).tolist()
    assert as_dict(material, learner.memory()) == Counter(map(material.stream.text, cuts, cuts[1:]))


def test_forgetting_by_hand():
    """After "a" alone, of two syllables: p(end) = p(a) = 4/9 and p(b) = 1/9."""
    whole = material_of("a\nb", "a, b")
    learner = learned("blm_forgetting", Material(whole.stream.head(0.5), whole.test), alpha=1)
    assert learner.scores() == pytest.approx([(1 + (4 / 9) ** 2) / 2, 4 / 9 * 1 / 9 / 2])


@pytest.mark.parametrize(
    ("rule", "chance_a_goes", "capacity"), [("types", 1 / 2, 1), ("proportional", 1 / 3 * 1 / 2, 1), ("tokens", 0, 2)]
)
def test_each_forgetting_rule_by_hand(rule, chance_a_goes, capacity):
    """Memory holds a twice and b once when c comes. Under the token rule, b goes a third of the time."""
    material, n = material_of("a\na\nb\nc"), 3000
    memories = [
        as_dict(material, learned("blm_forgetting", material, key, forget=rule, capacity=capacity).memory())
        for key in keys(n)
    ]
    assert np.mean(["a" not in memory for memory in memories]) == pytest.approx(chance_a_goes, abs=0.03)
    assert np.mean(["b" not in memory for memory in memories]) == pytest.approx(
        1 / 3 if rule == "tokens" else 1 - chance_a_goes, abs=0.03
    )


def test_the_online_model_draws_each_segmentation_with_its_exact_probability():
    model = MODELS["blm_forgetting"](capacity=10_000)
    log, counts = next(model.trace(STREAM, KEY).log()), Counter()
    words = iter(words_of(model.learn(STREAM, KEY)))
    for heard, sentence in enumerate(sentences_of(STREAM.stream)[:12]):
        drawn = tuple(next(words) for _ in range(int(log["words"][heard])))
        exact = oracles.online_segmentations(counts, heard, sentence, 18, 20, 2)
        assert log["probability"][heard] == pytest.approx(exact[drawn])
        counts.update(drawn)
