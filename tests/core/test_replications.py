"""The bundled studies, as they are shipped, against reference figures."""

import numpy as np
import pytest

from core.report import agreement, report
from core.running.participant import Participant
from core.streams.audit import audit
from core.study.files import bundled as bundled_names
from tests.helpers import REFERENCE, bundled, results_of, rows_of

RIVALS = """tp mi mi_clustering parser tracx blm bayesian_tp_4 blm_4
    blm_forget_types blm_forget_proportional blm_forget_tokens rr"""


def gap(cells, name):
    rows = rows_of(REFERENCE / "frank2010_curves.csv")
    fresh = {
        (r["experiment"], r["condition"]): float(r["accuracy"])
        for r in rows
        if (r["source"], r["model"]) == ("fresh", name)
    }
    assert len(cells) == len(fresh) == 19
    return np.mean([abs(cell.mean() - fresh[cell.condition.experiment, cell.condition.value]) for cell in cells])


def test_frank2010():
    results = results_of(bundled("frank2010"))
    assert gap(results.cells, "rr") < 0.01
    assert agreement.scores_table(results)["r"] == pytest.approx([0.94, 0.96, 0.93], abs=0.03)
    assert results.agreement(results.study.models[0]).rmse == pytest.approx(0.056, abs=0.005)
    assert results.floor == pytest.approx(0.041, abs=0.001)


def test_table_1():
    results = results_of(bundled("frank2010-rivals"))
    gaps = {
        name: gap(results.of(model), name) for model, name in zip(results.study.models, RIVALS.split(), strict=True)
    }
    assert max(gaps.values()) < 0.015, gaps
    table = agreement.comparison_table(results)
    assert table["model"][3] == "PARSER" and table["published_2"][3] == 0.86
    assert np.isnan([table["r_1"][3], table["r_3"][3]]).all() and table["n_1"][3] == 8  # its curves are flat there


def accuracies(name):
    return {(cell.model.id, cell.condition.title): cell.mean() for cell in results_of(bundled(name)).cells}


def test_endress_out_of_sample():
    assert list(accuracies("endress").values()) == pytest.approx([0.51, 0.98], abs=0.015)


def test_aslin_part_words_are_exactly_as_frequent_as_words():
    design = bundled("aslin1998").conditions[0].design
    for language in range(16):
        table, _ = audit(design.material(language))
        assert table["frequency"].tolist() == [45] * 4
        assert sorted(table["forward_tp"].tolist()) == [0.5, 0.5, 1, 1]


def test_forward_probability_solves_only_perruchets_forward_language():
    found = accuracies("perruchet2008")
    assert found["TP", "forward"] > 0.75 and found["TP", "backward"] < 0.5 < found["PARSER", "backward"]


@pytest.mark.parametrize("name", bundled_names())
def test_every_study_gives_all_its_sheets(name):
    study = bundled(name)
    models = [
        model.replace(participants=2, **{"trials": 300} if model.name == "chunker" else {}) for model in study.models
    ]
    study = study.replace(models=models)
    found = report(results_of(study), Participant(study.models[0], study.conditions[-1], 1))
    assert study.title and study.about
    assert all(sheet.make().panels for sheet in found.figures.values())
    assert all(len({len(values) for values in sheet.make().values()}) == 1 for sheet in found.tables.values())
