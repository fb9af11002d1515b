import os

import numpy as np
import pytest

from core.errors import InputError
from core.explore import sweep as sweeps
from core.explore.fit import fit
from core.explore.fit_report import fit_report
from core.explore.journal import Journal
from core.explore.sweep import sweep
from core.explore.sweep_report import sweep_report
from core.export.csvfile import write_csv
from core.report.conditions import conditions_table
from core.work import Work, executor
from tests.helpers import bundled, do, results_of, study_of

GRID = {
    "ranges": [
        {"setting": "A", "low": 0.01, "high": 1, "log": True, "steps": 3},
        {"setting": "stream.tokens", "low": 20, "high": 80, "steps": 4},
    ]
}


def test_the_bundled_fit(tmp_path):
    table = fit_report(do(lambda work: fit(bundled("frank2010-fit"), work, tmp_path))).tables["fit"].make()
    assert table["held_out"].tolist() == ["none", "1", "2", "3"]
    assert table["rmse_test"][0] <= 0.045 and table["rmse_test"][1:].mean() <= 0.06
    assert (table["rmse_test"] != table["rmse_train"]).all()


def test_it_recovers_the_curves_of_known_settings(tmp_path):
    study = bundled("frank2010-fit")
    truth = results_of(
        study.with_values("", {"A": 0.03, "B": 0.7, "D": 0.9, "mu_wp": 0.6}).replace(seed=99, participants=2000)
    )
    write_csv(tmp_path / "truth.csv", conditions_table(truth))
    people = {
        "file": str(tmp_path / "truth.csv"),
        "score": "accuracy",
        "experiment": "experiment",
        "condition": "condition",
    }
    study = study.replace(people=people, fit=study.fit.replace(hold_out=False, evaluations=250))
    assert results_of(study).agreement(study.models[0]).rmse > 0.06
    assert do(lambda work: fit(study, work, tmp_path)).searches[0].tested["rmse"] < 0.015


def test_a_cancelled_fit_keeps_its_best_and_scores_it_afresh(tmp_path):
    study = bundled("frank2010-fit")
    study = study.replace(fit=study.fit.replace(evaluations=100_000, objective="r", ranges=study.fit.ranges[:1]))

    def job(work):
        work.listener = lambda *_: work.stop.set()
        return fit(study, work, tmp_path)

    found = do(job)
    search = found.searches[0]
    assert len(search.attempts) < 100_000 and search.tested and search.curves.study.seed != study.seed
    assert search.best.loss == min(attempt.loss for attempt in search.attempts)


def test_a_fit_resumes_and_ends_as_if_it_had_never_stopped(tmp_path, monkeypatch):
    def found(evaluations, folder):
        study = bundled("frank2010-fit").replace(participants=10)
        study = study.replace(fit=study.fit.replace(evaluations=evaluations))
        tables = fit_report(do(lambda work: fit(study, work, folder))).tables
        return {name: {key: values.tolist() for key, values in tables[name].make().items()} for name in tables}

    whole, added, add = found(30, tmp_path / "whole"), [], Journal.add
    found(20, tmp_path)
    monkeypatch.setattr(Journal, "add", lambda *arguments: (added.append(arguments), add(*arguments)))
    np.testing.assert_equal(found(30, tmp_path), whole)
    assert len(added) == 4 * 10


def test_a_journal_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    found = do(lambda work: sweep(study_of(sweep=GRID, participants=2), work, tmp_path / "file"))
    assert found.finished and "cannot be written" in sweep_report(found).notes[0].text


def test_a_fit_needs_people(tmp_path):
    with pytest.raises(InputError, match="needs people"):
        do(lambda work: fit(study_of(fit=GRID), work, tmp_path))


def test_a_point_of_a_sweep_is_the_study_with_its_settings(tmp_path):
    study = study_of(sweep=GRID, participants=32)
    found = sweep_report(do(lambda work: sweep(study, work, tmp_path)))
    table = found.tables["sweep"].make()
    assert table["A"].tolist() == [0.01] * 4 + [0.1] * 4 + [1] * 4 and table["stream.tokens"][:4].tolist() == [
        20,
        40,
        60,
        80,
    ]
    assert table["accuracy"][6] == results_of(study.with_values("", {"A": 0.1, "stream.tokens": 60})).cells[0].mean()
    assert found.figures["sweep"].make().panels[0].heat.values[1, 2] == table["accuracy"][6]


def test_an_impossible_point_is_left_blank_with_its_reason(tmp_path):
    study = study_of(
        sweep={"ranges": [{"setting": "stream.syllables", "low": 0, "high": 20, "steps": 11}]}, participants=2
    )
    found = sweep_report(do(lambda work: sweep(study, work, tmp_path)))
    assert np.isnan(found.tables["sweep"].make()["accuracy"]).tolist() == [False] * 10 + [True]
    assert "room for 18 syllables" in found.notes[0].text


def test_a_point_is_blank_if_only_a_later_language_is_impossible(tmp_path):
    ranges = [{"setting": "stream.syllables", "low": 4, "high": 18, "steps": 15}]
    study = study_of(stream={"order": "no_shared", "tokens": 60}, sweep={"ranges": ranges}, participants=16)
    found = do(lambda work: sweep(study, work, tmp_path))
    for point, outcomes in found.done.items():
        try:
            accuracy = results_of(study.with_values("", found.values(point))).cells[0].mean()
        except InputError:
            accuracy = np.nan
        np.testing.assert_equal(outcomes["accuracy"], accuracy)
    assert found.finished and found.done[4,]["problem"]


def test_renaming_does_not_restart_a_sweep(tmp_path, monkeypatch):
    do(lambda work: sweep(study_of(sweep=GRID, participants=2), work, tmp_path))
    monkeypatch.delattr(Journal, "add")
    assert do(
        lambda work: sweep(study_of({"name": "rr", "label": "x"}, sweep=GRID, participants=2), work, tmp_path)
    ).finished


def test_a_fit_by_r_needs_three_conditions(tmp_path):
    study = bundled("endress").replace(participants=4, fit={"objective": "r", "ranges": GRID["ranges"][:1]})
    with pytest.raises(InputError, match="r is undefined"):
        do(lambda work: fit(study, work, tmp_path))


def test_an_interrupted_sweep_resumes(tmp_path, monkeypatch):
    study, outcomes, calls = study_of(sweep=GRID, participants=32), sweeps.outcomes, []
    whole = do(lambda work: sweep(study, work, tmp_path / "whole"))

    def job(work):
        monkeypatch.setattr(
            sweeps, "outcomes", lambda r: (outcomes(r), calls.append(r), len(calls) == 5 and work.stop.set())[0]
        )
        return sweep(study, work, tmp_path)

    part = do(job)
    assert len(part.done) == 5 and not part.finished
    with part.journal.path.open("a") as journal:
        journal.write('\n[[1, 1], {"accur')
    np.testing.assert_equal(do(job).done, whole.done)
    assert len(calls) == 12


def test_a_cluster_gives_the_same_sweep_even_if_a_worker_is_killed(tmp_path):
    from distributed import LocalCluster

    study = study_of(
        {"name": "blm", "burn_in": 600}, sweep={"ranges": [GRID["ranges"][1] | {"steps": 12}]}, participants=24
    )
    local = do(lambda work: sweep(study, work, tmp_path / "local"))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        executor(1, cluster.scheduler_address) as (pool, slots),
    ):
        victims = [cluster.workers[0].pid]
        remote = Work(pool, slots, lambda *_: victims and os.kill(victims.pop(), 9)).do(
            lambda work: sweep(study, work, tmp_path)
        )
    assert not victims
    np.testing.assert_equal(remote.done, local.done)
