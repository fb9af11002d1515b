"""People's results cut down to what a study uses, so that an export passes on nothing else."""

import csv
import hashlib
import io
from dataclasses import replace

from core.people.reading import _column, level
from core.people.settings import COLUMNS, PeopleSettings


def minimal(people: PeopleSettings) -> PeopleSettings:
    """The same results from one clean CSV file, which holds only the rows and columns that are used."""
    header, *rows = people.table()
    for name, _, value in (wanted.partition("=") for wanted in people.only.split(";") if wanted.strip()):
        rows = [row for row in rows if level(row.cell(_column(header, "only", name.strip()))) == level(value)]
    used = {key: _column(header, key, getattr(people, key)) for key in COLUMNS if getattr(people, key)}
    text = io.StringIO()
    csv.writer(text).writerows([list(used), *(map(row.cell, used.values()) for row in rows)])
    data = text.getvalue().encode("utf-8-sig")
    file = replace(people.file.parts[0], name="people.csv", checksum=hashlib.sha256(data).hexdigest(), data=data)
    return people.replace(file=file, only="", sheet="", encoding="", **{key: key for key in used})
