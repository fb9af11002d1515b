"""Crossed factors, versions, the partner language and phases."""

import numpy as np
import pytest

from core.errors import InputError
from core.streams.audit import audit
from core.study.files import load, save
from core.study.study import Study
from tests.helpers import report_of, results_of

WORDS = ["a b c", "d e f", "g h i", "j k l"]
OTHER = ["m n o", "p q r", "s t u"]
CROSSED = {"vary": ["sentence_length", "tokens"], "values": [[1, 4, 8], [60, 120]]}


def study_of(stream=None, test=None, model="rr", **experiment):
    given = {"participants": 32, "stream": stream or {}, "test": test or {}, "models": [{"name": model}]}
    return Study.parse(given | {"experiments": [{"name": "e"} | experiment] if experiment else []})


def words(material):
    return set(material.spell(material.lexicon.words))


def trials(material):
    items = material.spell(material.test.items.tuples())
    return [tuple(items[at] for at in pair) for pair in material.test.pairs]


def heard(material):
    return material.stream.text(0, len(material.stream))


def test_factors_are_crossed():
    conditions = study_of(**CROSSED, labels=[[], ["short", "long"]]).conditions
    found = [(c.design.source.sentence_length, c.design.source.tokens) for c in conditions]
    assert found == [(1, 60), (1, 120), (4, 60), (4, 120), (8, 60), (8, 120)]
    assert (conditions[3].levels, conditions[3].caption) == (("4", "long"), "Words per sentence = 4, long")
    assert len({c.design.name for c in conditions}) == 6


def test_a_list_of_one_key_is_that_key():
    listed, plain = study_of(vary=["tokens"], values=[[60, 90]]), study_of(vary="tokens", values=[60, 90])
    assert [(c.value, c.design.key) for c in listed.conditions] == [(c.value, c.design.key) for c in plain.conditions]


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"vary": ["tokens", "types"], "values": [60, 6]}, "one list for each key"),
        ({"vary": ["tokens", "types"], "values": [[60], []]}, "empty"),
        ({"vary": ["tokens", "stream.tokens"], "values": [[60], [90]]}, "twice"),
        ({"vary": ["tokens", "tpyes"], "values": [[60], [6]]}, "types"),
        ({"vary": ["tokens", "types"], "values": [list(range(1, 2000))] * 2}, "limit is 500"),
        (CROSSED | {"labels": ["a", "b"]}, "one list for each key"),
        ({"versions": [{"stream": {"tokns": 3}}]}, "tokens"),
        ({"versions": [{"stream": {"languages": 3}}]}, "whole condition"),
        ({"vary": "tokens", "values": [60], "phases": [{"stream": {"tokens": 9}}]}, "no effect"),
        ({"phases": [{"name": "A", "tested": ["B"]}, {"name": "B"}]}, "no 'B' is heard"),
        ({"phases": [{}, {"tested": False}]}, "must be tested"),
    ],
)
def test_a_mistake_is_named(experiment, message):
    with pytest.raises(InputError, match=message):
        study_of(**experiment)


def test_participants_take_versions_in_turn_and_are_pooled():
    versions = [{}, {"stream": {"words": OTHER}, "test": {"pairs": "n o p, m n o"}}]
    study = study_of({"words": WORDS, "languages": 3}, model="transitions", versions=versions)
    design = study.conditions[0].design
    assert [words(design.material(k)) for k in range(design.n_languages)] == [set(WORDS), set(OTHER)] * 2
    (cell,) = results_of(study).cells
    accuracy = cell.by_participant["accuracy"]
    assert accuracy[::2].min() > 0.5 > accuracy[1::2].max()


@pytest.mark.parametrize("stream", [{}, {"words": WORDS}, {"order": "frank"}])
@pytest.mark.parametrize("foils", ["part-word", "non-word"])
def test_the_partner_has_the_same_trials_with_the_answers_reversed(stream, foils):
    design = study_of(stream | {"partner": True}, {"foils": foils, "pairing": "all"}).conditions[0].design
    first, second = design.material(2), design.material(3)
    assert trials(second) == [(foil, word) for word, foil in trials(first)]
    assert words(second) == {foil for _, foil in trials(first)}
    assert len(second.stream.word_starts) == 600


@pytest.mark.parametrize("foils", ["part-word", "late part-word"])
def test_the_partner_of_a_balanced_language_is_balanced(foils):
    stream = {"words": WORDS, "counts": [45, 45, 90, 90], "order": "balanced", "sentence_length": 0, "partner": True}
    partner = study_of(stream, {"foils": foils, "pairing": "all"}).conditions[0].design.material(1)
    assert list(audit(partner)[0]["frequency"]) == [45] * 4


def test_the_partner_of_listed_pairs_needs_a_foil_for_each_word():
    stream = {"words": WORDS[:2], "partner": True}
    design = study_of(stream, {"pairs": "a b c, c d x\nd e f, f a b"}).conditions[0].design
    assert words(design.material(1)) == {"c d x", "f a b"}
    with pytest.raises(InputError, match="2 words and 1 different foil"):
        study_of(stream, {"pairs": "a b c, c d e"}).conditions[0].design.material(1)


def test_phases_continue_the_stream_and_test_the_language_asked_for():
    phases = [{"name": "A"}, {"tested": False}, {"name": "B", "language": 2, "pause": False, "tested": ["A", "B"]}]
    conditions = study_of({"tokens": 60, "sentence_length": 0}, phases=phases).conditions
    assert [c.value for c in conditions] == ["after A", "A after B", "B after B"]
    early, old, new = (c.design.material(1) for c in conditions)
    assert heard(old) == heard(new) and heard(old).startswith(heard(early))
    assert old.stream.sentence_starts.tolist() == [0, 180] and len(old.stream) == 540
    assert old.stream.text(180, 360) != heard(early)
    assert sorted(old.stream.text(180, 360).split()) == sorted(heard(early).split())
    assert trials(old) == trials(early)
    assert {word for word, _ in trials(new)} == words(new) - words(early)


def test_the_same_participants_are_tested_after_each_phase():
    """Nothing of the second language bears on the first's items, so R&R's scores for them stay as they were."""
    phases = [{"name": "A"}, {"stream": {"words": OTHER}, "tested": ["A"]}]
    before, after = results_of(study_of({"words": WORDS, "tokens": 48}, phases=phases)).cells
    assert before.measures["accuracy"].std() > 0
    np.testing.assert_array_equal(before.measures["accuracy"], after.measures["accuracy"])


def test_a_design_survives_saving(tmp_path):
    study = study_of(**CROSSED, versions=[{}, {"test": {"trials": 9}}], phases=[{}, {"tested": ["A"]}])
    save(study, tmp_path / "s.toml")
    assert load(tmp_path / "s.toml") == study and len(study.conditions) == 12


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ({"condition": "a", "crossed_with": "b"}, "4,long"),
        ({"condition": "b", "crossed_with": "a"}, "4.0,Long"),
        ({"condition": "a"}, "4_long,"),
        ({"condition": "a"}, "4 x long,"),
    ],
)
def test_people_are_matched_to_crossed_conditions(tmp_path, columns, cells):
    (tmp_path / "people.csv").write_text(f"id,a,b,score\n1,{cells},0.5\n2,{cells},0.7\n")
    people = {"file": str(tmp_path / "people.csv"), "participant": "id", "score": "score"} | columns
    results = results_of(study_of(**CROSSED, labels=[[], ["short", "long"]]).replace(people=people))
    assert [(c.levels, results.human(c)) for c in results.study.conditions if results.group(c)] == [
        (("4", "long"), 0.6)
    ]


def test_each_level_of_the_second_factor_has_a_panel_and_each_version_its_memory():
    report = report_of(study_of({"words": WORDS, "partner": True}, **CROSSED))
    panels = report.figures["conditions"].make().panels
    assert [(panel.title, len(panel.series[0].y)) for panel in panels] == [
        ("Word tokens = 60", 3),
        ("Word tokens = 120", 3),
    ]
    memory = report.tables["memory"].make()
    words = [set(memory["segment"][(memory["version"] == v) & (memory["kind"] == "word")]) for v in (1, 2)]
    assert words == [set(WORDS), {"l a b", "c d e", "f g h", "i j k"}]


def test_versions_and_phases_can_be_files(tmp_path):
    for name, text in {"a": "a b c a b c", "b": "d e f d e f"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    first, second = ({"stream": {"file": str(tmp_path / name)}} for name in ("a.txt", "b.txt"))
    study = study_of(first["stream"], {"pairs": "a b, e d"}, phases=[{"tested": False}, second])
    (tmp_path / "out").mkdir()
    assert sorted(path.name for path in save(study, tmp_path / "out" / "s.toml")) == ["a.txt", "b.txt"]
    material = load(tmp_path / "out" / "s.toml").conditions[0].design.material(0)
    assert (heard(material), trials(material), material.test.novel) == ("a b c a b c d e f d e f", [("a b", "e d")], ())
    assert heard(study_of(first["stream"], versions=[{}, second]).conditions[0].design.material(1)) == "d e f d e f"
