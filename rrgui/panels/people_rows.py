"""A window that shows which rows of people's results count for whom, and which were left out and why."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from core.outputs.notes import Note
from core.people.overview import people_table, rows_table
from core.people.reading import PeopleData
from core.people.table import ResultsTable
from rrgui.state.session import Session
from rrgui.views.table import TableView
from rrgui.widgets.controls import button
from rrgui.widgets.layout import box, configured, holding, row, tabbed
from rrgui.widgets.notes import NoteList


class RowsWindow(QDialog):
    """It stays open beside the panel, and follows the choices made there."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("People's results, as they were read")
        self.summary, self.notes = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), NoteList(8)
        self.summary.setStyleSheet("font-weight: bold")
        self.people, self.rows, self.left_out = views = [
            TableView(name, session.workers.new()) for name in ("People", "All rows", "Rows left out")
        ]
        pages = [holding(box(row(None, view.search), view, margin=2)) for view in views]
        self.pages = tabbed("What was read", dict(zip(("People", "All rows", "Left out"), pages)))
        close = configured(button("Close", "Closes this window.", self.close), autoDefault=False)
        self.setLayout(box(self.summary, self.notes, (self.pages, 1), row(None, close), margin=10))
        self.resize(880, 600)

    def show_reading(
        self, summary: str, notes: list[Note], table: ResultsTable | None, data: PeopleData | None
    ) -> None:
        """Without `data` the table could not be understood, and is shown as it is."""
        self.summary.setText(summary)
        self.notes.show_notes(notes)
        left_out = int((~data.trials.ledger.kept).sum()) if data else 0
        self.people.show_table(partial(people_table, data) if data else dict)
        self.rows.show_table(partial(rows_table, table, data) if table else dict)
        self.left_out.show_table(partial(rows_table, table, data, True) if table and left_out else dict)
        self.pages.setTabText(2, f"Left out ({left_out:,})")
        self.pages.setTabEnabled(0, data is not None)
        self.pages.setTabEnabled(2, left_out > 0)
