import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart

from core.errors import InputError
from core.inputs.attachment import Attachment
from core.inputs.rows import Row, file_rows
from core.people.settings import PeopleSettings
from tests.core.tables import by_person, said

RIGHT = {"007": 0.75, "7": 0.25, "NA": 1}


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in (["Pilot"], [], ["id", "correct"], ["007", 0.75], [7, 0.25], ["NA", 1]):
        book.active.append(row)
    return book


def saved(folder, book):
    book.save(folder / "p.xlsx")
    return Attachment.read(folder / "p.xlsx")


def opened(folder, book, **settings):
    return PeopleSettings.guessed(saved(folder, book)).replace(**settings)


def test_a_workbook(tmp_path, book):
    book.active["B6"] = True
    assert by_person(opened(tmp_path, book)) == RIGHT


def test_cells_keep_their_places(tmp_path):
    book = openpyxl.Workbook()
    book.active["C3"], book.active["D5"] = "a", 2.0
    assert file_rows(saved(tmp_path, book)) == [Row(3, ("", "", "a", "")), Row(5, ("", "", "", "2"))]


def test_a_cell_shown_as_a_percentage(tmp_path, book):
    book.active["B4"].number_format = book.active["B6"].number_format = "0%"
    book.active["B5"] = 25
    assert by_person(opened(tmp_path, book, out_of=100)) == RIGHT


def test_the_first_sheet_that_shows_cells_is_read(tmp_path, book):
    hidden = book.create_sheet("old", 0)
    hidden.append(["id", "correct"]), hidden.append(["x", 0])
    hidden.sheet_state = "hidden"
    book.create_sheet("blank", 0)
    book.create_chartsheet("chart", 0).add_chart(BarChart())
    settings = opened(tmp_path, book)
    assert by_person(settings) == RIGHT and "sheet 'Sheet' is read" in said(settings)
    assert by_person(settings.replace(sheet="old")) == {"x": 0}
    with pytest.raises(InputError, match="no sheet 'chart', only blank, old, Sheet"):
        by_person(settings.replace(sheet="chart"))


@pytest.mark.parametrize("style", ["General", "0%"])
def test_an_error_in_a_cell_is_reported(tmp_path, book, style):
    book.active.append(["x", "#DIV/0!"])
    book.active["B4"].number_format = style
    settings = opened(tmp_path, book)
    assert by_person(settings) == RIGHT
    assert "line 7 is left out (the score is an error, such as #DIV/0!)" in said(settings)


def test_a_stray_cell_far_away(tmp_path, book):
    """The rectangle up to it has 17 billion cells."""
    book.active["XFD1048576"] = "x"
    assert by_person(opened(tmp_path, book)) == RIGHT


def test_a_far_cell_in_an_open_document_is_refused(tmp_path):
    far = '<table:table-row table:number-rows-repeated="999999"></table:table-row><c number-columns-repeated="99"/>'
    with zipfile.ZipFile(tmp_path / "p.ods", "w") as archive:
        archive.writestr("content.xml", far + '<c office:value-type="string"/>')
    with pytest.raises(InputError, match="a cell near row 1,000,000 is too far out"):
        file_rows(Attachment.read(tmp_path / "p.ods"))


@pytest.mark.parametrize("data", [b"not a workbook", b"PK\3\4 cut short"])
def test_a_damaged_workbook(tmp_path, data):
    (tmp_path / "bad.xlsx").write_bytes(data)
    with pytest.raises(InputError, match=r"bad\.xlsx: this workbook cannot be read"):
        PeopleSettings.guessed(Attachment.read(tmp_path / "bad.xlsx"))
