"""What every model must do."""

import numpy as np
import pytest

from core.errors import InputError
from core.models import FAMILIES
from core.models.base import combined
from core.models.chunker import Chunker
from core.outputs.table import size, stacked
from core.settings import specs
from tests.helpers import as_dict, keys, material_of, results_of, study_of

QUICK = {"chunker": {"trials": 300}, "blm": {"burn_in": 5, "samples": 3, "spacing": 2}, "rr": {"A": 0.2}}
MODELS = [
    family.parse(QUICK.get(family.model_fields["name"].default, {}) | variant | {"label": label})
    for family in FAMILIES
    for label, variant in (family.variants or {"": {}}).items()
]
MATERIAL = study_of(stream={"tokens": 120}).conditions[0].design.material(0)

every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.id)
every_family = pytest.mark.parametrize("model", {type(m): m for m in reversed(MODELS)}.values(), ids=lambda m: m.name)


def summary(outcome):
    return {name: np.nan_to_num(values, nan=-1).tolist() for name, values in (outcome.each | outcome.totals).items()}


@every_model
def test_a_participant_does_not_depend_on_the_batch(model):
    together = model.simulate(MATERIAL, keys(19))
    apart = combined([model.simulate(MATERIAL, keys(19)[at : at + 1]) for at in range(19)])
    grouped = combined(model.simulate_each([(MATERIAL, keys(19)[:8]), (MATERIAL, keys(19)[8:])]))
    for name, values in together.each.items():
        np.testing.assert_array_equal(values, apart.each[name])
        np.testing.assert_array_equal(values, grouped.each[name])
    assert (
        len(set(together.each["accuracy"].tolist())) > 1 or len(set(together.each["memory_size"].tolist())) > 1
    ) == getattr(model, "stochastic", True)


@every_model
def test_the_watched_participant_is_the_batched_one(model):
    batch, trace = model.simulate(MATERIAL, keys(12)), model.trace(MATERIAL, keys(12)[7])
    last = trace.memory(trace.steps)
    if "memory_size" in batch.each:
        assert size(last) == batch.each["memory_size"][7]
    if batch.memory:
        alone = model.simulate(MATERIAL, keys(12)[7:8]).memory
        assert dict(zip(last["segment"].tolist(), last[trace.quantity].tolist())) == as_dict(MATERIAL, alone)
    if isinstance(model, Chunker):
        assert len(trace.landmarks["success"]) == model.simulate(MATERIAL, keys(12)[7:8]).totals["curve"].sum()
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
    material = material_of(text, "a a, a zz\na, zz a")
    assert len(model.simulate(material, keys(3)).each["accuracy"]) == 3
    trace = model.trace(material, keys(1)[0])
    frames = [trace.frame(step) for step in {0, min(1, trace.steps), trace.steps}]
    assert all(frame.span[1] <= len(trace.stream) for frame in frames)
    assert isinstance(trace.memory(trace.steps), dict)


@every_family
def test_the_test_teaches_nothing(model):
    text = "a b c d a b\nc d a b c d\n" * 10
    once, often = (model.simulate(material_of(text, "ab, bc\n" * n), keys(3)) for n in (1, 100))
    for name, values in once.each.items():
        np.testing.assert_allclose(values, often.each[name])


def other_value(spec, value):
    if spec.choices:
        return next(choice for choice in reversed(spec.choices) if choice != value)
    if spec.type is bool:
        return not value
    return spec.type(value / 2) if spec.key != "longest" else 2


@every_family
def test_every_setting_matters_or_says_why_not(model):
    def outcome(variant):
        stream = {"max_clauses": 2} if isinstance(model, Chunker) else {"tokens": 240, "languages": 1}
        cell = results_of(study_of(variant, stream=stream, participants=8)).cells[0]
        return summary(cell.parts[0].outcome)

    usual = outcome(model)
    for key, spec in specs(type(model)).items():
        if key not in {"participants", *model.unused(), *model.ineffective(MATERIAL)}:
            assert outcome(model.replace(**{key: other_value(spec, getattr(model, key))})) != usual, key


@every_family
def test_the_ends_of_every_range_give_finite_results(model):
    material = material_of("a b c d a b\nc d a b c d\n" * 5, "ab, bc")
    for key, spec in specs(type(model)).items():
        assert spec.help.endswith(".") and spec.label
        for value in spec.limits if spec.limits and key not in ("trials", "burn_in") else ():
            accuracy = model.replace(**{key: value}).simulate(material, keys(2)).each["accuracy"]
            assert not (np.isinf(accuracy) | (accuracy < 0) | (accuracy > 1 + 1e-9)).any(), (key, value)
        if spec.limits:
            with pytest.raises(InputError, match=f"{key}: must be less than or equal to"):
                model.replace(**{key: spec.limits[1] + 1})


@every_family
def test_reset_restores_the_variant_even_after_renaming(model):
    for variant in (other for other in MODELS if type(other) is type(model)):
        published = variant.published().replace(label="renamed")
        key = next(key for key, spec in specs(type(model)).items() if spec.type is float)
        assert published.replace(**{key: getattr(published, key) / 2}).published() == published
