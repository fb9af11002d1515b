"""What every model must do."""

from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.models import FAMILIES
from core.outputs.table import size, stacked
from core.running.participant import Participant
from core.settings import specs
from tests.helpers import as_dict, bundled, keys, material_of, results_of, simulate, study_of

QUICK = {"chunker": {"trials": 300}, "blm": {"burn_in": 5, "samples": 3, "spacing": 2}, "rr": {"A": 0.2}}
QUICK["dpseg"] = {"sweeps": 4}
MODELS = [
    family.parse(QUICK.get(family.model_fields["name"].default, {}) | variant | {"label": label})
    for family in FAMILIES
    for label, variant in (family.variants or {"": {}}).items()
]
# A designed language is too easy for some of the models made for corpora, and too hard for others.
CORPUS = {"stream": bundled("corpus-demo").stream, "test": {"pairs": "y e s, l o o k\ni t, i s"}}
WHOLE = {"exposure": 1}
MATERIAL = study_of(stream={"tokens": 120}).conditions[0].design.material(0)

every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.id)
every_family = pytest.mark.parametrize("model", {type(m): m for m in reversed(MODELS)}.values(), ids=lambda m: m.name)


def with_words(material):
    """As if every other unit began a word."""
    stream = material.stream
    starts = np.union1d(stream.sentence_starts, np.arange(0, len(stream), 2))
    return replace(material, stream=replace(stream, word_starts=starts))


@every_model
def test_a_participant_does_not_depend_on_the_batch(model):
    together = simulate(model, MATERIAL, keys(19))
    apart = [simulate(model, MATERIAL, keys(19)[at : at + 1]) for at in range(19)]
    grouped = simulate(model, MATERIAL, keys(19)[:8], keys(19)[8:])
    for name, values in together.each.items():
        np.testing.assert_array_equal(values, [one.each[name][0] for one in apart])
        np.testing.assert_array_equal(values, grouped.each[name])
    assert (
        len(set(together.each["accuracy"].tolist())) > 1 or len(set(together.each["memory_size"].tolist())) > 1
    ) == model.stochastic


@every_model
def test_the_watched_participant_is_the_batched_one(model):
    model = model.replace(**{key: value for key, value in WHOLE.items() if key in specs(type(model))})
    condition = study_of(stream={"tokens": 120, "languages": 1}).conditions[0]
    everyone = condition.design.keys(np.arange(12))
    batch, trace = simulate(model, MATERIAL, everyone), Participant(model, condition, 8).trace()
    last = trace.memory(trace.steps)
    if "memory_size" in batch.each:
        assert size(last) == batch.each["memory_size"][7]
    if batch.memory:
        alone = simulate(model, MATERIAL, everyone[7:8]).memory
        assert dict(zip(last["segment"].tolist(), last[trace.quantity].tolist())) == as_dict(MATERIAL, alone)
    if "attempts" in model.offers:
        assert len(trace.landmarks["success"]) == simulate(model, MATERIAL, everyone[7:8]).totals["curve"].sum()
    else:
        assert trace.timeline.panels[-1].series[0].y[-1] == batch.each["accuracy"][7]


@every_model
def test_a_step_looks_the_same_however_it_is_reached(model):
    trace = model.trace(MATERIAL, keys(1)[0])
    steps = sorted({*range(min(trace.steps, 25)), trace.steps // 2, trace.steps - 1, trace.steps})
    forwards = [repr(trace.frame(step)) for step in steps]
    assert [repr(trace.frame(step)) for step in reversed(steps)] == forwards[::-1]
    for ask in (trace.frame, trace.memory):
        with pytest.raises(IndexError):
            ask(trace.steps + 1)
    assert stacked(trace.log())["step"].tolist() == list(range(1, trace.steps + 1))
    assert all(((stops >= 1) & (stops <= trace.steps)).all() for stops in trace.landmarks.values())


@every_family
@pytest.mark.parametrize("text", ["a\nb c\nb c d\na", "a", "a\na\na", "a a a a a a a a", "UB a UB\nD# k#"])
def test_edge_streams_run_and_step(model, text):
    material = with_words(material_of(text, "a a, a zz\na, zz a"))
    assert len(simulate(model, material, keys(3)).each["accuracy"]) == 3
    trace = model.trace(material, keys(1)[0])
    frames = [trace.frame(step) for step in {0, min(1, trace.steps), trace.steps}]
    assert all(frame.span[1] <= len(trace.stream) for frame in frames)
    assert isinstance(trace.memory(trace.steps), dict)


@every_model
def test_cuts_keep_the_pauses_and_cutting_teaches_nothing(model):
    if "segment" not in model.offers:
        pytest.skip("it cuts no words")
    material = MATERIAL.holding_out(0.2)
    learner = model.learn(material, keys(1)[0])
    before = learner.scores().copy()
    for stream in (material.stream, material.held_out):
        cuts = learner.segment(stream)
        assert cuts.dtype == bool and cuts.shape == stream.opens.shape and cuts[stream.opens].all()
        np.testing.assert_array_equal(cuts, learner.segment(stream))
    np.testing.assert_array_equal(before, learner.scores())


@every_family
def test_the_test_teaches_nothing(model):
    text = "a b c d a b\nc d a b c d\n" * 10
    once, often = (simulate(model, with_words(material_of(text, "ab, bc\n" * n)), keys(3)) for n in (1, 100))
    for name in once.each.keys() - {"score"}:
        np.testing.assert_allclose(once.each[name], often.each[name])


def other_value(spec, value):
    if spec.choices:
        return next(choice for choice in reversed(spec.choices) if choice != value)
    if spec.type is bool:
        return not value
    return 2 if spec.key in ("longest", "folds") else spec.type(value / 2 or 0.5)


@every_family
def test_every_setting_matters_or_says_why_not(model):
    def outcome(variant):
        stream = {"max_clauses": 2} if "attempts" in model.offers else {"tokens": 240, "languages": 1}
        parts = CORPUS if model.name in ("wordseg_tp", "dibs", "puddle") else {"stream": stream}
        if model.name in ("chunker", "cbl", "udop"):
            parts = {
                "stream": {"max_clauses": 2},
                "test": {"pairs": "noun1 verb noun2, noun1 verb\nnoun1 verb noun2, noun1 verb noun1"},
            }
        cell = results_of(study_of(variant, participants=8, **parts)).cells[0]
        found = cell.by_participant | cell.observed.each | {"curve": cell.observed.totals.get("curve", 0)}
        return {name: np.nan_to_num(values, nan=-1).tolist() for name, values in found.items()}

    usual = outcome(model)
    for key, spec in specs(type(model)).items():
        if key not in {"participants", "unknown", *model.unused(), *model.ineffective(MATERIAL)}:
            assert outcome(model.replace(**{key: other_value(spec, getattr(model, key))})) != usual, key


@every_family
def test_the_ends_of_every_range_give_finite_results(model):
    material = with_words(material_of("a b c d a b\nc d a b c d\n" * 5, "ab, bc"))
    for key, spec in specs(type(model)).items():
        assert spec.help.endswith(".") and spec.label
        for value in spec.limits if spec.limits and key not in ("trials", "burn_in", "sweeps") else ():
            accuracy = simulate(model.replace(**{key: value}), material, keys(2)).each["accuracy"]
            assert ((accuracy >= 0) & (accuracy <= 1 + 1e-9)).all(), (key, value)
        if spec.limits:
            with pytest.raises(InputError, match=f"{key}: must be less than or equal to"):
                model.replace(**{key: spec.limits[1] + 1})


@every_family
def test_reset_restores_the_variant_even_after_renaming(model):
    for variant in (other for other in MODELS if type(other) is type(model)):
        published = variant.published().replace(label="renamed")
        telling = {key for settings in model.variants.values() for key in settings}
        key = next(key for key, spec in specs(type(model)).items() if spec.type is float and key not in telling)
        assert published.replace(**{key: getattr(published, key) / 2}).published() == published
