"""Results by word, beside people's."""

import math

import pytest

from core.inputs.attachment import Attachment
from core.people.settings import PeopleSettings
from core.report import items
from tests.helpers import report_of, results_of, study_of


def people(folder, text):
    (folder / "p.csv").write_text(text)
    return PeopleSettings.guessed(Attachment.read(folder / "p.csv"))


def test_people_are_scored_by_condition_and_by_item(tmp_path):
    table = people(
        tmp_path, "id,word,correct\n1,a-b,1\n2,a-b,1\n1,Cd,1\n2,c d,0\n1,ef.wav,0\n2,ef.wav,0\n1,zz,1\n2,zz,0"
    )
    stream, pairs = {"text": "a b c d\nc b e f\nb c e d"}, "ab,ba\ncd,bc\nef,ba"
    results = results_of(study := study_of("transitions", stream=stream, test={"pairs": pairs}, people=table))
    assert any("zz" in note.text for note in report_of(study).notes)
    assert items.words_table(results)["human"].tolist() == [1, 0.5, 0]
    assert items.words_table(results)["human_sem"] == pytest.approx([0, 0.5, 0])
    assert items.item_scores_table(results)["rmse"] == pytest.approx(math.sqrt((0 + (1 / 6) ** 2 + 1) / 3))
    assert results.agreement(study.models[0]).rmse == pytest.approx(7 / 9 - 0.5)


@pytest.mark.parametrize("languages", [1, 5])
def test_a_word_that_is_the_whole_test_has_the_standard_error_of_its_condition(languages):
    stream = {"words": ["a b", "c d", "e f"], "tokens": 60, "languages": languages}
    results = results_of(study_of(stream=stream, test={"pairs": "ab, bc\nab, da"}, participants=50))
    assert items.words_table(results)["sem"] == pytest.approx([results.cells[0].estimate().sem])
    assert results.cells[0].estimate().sem > 0


def test_people_who_match_no_condition_are_not_compared(tmp_path):
    experiments = [{"name": "e", "vary": "sentence_length", "values": [1, 3]}]
    table = people(tmp_path, "id,condition,correct\na,1,1\nb,2,0")
    results = results_of(study_of(people=table, experiments=experiments, participants=2))
    assert list(results.people) == [("e", "1")] and any("study: 2." in note.text for note in results.notes)


def test_beside_a_test_a_sample_cuts_the_stream():
    few, many = (results_of(study_of(stream={"tokens": 60}, participants=n)).cells[0] for n in (64, 300))
    scores = many.by_participant["token_fscore"]
    assert scores[:64].tolist() == few.by_participant["token_fscore"].tolist() and all(map(math.isnan, scores[64:]))
    assert many.estimate("token_fscore") == pytest.approx(few.estimate("token_fscore"))
