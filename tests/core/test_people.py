import math

import openpyxl
import pytest

from core.errors import InputError
from core.inputs.attachment import Attachment
from core.people.reading import read_people
from core.people.settings import PeopleSettings

CLEAN = "id,condition,correct\n007,1,1\n007,1,0.5\n7,1,0\n7,1,0.5\nNA,2,1\nNA,2,1\n"


def people(folder, text, **settings):
    (folder / "p.csv").write_text(text, encoding="utf-8", newline="")
    return PeopleSettings.guessed(Attachment.read(folder / "p.csv")).replace(**settings)


def scores(people_data):
    return {condition: list(group.scores.values()) for (_, condition), group in people_data.groups.items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("id", "ID").replace("correct", " Correct "),
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace(";1;", ";1,0;") + ";;;\n",
        "Pilot, March\n,,\n\n" + CLEAN.replace("\n7", "\n\n7"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("0.5", "50%").replace(";1\n", ";TRUE\n"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    people_data = read_people(people(tmp_path, text))
    assert scores(people_data) == {"1": [0.75, 0.25], "2": [1]} and not people_data.notes


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Pilot"], [], ["id", "condition", "correct"], ["007", 1, 0.75], [7, 1.0, 0.25], ["NA", 2, True]):
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    assert scores(read_people(PeopleSettings.guessed(Attachment.read(tmp_path / "p.xlsx")))) == {
        "1": [0.75, 0.25],
        "2": [1],
    }
    (tmp_path / "bad.xlsx").write_text("not a workbook")
    with pytest.raises(InputError, match=r"bad\.xlsx: this workbook cannot be read"):
        PeopleSettings.guessed(Attachment.read(tmp_path / "bad.xlsx"))


def test_a_row_for_each_person_or_condition(tmp_path):
    assert scores(read_people(people(tmp_path, "score\n18\n27", out_of=36))) == {"": [0.5, 0.75]}
    group = read_people(people(tmp_path, "condition,mean,sd,n\nx,0.7,0.2,16")).groups["", "x"]
    assert (group.mean, group.sem) == (0.7, 0.05)


def test_the_column_that_is_named_is_the_one_used(tmp_path):
    assert scores(
        read_people(people(tmp_path, "id,correct_word,correct,correct_tp\na,x,1,0.2\nb,y,0,0.2", item=""))
    ) == {"": [1, 0]}


def test_a_closing_row_of_means_is_no_person(tmp_path):
    people_data = read_people(people(tmp_path, "id,accuracy\na,1\nb,0.5\nMean:,0.75"))
    assert scores(people_data) == {"": [1, 0.5]} and "line 4" in people_data.notes[0].text


def test_trials_without_a_participant_column_are_not_taken_for_people(tmp_path):
    people_data = read_people(people(tmp_path, "who,correct\na,1\na,0\nb,1"))
    assert math.isnan(people_data.groups["", ""].n) and "choose the Participant column" in people_data.notes[0].text


def test_shared_ids_and_missing_scores_are_reported(tmp_path):
    notes = read_people(people(tmp_path, "id,correct\na,1\nb,1\nc,0\nc,1\nd,NA")).notes
    assert "left out for lack of a score: 1" in notes[0].text and "not c (2)" in notes[1].text


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("id,correct\n\na,75", {}, "line 3: 75 is not from 0 to 1; set out_of"),
        ("id,correct\na,maybe", {}, "line 2: 'maybe' is not a number"),
        ("id,correct\na,1\nb,0,75\nc,1", {}, "line 3: it has more cells than the header"),
        ("id,correct\na,1\n,0\nb,1", {}, "line 3: it has a score but no participant"),
        ("id,correct\na,1", {"score": "corect"}, "no column 'corect'. Did you mean 'correct'"),
        ("id,correct,correct\na,1,0", {}, "2 columns called 'correct'"),
        ("mean,n\n0.5,10\n0.6,10", {}, "lines 2 and 3 are means of one condition"),
    ],
)
def test_refusals_name_the_file_and_line(tmp_path, text, settings, message):
    with pytest.raises(InputError, match=f"^p.csv: .*{message}"):
        read_people(people(tmp_path, text, **settings))
