"""A clean table, rewritten with any mix of habits, gives the same result or a refusal, and never another number."""

import csv
import io
from pathlib import Path
from statistics import fmean, pstdev

import pytest
from hypothesis import event, given, seed, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.inputs.attachment import Attachment, FileSet
from core.people.minimal import minimal
from core.people.overview import people_table, rows_table
from core.people.reading import read_people
from core.people.settings import PeopleSettings
from tests.core.tables import by_person

HABITS = "title row_names labels joined files shuffled screens practice summaries words choices padded footer bom"
QUICK = settings(max_examples=250, deadline=None, database=None)
answers = st.lists(st.lists(st.booleans(), min_size=2, max_size=6), min_size=2, max_size=5)
habits = st.sets(st.sampled_from(HABITS.split()))


def attached(*texts):
    blank = Attachment("", "", b"", Path(), 0)
    files = [blank.with_data(text.encode(), f"{at}.csv") for at, text in enumerate(texts)]
    return files[0] if len(files) == 1 else FileSet.of(Path(), ["."], files)


def rows_of(who, trials, habits):
    said = ("FALSE", "TRUE") if "words" in habits else (0, 1)
    rows = [(who, 1, "practice", "button", "f", "f", said[1])] * ("practice" in habits)
    for at, right in enumerate(trials, 1):
        rows += [(who, at, "test", "fixation", "", "fj"[at % 2], said[0])] * ("screens" in habits)
        rows.append((who, at, "test", "button", "fj"[(at + 1 - right) % 2], "fj"[at % 2], said[right]))
    return rows


def rewritten(blocks, header, habits, separator, random):
    """The text of one file. Each of the blocks is a person's rows, and the last may be summaries."""
    text, order = io.StringIO(), list(range(len(header)))
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(text, delimiter=separator, lineterminator=random.choice(["\n", "\r\n", "\r"]), quoting=quoting)

    def write(row, name=""):
        cells = [str(row[at]).replace(".", "," if separator == ";" else ".") for at in order]
        writer.writerow([name] * ("row_names" in habits) + cells + [""] * ("padded" in habits))

    writer.writerows([["Pilot", "March 2024"], []] * ("title" in habits))
    for at, rows in enumerate(blocks):
        if not at or "joined" in habits:
            if "shuffled" in habits and not (at and "labels" in habits):
                random.shuffle(order)
            write(header)
            if "labels" in habits:
                write([f'{{"ImportId":"{name}"}}' for name in header])
        for number, row in enumerate(rows, 1):
            write(row, number)
    return "\ufeff" * ("bom" in habits) + text.getvalue() + "END OF FILE" * ("footer" in habits)


def check(people, truth):
    try:
        found = by_person(people)
    except InputError as error:
        event(f"refused: {str(error)[-50:]}")
        return False
    assert found == pytest.approx(truth) and by_person(minimal(people)) == found
    return True


@seed(1)
@QUICK
@given(answers, habits, st.sampled_from(",;\t"), st.randoms(use_true_random=True))
def test_trials(answers, habits, separator, random):
    truth = {f"s{at}": fmean(trials) for at, trials in enumerate(answers)}
    header = ("subject", "trial", "phase", "zone_type", "response", "answer", "correct")
    blocks = [rows_of(who, trials, habits) for who, trials in zip(truth, answers)]
    if "summaries" in habits:
        blocks[-1].append(("Mean", "", "test", "", "", "", round(fmean(truth.values()), 3)))
    texts = [
        rewritten(some, header, habits, separator, random) for some in (zip(blocks) if "files" in habits else [blocks])
    ]
    keys = {"response": "response", "answer": "answer"} if "choices" in habits else {"score": "correct"}
    keys |= {"file": attached(*texts), "participant": "subject", "only": "phase != practice"}
    assert check(PeopleSettings.parse(keys), truth) or "choices" in habits


@seed(2)
@QUICK
@given(answers, habits, st.sampled_from(",;\t"), st.randoms(use_true_random=True))
def test_accuracies(answers, habits, separator, random):
    ids = random.choice([["1", "2", "3", "4", "5"], ["Ann", "Max", "NA", "Bo", "Cy"]])
    truth = {who: round(fmean(trials), 2) for who, trials in zip(ids, answers)}
    shown = "{:.0%}" if "words" in habits else "{}"
    blocks = [[(who, 20, shown.format(score))] for who, score in truth.items()]
    if "summaries" in habits:
        names = random.choice([("Mean", "SD"), ("Average", "Spread"), ("M", "SD")])
        blocks[-1] += [(name, "", shown.format(round(f(truth.values()), 2))) for name, f in zip(names, (fmean, pstdev))]
    file = attached(rewritten(blocks, ("subject", "age", "accuracy"), habits, separator, random))
    assert check(PeopleSettings.guessed(file), truth) or "summaries" in habits


CELLS = 'id correct trials n sd word response answer type trial 0 1 2 .5 75% a b Mean SD NA #REF! { " 1e99 -1'
tables = st.lists(st.lists(st.sampled_from([*CELLS.split(), ""]), max_size=5).map(",".join), max_size=7).map("\n".join)


@seed(3)
@QUICK
@given(st.lists(tables, min_size=1, max_size=2), st.sampled_from(["", "id,correct\n", "id,type,response,correct\n"]))
def test_any_text_is_read_or_refused(texts, header):
    try:
        people = PeopleSettings.guessed(attached(*(header + text for text in texts)))
        data = read_people(people)
    except InputError as error:
        assert error.section == "people"
        return
    means = [group.mean for group in data.groups.values()]
    assert all(0 <= mean <= 1 for mean in means) and people_table(data) and rows_table(people.table(), data)
    assert [group.mean for group in read_people(minimal(people)).groups.values()] == means
