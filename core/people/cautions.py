"""Warnings about rows that are counted, but that the researcher may not want counted."""

import re
from collections import Counter

import numpy as np

from core.inputs.rows import heading
from core.outputs.notes import Note
from core.people.only import comparisons
from core.people.settings import PeopleSettings
from core.people.trials import NO_SCORE, Trials
from core.wording import listing
from core.work import cancellable

STAGE = re.compile(r"phase|block|status|stage|task|type|display|procedure|running|part$|channel")
NOT_THE_TEST = re.compile(r"practi[cs]e|training|preview|warm.?up|example|catch|attention|spam|rejected", re.IGNORECASE)
FLAGS = {"finished": 0, "complete": 0, "completed": 0, "consent": 0, "practice": 1, "exclude": 1, "excluded": 1}


def cautions(trials: Trials, people: PeopleSettings) -> list[Note]:
    return [Note(text) for text in _uneven(trials) + _not_the_test(trials, people)]


def _uneven(trials: Trials) -> list[str]:
    """Trials without a score count too, so that a missed response raises no alarm."""
    ledger, columns = trials.ledger, [trials.columns[key] for key in ("experiment", "condition", "participant")]
    if not columns[-1].name or trials.columns["trials"].name:
        return []
    scored, listed = (
        Counter(cancellable(zip(*(column.take(rows).texts for column in columns))))
        for rows in (ledger.kept, (ledger.kept | ledger.left_out(NO_SCORE)) & ~columns[-1].empty)
    )
    usual, usually_listed = (Counter(counts.values()).most_common(1)[0][0] for counts in (scored, listed))
    odd = [
        f"{' '.join(filter(None, who))} ({count})"
        for who, count in cancellable(scored.items())
        if count != usual and listed[who] != usually_listed
    ]
    return [f"unequal trial counts. Most ids have {usual}, but not {listing(odd)}. Is an id shared?"] if odd else []


def _not_the_test(trials: Trials, people: PeopleSettings) -> list[str]:
    """Practice, previews and unfinished sessions, in columns that the study says nothing about."""
    table, kept, found = trials.ledger.table, trials.ledger.kept, []
    settled = {comparison.column for comparison in comparisons(people.only)} | {c.name for c in trials.columns.values()}
    for name in table.names[:300]:
        key = heading(name)
        if key in map(heading, settled) or not (key in FLAGS or STAGE.search(key)):
            continue
        column = table.column(name)
        marked = (
            column.numbers == FLAGS[key]
            if key in FLAGS
            else column.map(lambda text: bool(NOT_THE_TEST.search(text[:40])))
        )
        if (rows := kept & marked).any() and not np.array_equal(rows, kept):
            value = column[rows.argmax()][:40]
            counted = f"{trials.ledger.describe(rows)} counted although {name} is '{value}'"
            found.append(f"{counted}. To leave such rows out, set only to: {name} != {value}")
    return found[:3]
