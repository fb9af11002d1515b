"""People's results: tables as they are saved, scores, and the groups made from them."""

import math

import numpy as np
import pytest

from core.errors import InputError
from core.people.minimal import minimal
from core.people.overview import people_table, rows_table, summary
from core.people.reading import read_people
from tests.core.tables import by_person, folder_of, people, said, scores, written

CLEAN = "id,condition,correct\n007,1,1\n007,1,0.5\n7,1,0\n7,1,0.5\nNA,2,1\nNA,2,1\n"
THREE = {"s1": 0.5, "s2": 0.75, "s3": 1}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("id", "ID").replace("correct", " Correct "),
        CLEAN.replace(",", " "),
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace(";1;", ";1,0;") + ";;;\n",
        "Pilot, March\n,,\n\n" + CLEAN.replace("\n7", "\n\n7"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("0.5", "50%").replace(";1\n", ";TRUE\n"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    data = read_people(people(tmp_path, text))
    assert scores(data) == {"1": [0.75, 0.25], "2": [1]} and not data.notes


@pytest.mark.parametrize(
    "text",
    [
        '"","subject","accuracy"\n"1","s1",0.5\n"2","s2",0.75\n"3","s3",1',  # R's write.csv
        '"subject" "accuracy"\n"1" "s1" 0.5\n"2" "s2" 0.75\n"3" "s3" 1',  # write.table
        '"subject"\t"accuracy"\n"1"\t"s1"\t0.5\n"2"\t"s2"\t0.75\n"3"\t"s3"\t1',
        ",subject,accuracy\n0,s1,0.5\n1,s2,0.75\n2,s3,1.0",  # pandas
        "STRING\tINTEGER\tSTRING\nEXPNAME\tVARIABLE\tVARIABLE\n1\t1\t1\nsubject\tage\taccuracy\n"
        "s1\t9\t.5\ns2\t9\t.75\ns3\tNULL\t1",  # E-Prime
        "subject,accuracy\n(code),(share)\ns1,0.5\ns2,0.75\ns3,1",
        "subject,age,accuracy\nWho,Age in years,Share right\ns1,9,0.5\ns2,9,0.75\ns3,9,1",
        "Pilot,March\nsubject,accuracy\ns1,0.5\ns2,0.75\ns3,1",
        "subject,accuracy\ns1,0.5\nAccuracy,Subject\n0.75,s2\nsubject,age,accuracy\ns3,9,1",  # joined end to end
    ],
)
def test_headers_as_programs_write_them(tmp_path, text):
    assert by_person(people(tmp_path, text)) == THREE
    assert by_person(written(tmp_path, text, score="accuracy", participant="subject")) == THREE


@pytest.mark.parametrize("copies", [1, 2])
def test_a_survey_with_three_lines_of_headings(tmp_path, copies):
    head = 'ResponseId,Finished,SC0\nResponse ID,Finished,Score\n"{""Id"":""r""}","{""Id"":""f""}","{""Id"":""s""}"\n'
    text = head + "R_1,1,12\nR_2,1,9\n" + head * (copies - 1) + "R_3,1,15\n"
    assert by_person(people(tmp_path, text, out_of=16)) == {"R_1": 0.75, "R_2": 0.5625, "R_3": 0.9375}


def test_a_header_that_recurs_is_no_correct_answer(tmp_path):
    text = "".join(f"participant,trial,correct\n{who},1,1\n{who},2,0\n" for who in "abc")
    assert by_person(people(tmp_path, text)) == dict.fromkeys("abc", 0.5)


def test_a_row_for_each_person_condition_or_item(tmp_path):
    assert scores(read_people(people(tmp_path, "score\n18\n27", out_of=36))) == {"": [0.5, 0.75]}
    group = read_people(people(tmp_path, "condition,mean,sd,n\nx,0.7,0.2,16")).groups["", "x"]
    assert (group.mean, group.sem, group.answers) == (0.7, 0.05, None)
    group = read_people(people(tmp_path, "item,foil,mean,n\nab,ba,0.5,9\nab,bc,1,9")).groups["", ""]
    assert group.mean == 0.75 and group.pairs == {("ab", "ba"): [("", 0.5)], ("ab", "bc"): [("", 1)]}


def test_counts_are_pooled_by_their_trials(tmp_path):
    group = read_people(people(tmp_path, "id,length,trials,correct\na,2,10,9\na,3,2,0\nb,2,4,1")).groups["", ""]
    assert group.scores == {"a": 0.75, "b": 0.25} and group.answers.person.tolist() == ["a", "a", "b"]
    assert np.array([group.answers.length, group.answers.correct, group.answers.trials]).tolist() == [
        [2, 3, 2],
        [9, 0, 1],
        [10, 2, 4],
    ]


@pytest.mark.parametrize(
    ("cells", "settings", "correct", "trials"),
    [
        ("1 0", {}, [1, 0], 1),
        ("12 8", {"out_of": 16}, [12, 8], 16),
        ("0.75 0.5", {"out_of": 16}, [12, 8], 16),
        ("0.75 0.5", {"trials": "of"}, [6, 4], 8),
        ("75 50", {"out_of": 100, "trials": "of"}, [6, 4], 8),
        ("75 50", {"out_of": 100}, [0.75, 0.5], math.nan),
        ("0.75 0.5", {"out_of": 100}, [0.75, 0.5], math.nan),
        ("100% 0%", {}, [1, 0], math.nan),
    ],
)
def test_the_number_of_trials_is_known_only_from_counts(tmp_path, cells, settings, correct, trials):
    text = "id,of,score\na,8,{}\nb,8,{}".format(*cells.split())
    answers = read_people(people(tmp_path, text, **settings)).groups["", ""].answers
    assert answers.correct.tolist() == correct and answers.trials.tolist() == pytest.approx([trials] * 2, nan_ok=True)


CHOSEN = "participant,word,foil,chosen\na,lo mu,ke fi,lo mu\na,fi da,su ne,su ne\n"
CHOSEN += "b,lo mu,ke fi,Lomu.wav\nb,fi da,su ne,fi-da"


@pytest.mark.parametrize("keys", [{"score": "chosen"}, {"response": "chosen", "answer": "word"}])
def test_a_choice_is_compared_with_the_word(tmp_path, keys):
    assert by_person(written(tmp_path, CHOSEN, participant="participant", **keys)) == {"a": 0.5, "b": 1}
    assert by_person(people(tmp_path, CHOSEN)) == {"a": 0.5, "b": 1}


def test_case_counts_where_items_differ_by_it(tmp_path):
    assert by_person(people(tmp_path, "id,word,foil,chosen\na,aB,Ab,Ab\na,aB,Ab,aB")) == {"a": 0.5}
    assert by_person(people(tmp_path, "id,correct,key\na,f,F\na,j,['j']\na,j,f\na,f,None")) == {"a": 0.5}


@pytest.mark.parametrize("marked", [False, True])
def test_results_from_our_own_trial_list(tmp_path, marked):
    """Its column `correct` is the word's position. This person is always wrong."""
    text = "trial,first,second,correct,word,foil,resp.keys,resp.corr,participant\n"
    text += "1,ab,ba,1,ab,ba,2,0,p\n2,dc,cd,2,cd,dc,1,0,p\n"
    text = text if marked else text.replace(",resp.corr", "").replace(",0,p", ",p")
    assert by_person(people(tmp_path, text)) == {"p": 0}
    assert by_person(written(tmp_path, text, score="correct", participant="participant", out_of=2)) == {"p": 0}


def test_a_file_for_each_person(tmp_path):
    files = {
        "01.csv": "intro.keys,resp.keys,resp.corr,participant,\nspace,,,01,\n,f,1,01,\n,f,0,01,\n,f,0,01,\n,f,0,01,",
        "02.csv": "participant;resp.corr;resp.keys\n02;1;j\n;1;f\n;1;f\n;1;f",
        "02 copy.csv": "participant;resp.corr;resp.keys\n02;1;j\n;1;f\n;1;f\n;1;f",
        "ann.csv": "resp.keys,Resp.Corr\nf,1\nj,0\nf,1\nj,0",
        "aborted.csv": "intro.keys,participant\nspace,04",
        "empty.csv": "",
    }
    settings = folder_of(tmp_path, files)
    assert by_person(settings) == {"01": 0.25, "02": 1, "ann": 0.5}
    assert all(part in said(settings) for part in ("aborted.csv", "empty.csv", "copy of another", "named after it"))


def test_a_file_whose_scores_have_another_name_is_not_passed_over(tmp_path):
    files = {"a.csv": "id,rt,correct\na,9,1\na,9,0", "b.csv": "id,rt,hit\nb,9,1\nb,9,1"}
    with pytest.raises(InputError, match=r"line 2 of b\.csv: its header has no column 'correct'"):
        read_people(folder_of(tmp_path, files))


def test_trials_without_a_participant_column_are_not_taken_for_people(tmp_path):
    data = read_people(people(tmp_path, "who,correct\na,1\na,0\nb,1"))
    assert math.isnan(data.groups["", ""].n) and "choose the Participant column" in data.notes[0].text


def test_doubts_are_reported(tmp_path):
    notes = said(people(tmp_path, "id,phase,correct\na,test,1\nb,test,1\nc,practice,0\nc,test,1\nd,test,NA"))
    assert all(part in notes for part in ("line 6 is left out (no score)", "not c (2)", "only to: phase != practice"))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("id,correct\n\na,75", {}, "line 3: 75 is not from 0 to 1; set out_of"),
        ("id,correct\na,maybe", {}, "line 2: 'maybe' is not a number"),
        ("id,correct\na,maybe\nb,1\nc,0", {}, "line 2: 'maybe' is not a number"),
        ("id,correct\na,1\nb,0,75\nc,1", {}, "line 3: it has more cells than the header"),
        ("id\tcorrect\n1\t1\t0\n2\t0\t1", {}, "line 2: it has more cells than the header"),
        ("id,correct\n1,75,5\n2,80,5", {"out_of": 100}, "line 2: it has more cells than the header"),
        ("id,correct\na,1\n,0\nb,1", {}, "line 3: it has a score but no participant"),
        ("id,correct\n1.2E+11,1", {}, "line 2: a spreadsheet has rounded the id"),
        ("id,correct\na,1", {"score": "corect"}, "no column 'corect'. Did you mean 'correct'"),
        ("id,correct,correct\na,1,0", {}, "2 columns called 'correct'"),
        ("mean,n\n0.5,10\n0.6,10", {}, "line 2 and line 3 are means of one condition"),
        ("id,score\na,75\nb,0.5", {"out_of": 100}, "line 3: is 0.5 a share or a percentage"),
        ("id,score\na,1\na,0\na,1\na,1", {"out_of": 4}, "set out_of to 1"),
        ("id,score,trials\na,5,4", {}, "line 2: 5 is not from 0 to its 'trials'"),
        ("id,key,answer\na,f,1\na,j,2", {}, "must name the choices in the same way"),
        ("id,response,answer\na,0,1\na,1,2", {}, "must name the choices in the same way"),
        ("id,first,second,correct\na,x,y,1\na,y,x,2", {"score": "correct"}, "is the word's position"),
    ],
)
def test_refusals_name_the_file_and_line(tmp_path, text, settings, message):
    with pytest.raises(InputError, match=f"^p.csv: .*{message}"):
        read_people(people(tmp_path, text, **settings))


PRIVATE = "name,id,consent,word,chosen\nAnn,=1,yes,ab,ab\nAnn,=1,yes,cd,dc\nBob,2,no,ab,ab\nCy,3,yes,ab,ab"


def test_the_minimal_table_has_only_what_is_used(tmp_path):
    small = minimal(people(tmp_path, PRIVATE, only="consent = yes"))
    assert small.file.text() == "participant,item,score\n'=1,ab,1\n'=1,cd,0\n3,ab,1\n"
    assert by_person(small) == {"=1": 0.5, "3": 1} and minimal(small) == small


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("1,a 2,b 3,b", "3 people in 2 conditions."),
        ("1,a 2,a 1,b 2,b", "2 people in 2 conditions."),
        ("1,a 2,a 1,b 3,b", "3 people in 2 conditions, or 4 if ids start again in each."),
    ],
)
def test_the_overview_counts_a_person_once(tmp_path, rows, said):
    text = "id,condition,correct\n" + "".join(f"{row},1\n" for row in rows.split())
    assert summary(read_people(people(tmp_path, text))).startswith(said)


def test_the_overview_says_what_became_of_each_row(tmp_path):
    settings = people(tmp_path, PRIVATE, only="consent = yes")
    data = read_people(settings)
    assert summary(data) == "2 people, mean .750. 3 rows counted, 1 left out."
    assert people_table(data)["trials"].tolist() == [2, 1] and people_table(data)["correct"].tolist() == [1, 1]
    assert rows_table(settings.table(), data)["for person"].tolist() == ["=1", "=1", "", "3"]
    left_out = rows_table(settings.table(), data, left_out=True)
    assert (*left_out["line"], *left_out["left out because"], *left_out["name"]) == (4, "fails consent = yes", "Bob")
