"""The real window, used as people use it."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QInputDialog,
    QLineEdit,
    QPlainTextEdit,
)

from core.models import MODELS
from core.streams.sentences import Clauses, Rules
from rrgui.cli import main
from rrgui.window import help
from tests.helpers import rows_of


def press(ui, keys):
    combination = QKeySequence(keys)[0]
    QTest.keyClick(ui.window, combination.key(), combination.keyboardModifiers())
    ui.settle()


def click(ui, view, panel, x, y):
    """On the point (x, y) of one panel of a figure."""
    ui.wait(0.05)
    marks = view.plots[panel].marks
    point = view.mapFromScene(marks.mapToScene(QPointF(*map(float, marks.pixels(x, y)))))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    ui.settle()


def bars(ui):
    return {bar.label: bar.value for bar in ui.window.step.frame.bars}


def test_design_run_step_rewind_export_and_read_back(ui, tmp_path):
    window, stream = ui.window, ui.form(ui.window.stream)
    stream.editors["words"].setPlainText("ba bi\nti tu ka\ngo la\nda ro pi")
    stream.editors["words"].flush()
    ui.type(stream.editors["tokens"], "200")
    ui.type(ui.form(window.model).editors["A"], "0,05")
    window.picker.number.setValue(9)
    ui.settle()
    assert "500 units" in window.stream.counts.text() and window.isWindowModified()
    press(ui, "Space")
    ui.until(lambda: window.step.shown_step > 0)
    press(ui, "Space")
    press(ui, "End")
    final = bars(ui)
    press(ui, "Shift+Left")
    press(ui, "Left")
    assert sum(bars(ui).values()) == sum(final.values()) - 1
    press(ui, "Home")
    assert not bars(ui)
    press(ui, "End")
    for entry, name in (
        ("Save table: Every", "steps"),
        ("Save table: Memory", "memory.csv"),
        ("Save figure: Memory", "bars.svg"),
    ):
        ui.export(entry, tmp_path / name)
    ui.export("Export all", tmp_path)
    ui.settle()
    assert {row["segment"]: float(row["count"]) for row in rows_of(tmp_path / "memory.csv")} == final
    assert sum(row["outcome"] != "ignored" for row in rows_of(tmp_path / "steps.csv")) == sum(final.values())
    assert f">{max(final, key=final.get)}<" in (tmp_path / "bars.svg").read_text()
    out = tmp_path / "first-look-results"
    assert int(rows_of(out / "participants.csv")[8]["memory_size"]) == len(final)
    assert not QImage(str(out / "participants.png")).isNull()
    assert main(["run", str(out / "study.toml"), "--out", str(tmp_path / "again"), "--no-figures"]) == 0
    assert (tmp_path / "again" / "memory.csv").read_bytes() == (out / "memory.csv").read_bytes()


def test_curves_follow_the_slider_and_a_dot_leads_to_its_participant(ui):
    ui.open("frank2010", "results")
    ui.settle()
    view = ui.window.results.view
    before = view.figure.figure.panels[0].series[1].y.tolist()
    ui.form(ui.window.model).editors["D"].slider.setValue(990)
    assert not view.buttons["save"].isEnabled()
    ui.settle()
    assert view.figure.figure.panels[0].series[1].y.tolist() != before and view.buttons["save"].isEnabled()
    ui.window.model.reset.click()
    ui.settle()
    assert view.figure.figure.panels[0].series[1].y.tolist() == before
    ui.pick(view.figures, "participants")
    ui.settle()
    dots = next(series for series in view.figure.figure.panels[2].series if series.targets)
    lowest = int(np.argmin(dots.y))
    click(ui, view.figure, 2, dots.x[lowest], dots.y[lowest])
    assert ui.window.tabs.currentWidget() is ui.window.step and ui.session.watched.condition.experiment == "3"
    (cell,), at = (
        ui.session.results.at(ui.session.watched.condition, ui.session.study.models),
        ui.session.watched.number - 1,
    )
    assert cell.by_participant["score"][at] == dots.y[lowest]
    assert ui.window.step.trace.timeline.panels[1].series[0].y[-1] == cell.by_participant["accuracy"][at]


def test_a_bad_value_is_explained_beside_its_field_and_changes_nothing(ui):
    form, before = ui.form(ui.window.model), ui.session.study
    ui.type(form.editors["B"], "7")
    assert "less than or equal to 1" in form.notes["B"].text() and ui.session.study is before


def test_results_that_an_impossible_design_leaves_behind_are_marked(ui):
    ui.window.tabs.setCurrentWidget(ui.window.results)
    ui.type(ui.form(ui.window.stream).editors["counts"], "90 1 1 1 1 1")
    ui.settle()
    view = ui.window.results.view
    assert "would have to repeat" in ui.window.stream.trouble.text()
    assert (
        view.state.text().startswith("Out of date") and not view.table.isEnabled() and not ui.window.showing().figures
    )
    ui.window.menus.actions["Undo"].trigger()
    ui.settle()
    assert view.table.isEnabled() and not ui.window.stream.trouble.text() and not ui.window.status.message.text()


def test_a_drag_is_undone_as_one_and_redone(ui):
    for notch in (100, 200, 300):
        ui.form(ui.window.model).editors["B"].slider.setValue(notch)
    ui.window.menus.actions["Undo"].trigger()
    assert ui.session.study.models[0].B == 0.923 and not ui.window.isWindowModified()
    ui.window.menus.actions["Redo"].trigger()
    assert ui.form(ui.window.model).editors["B"].number.text() == "0.3"


def test_undo_and_space_work_from_a_number_box(ui):
    number = ui.form(ui.window.model).editors["A"].number
    number.setFocus()
    ui.type(number, "0.5")
    QTest.keySequence(ui.window.windowHandle(), QKeySequence("Ctrl+Z"))
    assert number.text() == "0.008" and ui.session.study.models[0].A == 0.008
    QTest.keyClick(number, Qt.Key.Key_Space)
    assert ui.window.step.transport.playing


def test_tab_goes_down_the_panels_in_order(ui):
    ui.window.stream.kind.setFocus()
    names = []
    for _ in range(22):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        names.append(QApplication.focusWidget().accessibleName())
    assert names[1:3] == ["Words", "Word tokens"] and names.index("Languages") < names.index("Retention A")


def test_a_setting_without_effect_says_why(ui):
    ui.type(ui.form(ui.window.stream).editors["sentence_length"], "0")
    ui.settle()
    assert "no pause" in ui.form(ui.window.model).notes["mu_wp"].text()


def test_memory_is_searched_and_sorted(ui):
    press(ui, "End")
    table = ui.window.step.table
    ui.window.step.memory.setCurrentIndex(1)
    ui.settle()
    table.search.setText("mo")
    table.grid.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    ui.settle()
    shown = [table.cells.index(row, 0).data() for row in range(table.cells.rowCount())]
    assert set(shown) == {label for label in bars(ui) if "mo" in label}
    assert [bars(ui)[label] for label in shown] == sorted(bars(ui)[label] for label in shown)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_can_be_watched(ui, name):
    ui.session.edit(participants=2)
    ui.window.model.change(MODELS[name]())
    ui.settle()
    step = ui.window.step
    empty = step.grab().toImage()
    click(ui, step.timeline, len(step.trace.timeline.panels) - 1, step.trace.time(step.trace.steps) / 2, 0.5)
    assert step.trace.time(step.shown_step) == pytest.approx(step.trace.time(step.trace.steps) / 2, rel=0.05)
    drawn = step.frame.bars or step.frame.choice or step.frame.drawings
    assert step.frame.outcome and drawn and step.grab().toImage() != empty


def test_the_chunker_jumps_to_trials_and_draws_a_selected_parse(ui):
    ui.open("chunking-simple")
    ui.settle()
    step = ui.window.step
    ui.pick(step.transport.landmark, "success")
    press(ui, "Shift+Right")
    assert "reward 5" in step.frame.outcome
    step.transport.place.setValue(500)
    ui.settle()
    assert step.frame.title.startswith("Trial 500")
    ui.window.tabs.setCurrentWidget(ui.window.results)
    view = ui.window.results.view
    ui.settle()
    ui.pick(view.tables, "grammar")
    ui.settle()
    ui.select(view.table, 2)
    ui.settle()
    (tree,) = view.figure.figure.panels
    assert " ".join(word for _, _, word in tree.words) == view.table.table["sentence"][2]


def test_a_mistake_in_a_grammar_is_marked_at_its_line(ui):
    panel = ui.window.stream
    ui.pick(panel.kind, Rules)
    panel.text.setPlainText("S -> N V\nN -> 'dogs'\nV -> Bark")
    panel.text.flush()
    ui.settle()
    assert "Bark has no rule" in panel.trouble.text() and panel.text.extraSelections()[0].cursor.blockNumber() == 2
    panel.text.setPlainText("S -> N V\nN -> 'dogs'\nV -> '<b>'")
    panel.text.flush()
    ui.settle()
    assert "dogs <b>" in panel.preview.toPlainText() and not panel.text.extraSelections()
    for kind in (Clauses, Rules):
        ui.pick(panel.kind, kind)
    assert "'dogs'" in panel.text.toPlainText()


def test_models_are_added_duplicated_renamed_compared_and_removed(ui, monkeypatch):
    ui.open("endress", "results")
    panel, view = ui.window.model, ui.window.results.view
    next(action for action in panel.add_menu.findChildren(QAction) if action.text().endswith(": MI")).trigger()
    entries = {action.text(): action for action in panel.add_menu.parent().actions()}
    entries["Duplicate"].trigger()
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<i>mine", True))
    entries["Rename…"].trigger()
    ui.settle()
    assert view.table.table["model"].tolist() == ["R&R", "MI", "<i>mine"]
    ui.select(view.table, 2)
    ui.settle()
    assert [series.label for series in view.figure.figure.legend()] == ["People", "<i>mine"]
    entries["Remove"].trigger()
    assert [model.id for model in ui.session.study.models] == ["R&R", "MI"]


@pytest.mark.parametrize(("study", "table"), [("saffran1996", "conditions"), ("frank2010", "scores")])
def test_a_row_leads_to_its_own_experiment(ui, study, table):
    ui.open(study, "results")
    view = ui.window.results.view
    view.choose(table=table)
    ui.settle()
    view.table.grid.activated.emit(view.table.cells.index(1, 0))
    assert ui.session.watched.condition.experiment == ui.session.study.experiments[1].name


def test_a_fit_that_fails_out_of_sight_still_says_why(ui):
    ui.open("endress", "explore")
    page = ui.window.explore.fit
    page.form.enter("hold_out", True)
    page.start.click()
    for tab in (ui.window.results, ui.window.explore):
        ui.window.tabs.setCurrentWidget(tab)
        ui.settle()
    assert "two experiments" in page.view.state.text()
    page.form.enter("hold_out", False)
    assert not page.view.state.text()


def test_conditions_are_added_and_typed(ui):
    ui.window.inputs.setCurrentWidget(ui.window.study)
    ui.window.study.adding.click()
    editor = ui.window.study.editors[0]
    ui.pick(editor.vary, "tokens")
    ui.type(editor.values, "60, 120 240")
    ui.settle()
    assert [len(cell.design.material(0).stream) for cell in ui.session.results.cells] == [180, 360, 720]
    ui.type(editor.values, "60, many")
    assert "tokens: must be a valid integer" in editor.trouble.text()


def test_a_fit_is_cancelled_and_applied(ui):
    ui.open("frank2010-fit", "explore")
    page = ui.window.explore.fit
    ui.type(page.form.editors["evaluations"], "100,000")
    page.start.click()
    ui.until(lambda: page.state.found)
    ui.window.menus.actions["Cancel"].trigger()
    ui.settle()
    page.apply.click()
    ui.settle()
    best = page.state.found.searches[0].best.values
    assert ui.form(ui.window.model).editors["D"].number.text() == f"{best['D']:g}"
    assert "fresh languages" in page.view.notes.plain_text() and "fit" in ui.session.explored
    ui.session.edit(seed=2)
    assert page.view.state.text().startswith("Out of date") and not ui.session.explored


def test_a_point_of_a_sweep_is_loaded_and_stepped_through(ui):
    ui.window.tabs.setCurrentWidget(ui.window.explore)
    ui.window.explore.pages.setCurrentWidget(page := ui.window.explore.sweep)
    ui.pick(page.ranges.rows[1]["setting"], "stream.sentence_length")
    for row in page.ranges.rows[:2]:
        ui.type(row["steps"], "3")
    page.start.click()
    ui.settle()
    click(ui, page.view.figure, 0, 1, 2)
    assert (ui.session.study.models[0].A, ui.session.study.stream.sentence_length) == (0.01, 24)
    assert ui.window.tabs.currentWidget() is ui.window.step and page.state.current
    ui.session.document.edit(ui.session.study.with_model("rr", ui.session.study.models[0].replace(label="mine")))
    ui.window.model.add(MODELS["parser"]())
    assert set(ui.session.explored["sweep"]().tables["sweep"].make()["model"].tolist()) == {"mine"}
    ui.window.tabs.setCurrentWidget(ui.window.explore)
    ui.pick(page.models, "parser")
    assert page.view.stale and not ui.session.explored
    page.remove.click()
    assert ui.session.study.sweep is None


def test_a_figure_goes_to_the_clipboard(ui):
    ui.export("Copy figure: The run", "")
    ui.settle()
    assert QApplication.clipboard().image().width() == 2160
    QApplication.clipboard().clear()


def test_keys_are_distinct_and_listed_and_controls_are_named(ui):
    commands = ui.window.menus.commands
    keys = [command.keys for menu in commands.values() for command in menu if command.keys]
    assert len(set(keys)) == len(keys) == help.shortcuts(commands).count("<td nowrap>")
    assert all(
        model.citation[:12].replace("&", "&amp;").replace("'", "&#x27;") in help.about() for model in MODELS.values()
    )
    ui.open("frank2010")
    for tabs in (ui.window.inputs, ui.window.tabs):
        for at in range(tabs.count()):
            tabs.setCurrentIndex(at)
    for kind in (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit):
        for control in ui.window.findChildren(kind):
            if (
                control.focusPolicy() != Qt.FocusPolicy.NoFocus
                and not control.objectName().startswith("qt_")
                and not control.objectName().startswith("Scroll")
            ):
                assert control.accessibleName() or control.text(), control.parent()
    assert ui.window.minimumSizeHint().width() <= 1280 and ui.window.minimumSizeHint().height() <= 660


def test_no_edit_discards_a_fit(ui):
    ui.open("frank2010-fit", "explore")
    plan, page, retention = ui.session.study.fit, ui.window.explore.fit, ui.form(ui.window.model).editors["retention"]
    ui.pick(retention, "switch")
    assert ui.session.study.fit == plan and "Only the exponent rule has it" in page.view.state.text()
    ui.pick(retention, "exponent")
    assert ui.session.study.fit == plan and not page.view.state.text()
