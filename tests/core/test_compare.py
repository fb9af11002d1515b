"""The likelihood of people's answers, and comparing models by it."""

import math

import numpy as np
import pytest
from scipy import stats

from core.compare.comparison import compare, comparison_key
from core.compare.criterion import Criterion
from core.compare.report import comparison_report
from core.errors import Cancelled, InputError
from core.explore.journal import Journal
from core.likelihood.answers import classed_answers
from core.likelihood.baselines import BASELINES
from core.likelihood.mixture import log_likelihoods
from core.report.likelihood import likelihood_table
from core.study.files import load, save
from core.work import Work, executor
from tests.helpers import bundled, do, results_of, study_of
from tests.recovery import DESIGN, simulated_people

# TP gives ab 3/4, ac 1/4, ba 1, ca 0 and abd 0.
STREAM = {"text": "a b a b a b a c"}
PAIRS = "ab, ac, near\nab, ca, far\naba, bac, near\nba, ab + ac, near"


def people(folder, text, **columns):
    (folder / "p.csv").write_text(text)
    return {"file": str(folder / "p.csv"), "participant": "id", "score": "correct"} | columns


def tables(found):
    return {name: item.make() for name, item in comparison_report(found).tables.items()}


def compared(study, folder, **options):
    return do(lambda work: compare(study, work, folder, **options))


def test_a_person_is_one_draw_from_the_participants():
    chances, correct, trials = (
        np.array([[0.9, 0.5], [0.6, 0.2]]),
        np.array([[2, 0], [0, 1]]),
        np.array([[3, 1], [0, 1]]),
    )
    first = (0.9**2 * 0.1 * 0.5 + 0.6**2 * 0.4 * 0.8) / 2
    assert np.exp(log_likelihoods(chances, correct, trials)) == pytest.approx([first, 0.35])


@pytest.mark.parametrize(
    ("text", "columns", "chances"),
    [
        ("id,word,foil,correct\nx,ab,ac,1\nx,a-b,ca,0", {"item": "word", "foil": "foil"}, [0.7, 0.1]),
        ("id,word,foil,correct\nx,ba,a b + a c,1", {"item": "word", "foil": "foil"}, [0.2 / 3 + 0.8 / 2]),
        ("id,word,correct\nx,ab,1\nx,ab,0", {"item": "word"}, [0.8, 0.2]),
        ("id,foil,correct\nx,far,1", {"foil": "foil"}, [0.9]),
        ("id,size,correct\nx,3,1", {"length": "size"}, [0.7]),
        ("id,size,correct\nx,5,1", {"length": "size"}, [(0.7 + 0.9 + 0.7 + 1.4 / 3) / 4]),
        ("id,correct,of\nx,2,2", {"trials": "of"}, [(0.7 + 0.9 + 0.7 + 1.4 / 3) / 4] * 2),
    ],
)
def test_each_answer_is_held_against_the_trials_that_its_row_names(tmp_path, text, columns, chances):
    model = {"name": "transitions", "lapse": 0.2}
    study = study_of(model, stream=STREAM, test={"pairs": PAIRS}, people=people(tmp_path, text, **columns))
    table = likelihood_table(results_of(study))
    assert table["log_likelihood"][0] == pytest.approx(np.log(chances).sum())
    assert (table["people"][0], table["trials"][0], table["simulation_error"][0]) == (1, len(chances), 0)


def test_a_slip_is_never_impossible(tmp_path):
    study = study_of("transitions", stream=STREAM, test={"pairs": "ab, ca"}, people=people(tmp_path, "id,correct\nx,0"))
    assert likelihood_table(results_of(study))["log_likelihood"][0] == pytest.approx(math.log(0.005))


def test_the_likelihoods_of_franks_trials():
    study = bundled("frank2010-compare")
    study = study.alone(study.model("R&R").replace(lapse=0.2, participants=2400)).with_values(
        "", {"stream.languages": 60}
    )
    table, answers = likelihood_table(results_of(study)), classed_answers(study)
    assert (table["people"][0], table["trials"][0]) == (243, 7280)
    assert table["log_likelihood"][0] == pytest.approx(-3954, abs=10) and 1 < table["simulation_error"][0] < 5
    everyone, halves = np.ones(243, bool), np.full(answers.trials.shape, 0.5)
    assert [one.fit(answers, halves, everyone).sum() for one in BASELINES] == pytest.approx(
        [-5046, -4147, -3883], abs=1
    )


def test_folds_are_even_within_each_condition():
    answers = classed_answers(bundled("frank2010-compare"))
    folds = Criterion.of(answers, 5, 1).folds
    assert all(np.ptp(np.bincount(folds[answers.condition == at], minlength=5)) <= 1 for at in range(19))


def test_on_franks_trials_forgetting_beats_the_baseline_and_published_r_and_r_does_not(tmp_path):
    study = bundled("frank2010-compare")
    study = study.replace(models=[study.model(label) for label in ("R&R", "BLM uniform (tokens)", "R&R fitted")])
    found = tables(compared(study, tmp_path))
    ranking = dict(zip(found["ranking"]["model"], found["ranking"]["log_likelihood"]))
    assert list(ranking)[:4] == ["BLM uniform (tokens)", "R&R fitted", "Baseline: varied ability", "R&R"]
    assert ranking["R&R fitted"] > -3885 and ranking["BLM uniform (tokens)"] == pytest.approx(-3780, abs=15)
    by_length = {name: rows[found["breakdown"]["by"] == "length"] for name, rows in found["breakdown"].items()}
    own = by_length["model"] == "R&R"
    assert np.ptp(by_length["human"][own]) < 0.05 and -np.diff(by_length["accuracy"][own][[0, 2]]) > 0.15


@pytest.mark.parametrize("true", [0, 1, 2])
def test_it_picks_the_model_that_made_the_data(tmp_path, true):
    models = [{"name": name, "lapse": 0.15} for name in ("rr", "transitions", "blm_forgetting")]
    study = study_of(*models, **DESIGN, compare={})
    study = study.replace(people=simulated_people(study.alone(study.models[true]), 40, 7, tmp_path))
    found = tables(compared(study, tmp_path))
    assert found["ranking"]["model"][0] == study.models[true].id
    lapse = (found["estimates"]["model"] == study.models[true].id) & (found["estimates"]["setting"] == "lapse")
    assert found["estimates"]["low"][lapse] < 0.15 < found["estimates"]["high"][lapse]


def test_held_out_scores_and_an_interval_by_hand(tmp_path):
    """A model that is sure of its one trial has only its lapse to fit, so its chance is people's share."""
    right = [9, 7, 8, 6, 10, 8]
    text = "id,correct,of\n" + "".join(f"p{at},{count},10\n" for at, count in enumerate(right))
    table = people(tmp_path, text, trials="of")
    study = study_of("transitions", stream=STREAM, test={"pairs": "ab, ca"}, people=table, compare={"folds": 6})
    found = tables(compared(study, tmp_path))
    ranking = {name: rows[found["ranking"]["model"] == "transitions"][0] for name, rows in found["ranking"].items()}
    left_out = [k * math.log((48 - k) / 50) + (10 - k) * math.log((2 + k) / 50) for k in right]
    assert ranking["held_out_log_likelihood"] == pytest.approx(sum(left_out), abs=0.02)
    lapse = {name: rows[0] for name, rows in found["estimates"].items()}
    drops = [
        stats.binom.logpmf(48, 60, 0.8) - stats.binom.logpmf(48, 60, 1 - lapse[end] / 2) for end in ("low", "high")
    ]
    assert lapse["estimate"] == pytest.approx(0.4, abs=0.002) and drops == pytest.approx([1.92, 1.92], abs=0.25)
    assert found["estimates"]["bounded"].tolist() == ["yes", "no"]


@pytest.fixture
def small(tmp_path):
    study = study_of({"name": "rr", "A": 0.1}, "transitions", **DESIGN | {"participants": 16})
    plan = {"free": [{"model": "rr", "ranges": ["A"]}], "evaluations": 20, "folds": 2}
    return study.replace(people=simulated_people(study.alone(study.models[0]), 10, 3, tmp_path), compare=plan)


def test_it_resumes_and_survives_applying_saving_and_renaming(small, tmp_path, monkeypatch):
    whole, add, added = compared(small, tmp_path / "whole"), Journal.add, []

    def stopping(work):
        monkeypatch.setattr(
            Journal, "add", lambda *given: (add(*given), added.append(1), len(added) == 70 and work.stop.set())
        )
        return compare(small, work, tmp_path)

    with pytest.raises(Cancelled):
        compared(small, tmp_path, recall=True)
    assert not do(stopping).finished and list(compared(small, tmp_path, recall=True).fits) == [1]
    np.testing.assert_equal(tables(compared(small, tmp_path)), tables(whole))
    applied = whole.applied(small)
    applied = applied.with_model("rr", applied.models[0].replace(label="mine"))
    save(applied, tmp_path / "applied.toml")
    assert applied != small and comparison_key(load(tmp_path / "applied.toml")) == comparison_key(small)
    ranking, own = tables(whole)["ranking"], likelihood_table(results_of(applied))["log_likelihood"][0]
    assert own == pytest.approx(ranking["log_likelihood"][ranking["model"] == "rr"][0], abs=0.01)


def test_a_cluster_gives_the_same_comparison(small, tmp_path):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        executor(1, cluster.scheduler_address) as (pool, slots),
    ):
        remote = Work(pool, slots).do(lambda work: compare(small, work, tmp_path / "remote"))
    np.testing.assert_equal(tables(remote), tables(compared(small, tmp_path)))


def test_with_means_only_it_goes_by_rmse(tmp_path, monkeypatch):
    monkeypatch.setattr("core.models.Chunker.offers", frozenset({"attempts"}))  # a model that scores no items
    study = bundled("frank2010").replace(
        models=[{"name": "rr"}, {"name": "transitions"}, {"name": "chunker"}], compare={}
    )
    found = compared(study, tmp_path)
    ranking, report = tables(found)["ranking"], comparison_report(found)
    rmse = dict(zip(ranking["model"], ranking["rmse"]))
    assert ranking["model"][0] == "rr" and ranking["noise_floor"][0] == pytest.approx(0.041, abs=0.001)
    assert rmse["Baseline: one probability"] == pytest.approx(np.std([group.mean for group in found.answers.groups]))
    applied = results_of(found.applied(study).replace(models=found.applied(study).models[:1]))
    assert rmse["rr"] == pytest.approx(applied.agreement(applied.study.models[0]).rmse, abs=1e-4)
    assert "Chunking learner is left out" in report.notes[0].text and all(
        f.make().panels for f in report.figures.values()
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"people": None}, "needs people's results"),
        ({"compare": {"free": [{"model": "r", "ranges": ["A"]}]}}, "no model 'r'"),
        ({"compare": {"free": [{"model": "rr", "ranges": ["a"]}]}}, "Did you mean 'A'"),
        ({"compare": {"free": [{"model": "rr", "ranges": ["lapse"]}]}}, "cannot be freed"),
    ],
)
def test_refusals(small, changes, message):
    with pytest.raises(InputError, match=message):
        comparison_key(small.replace(**changes))
