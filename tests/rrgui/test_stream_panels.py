"""The Stream and Test panels show what was understood, and let the user settle what was not."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


def opened(ui, panel, name, text, encoding="utf-8"):
    (ui.folder / name).write_text(text, encoding=encoding)
    ui.window.inputs.setCurrentWidget(panel)
    panel.open(ui.folder / name)
    ui.settle()
    return panel


def test_an_unclear_table_is_kept_until_its_column_is_chosen(ui):
    panel = opened(ui, ui.window.stream, "s.csv", "n,left,right\n1,lo,fi\n2,mu,da\n3,lo,su")
    column = ui.form(panel).editors["column"]
    assert "left, right" in panel.trouble.text() and column.isVisible()
    ui.type(column, "right")
    ui.settle()
    assert "3 units, 3 unit types" in panel.counts.text() and "Columns not used: n, left." in panel.notes.plain_text()
    opened(ui, panel, "s.txt", "lo mu ke")
    assert not column.isVisible() and not panel.notes.isVisible()


def test_the_encoding_can_be_set_for_a_file_that_needs_it(ui):
    panel = opened(ui, ui.window.stream, "s.txt", "bé bè bê dü dö dä", "mac-roman")
    ui.type(ui.form(panel).editors["encoding"], "mac-roman")
    ui.settle()
    assert "(Mac Roman)" in panel.counts.text() and "6 unit types" in panel.counts.text()


def test_characters_are_offered_where_spaces_may_mark_words(ui):
    panel = opened(ui, ui.window.stream, "s.txt", "D6 dOgi Iz hir\nlUk &t D6 bUk\n6 bIg b7 rAnz")
    assert "“A character a unit”" in panel.notes.plain_text()
    QTest.mouseClick(panel.characters, Qt.MouseButton.LeftButton)
    ui.settle()
    assert "31 units" in panel.counts.text() and "12 words" in panel.counts.text() and not panel.characters.isVisible()


def test_a_grammar_without_arrows_opens_as_a_grammar(ui):
    panel = opened(ui, ui.window.stream, "rules.txt", "1 ROOT S\n1 S N V\n3 N cat\n1 N dog\n1 V runs")
    assert "3 unit types" in panel.counts.text() and "taken as words: cat, dog, runs" in panel.notes.plain_text()


def test_columns_of_foils_can_be_made_one_trial(ui):
    opened(ui, ui.window.stream, "s.txt", "lo mu ke fi da su")
    panel = opened(ui, ui.window.testing, "t.csv", "word,partword,nonword\nlomuke,kefida,lodasu")
    assert panel.summary.text() == "2 pairs from t.csv"
    ui.type(panel.form.editors["alternatives"], "3")
    ui.settle()
    assert panel.summary.text() == "1 trial of 3 items from t.csv"


def test_thousands_in_a_list_of_counts(ui):
    form = ui.form(ui.window.stream)
    ui.type(form.editors["counts"], "600,1,200,2,400")
    assert "may part values, or belong to a number" in form.notes["counts"].text()
    ui.type(form.editors["counts"], "600, 1,200, 2,400")
    assert ui.session.study.stream.counts == (600, 1200, 2400)
