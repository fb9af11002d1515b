"""People's results: a table, and which of its columns hold what."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLabel

from core.errors import InputError
from core.inputs.attachment import Attachment
from core.inputs.rows import heading
from core.outputs.table import Table, column
from core.people.reading import read_people
from core.people.settings import COLUMNS, PeopleSettings
from core.settings import specs
from core.study.matching import matched
from core.study.study import Study
from core.wording import counted
from core.work import Work
from rrgui.panels.base import FilePanel
from rrgui.panels.form import Form, rows
from rrgui.state.session import Session
from rrgui.views.table import TableView
from rrgui.widgets.controls import Dropdown, Message, button, tip
from rrgui.widgets.layout import box, configured, holding, row

EMPTY = "Open a CSV or Excel file with a row for each trial, each person or each condition, to compare."


class Reading(NamedTuple):
    """The top of the table, and how it was understood."""

    head: Table
    summary: str
    bad: bool


class PeoplePanel(FilePanel):
    question = "Open people's results"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reader, edit = session.workers.new(), partial(session.edit_part, "people")
        self._read: tuple = ()
        self.summary, self.head = Message(), TableView("The top of the table", session.workers.new())
        self.head.setFixedHeight(104)
        self.remove = button("Remove", "Takes these people out of the study.", lambda: session.edit(people=None))
        self.columns, pickers = {}, rows()
        for key in COLUMNS:
            spec = specs(PeopleSettings)[key]
            self.columns[key] = Dropdown(spec.label, partial(edit, key))
            self.columns[key].setToolTip(tip(spec.help))
            pickers.addRow(configured(QLabel(spec.label), minimumWidth=118), self.columns[key])
        self.form = Form(PeopleSettings, edit, [key for key in specs(PeopleSettings) if key not in COLUMNS])
        self.details = holding(box(pickers, self.form, self.head, spacing=3))
        opening = button("Open results…", "Reads people's results from a CSV or Excel file.", self.ask)
        self.hold(box(row(opening, self.remove, None), self.summary, self.details, None))

    @staticmethod
    def read(file: Attachment, study: Study) -> PeopleSettings:
        return PeopleSettings.guessed(file, study.people)

    def use(self, people: PeopleSettings) -> None:
        self.session.edit(people=people)

    def catch_up(self) -> None:
        study = self.session.study
        self.details.setVisible(study.people is not None)
        self.remove.setEnabled(study.people is not None)
        if not study.people:
            self._reader.abandon()
            self._read = ()
            self.summary.say(EMPTY)
        elif self._read != (key := (study.people.cache_key, [condition.title for condition in study.conditions])):
            self._read = key
            self.form.show_values(study.people)
            self._reader.submit(
                partial(_reading, study), partial(self._show, study.people), partial(self.summary.say, bad=True)
            )

    def _show(self, people: PeopleSettings, reading: Reading) -> None:
        self.summary.say(reading.summary, reading.bad)
        self.head.show_table(lambda: reading.head)
        for key, choice in self.columns.items():
            wanted = getattr(people, key)
            named = [name for name in reading.head if heading(name) == heading(wanted)]
            choice.offer(
                {"": "—"} | {name: name for name in reading.head}, wanted if wanted in named else "".join(named[:1])
            )


def _reading(study: Study, _: Work) -> Reading:
    assert study.people
    header, *body = study.people.table()[:21]
    head = {name: column([line.cell(at) for line in body]) for at, name in enumerate(header.cells[:300]) if name}
    try:
        groups, (found, notes) = read_people(study.people).groups, matched(study)
    except InputError as error:
        return Reading(head, str(error), True)
    people = sum(group.n for group in groups.values())
    who = f"{people:,.0f} people" if people == people else "means"
    summary = f"{study.people.file.name}: {who} in {counted(len(groups), 'condition')}."
    remarks = (note.text.removeprefix(f"{study.people.file.name}: ") for note in notes)
    return Reading(head, "\n".join([summary, *(note[0].upper() + note[1:] for note in remarks)]), not found)
