from collections import defaultdict

import numpy as np
import pytest

from core.models import MODELS
from core.outputs.table import stacked
from tests import oracles
from tests.helpers import KEY, REFERENCE, as_dict, keys, material_of, rows_of, sentences_of, simulate

RR = MODELS["rr"]
MATERIAL = material_of((REFERENCE / "rr_stream.txt").read_text())


def memory(model, material):
    return as_dict(material, simulate(model, material, keys(1)).memory)


def test_with_certain_retention_it_counts_every_candidate():
    material = material_of("a b\na")
    assert memory(RR(A=1, l_max=2), material) == {"a": 2, "b": 1, "a b": 1, "b a": 1}
    assert memory(RR(A=1, l_max=2, span_pauses=False), material) == {"a": 2, "b": 1, "a b": 1}


def test_retention_only_after_pauses_with_and_without_recognition():
    material, only_after_pauses = material_of("a b a\nb a"), {"A": 0, "mu_wp": 0, "l_max": 1}
    assert memory(RR(**only_after_pauses, B=1), material) == {"a": 1, "b": 1}
    assert memory(RR(**only_after_pauses, B=0, D=1), material) == {"a": 3, "b": 1}
    assert memory(RR(**only_after_pauses, B=0, D=0), material) == {"a": 1, "b": 1}
    assert memory(RR(retention="switch", A=1, C=0, B=1, l_max=1), material) == {"a": 1, "b": 1}


def test_the_luce_rule_and_guessing():
    material = material_of("a b a b c", "ab, bc\nca, cb")
    outcome = simulate(RR(A=1), material, keys(1))
    assert outcome.each["accuracy"] == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert outcome.each["guessed"] == 0.5


@pytest.mark.parametrize("settings", [{}, {"A": 0.3, "B": 0.8, "D": 0.99, "mu_wp": 0.5}])
def test_the_logged_draws_give_the_same_memory_in_plain_python(settings):
    log = stacked(RR(**settings).trace(MATERIAL, KEY).log())
    numbers = [u for p1, *both in zip(log["p1"], log["draw1"], log["draw2"]) for u in both[: 1 + (both[0] >= p1)]]
    expected = oracles.rr(sentences_of(MATERIAL.stream), iter(numbers).__next__, **settings)
    found = as_dict(MATERIAL, simulate(RR(**settings), MATERIAL, np.array([KEY])).memory)
    assert found == {" ".join(segment): count for segment, count in expected.items()}
    assert set(log["outcome"].tolist()) == {"ignored", "recognised", "retained", "recognised late"}


def test_draws_are_uniform_and_independent():
    logs = [stacked(RR().trace(MATERIAL, key).log()) for key in keys(3)]
    columns = np.array([log[name] for log in logs for name in ("draw1", "draw2")])
    columns = np.concatenate((columns[:, 1:], columns[:, :-1]))
    assert np.abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 4.5 / np.sqrt(columns.shape[1])
    assert np.abs(np.sort(columns) - np.linspace(0, 1, columns.shape[1])).max() < 2.2 / np.sqrt(columns.shape[1])


def test_a_tiny_retention_chance_comes_true_as_often_as_it_should():
    material = material_of("a " * 100_000)
    hits = simulate(RR(A=1e-8, B=1, mu_wp=1, l_max=1), material, keys(30_000)).memory.values.sum()
    assert 30 - 3 * 30**0.5 < hits < 30 + 3 * 30**0.5  # 24-bit draws would give 0 or 180


def reference_runs():
    runs = defaultdict(list)
    for row in rows_of(REFERENCE / "rr_expected.csv"):
        runs[tuple((k, row[k]) for k in ("retention", "A", "B", "C", "D", "mu_wp", "mu_np", "l_max") if row[k])].append(
            row
        )
    return runs.items()


@pytest.mark.parametrize(("settings", "rows"), reference_runs())
def test_memory_agrees_with_the_authors_program(settings, rows):
    n = 20_000
    outcome = simulate(RR.parse(dict(settings)), MATERIAL, keys(n))
    means = {segment: total / n for segment, total in as_dict(MATERIAL, outcome.memory).items()}
    means["memory size"] = outcome.each["memory_size"].mean()
    for row in rows:
        error = max(float(row["sd"]), 0.03) * (1 / int(row["runs"]) + 1 / n) ** 0.5
        assert means.get(row["quantity"], 0) == pytest.approx(float(row["mean"]), abs=3.5 * error), row
    assert outcome.each["memory_size"].std() == pytest.approx(float(rows[0]["sd"]), rel=0.06)
