"""Rows of cells from delimited text or a workbook. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment, tidy
from core.work import cancellable

MAX_ROWS = 2_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
GUARDED = re.compile(r"^'(?='*[=+\-@])")  # the apostrophe with which exports stop a formula


class Row(NamedTuple):
    line: int  # in the file, from 1
    cells: tuple[str, ...]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def file_rows(file: Attachment, sheet: str = "", encoding: str = "") -> list[Row]:
    """The rows of a text file, or of a workbook's sheet (the first, unless one is named)."""
    if not file.name.lower().endswith(WORKBOOKS):
        text = file.text(encoding)
        with error_context(file.name):
            return text_rows(text)
    from python_calamine import CalamineError, CalamineWorkbook

    with error_context(file.name):
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
            if sheet and sheet not in book.sheet_names:
                raise InputError(f"there is no sheet '{sheet}', only {', '.join(book.sheet_names)}")
            cells = book.get_sheet_by_name(sheet or book.sheet_names[0], load_merged_cells=False).to_python(
                skip_empty_area=False
            )
        except CalamineError as error:
            raise InputError(f"this workbook cannot be read ({error})") from None
        return _kept((line, map(_as_text, row)) for line, row in enumerate(cells, 1))


def text_rows(text: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=_separator(text), skipinitialspace=True, strict=True)
    try:
        return _kept((reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: a quotation mark is misplaced or never closed ({error})") from None


def _separator(text: str) -> str:
    """The one that cuts the most of the first lines into the same number of cells."""
    lines = list(islice(filter(str.strip, io.StringIO(text[:100_000])), 50))

    def agreement(separator: str) -> int:
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    return max("\t;,|", key=agreement)


def _as_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else tidy(str(cell))


def _kept(rows: Iterable[tuple[int, Iterable[str]]]) -> list[Row]:
    kept: list[Row] = []
    for line, raw in cancellable(rows):
        cells = tuple(GUARDED.sub("", cell) if cell[:1] == "'" else cell for cell in map(str.strip, raw))
        if any(cells):
            kept.append(Row(line, cells))
        if len(kept) > MAX_ROWS:
            raise InputError(f"more than the limit of {MAX_ROWS:,} rows")
    return kept


def heading(name: str) -> str:
    """A column's name without the case and punctuation in which people differ."""
    return re.sub(r"[\W_]+", "", name).casefold() or name
