"""People's results cut down to what a study uses, so that an export passes on nothing else."""

import csv
import io

from core.inputs.rows import GUARDED
from core.people.reading import read_people
from core.people.settings import PeopleSettings
from core.work import cancellable


def minimal(people: PeopleSettings) -> PeopleSettings:
    """The same results from one clean CSV file, which holds only the rows and columns that are used."""
    trials = read_people(people).trials
    used = {key: column for key, column in trials.columns.items() if column.name} | {"score": trials.score}
    if "participant" in used:
        used = {key: column for key, column in used.items() if key not in ("n", "sd")}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(used)
    writer.writerows(cancellable(zip(*(c.recoded(_guarded).take(trials.ledger.kept).texts for c in used.values()))))
    file = people.file.parts[0].with_data(text.getvalue().encode("utf-8-sig"), "people.csv")
    out_of = people.out_of if len(trials.sources) == 1 else 1
    kept = {"out_of": out_of, "all_rows": True, "of_experiment": people.of_experiment, "caption": people.caption}
    return PeopleSettings.parse({"file": file} | {key: key for key in used} | kept)


def _guarded(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running a cell as a formula; reading takes it off again."""
    return f"'{cell}" if GUARDED.match(f"'{cell}") else cell
