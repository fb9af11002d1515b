"""The user's files, in the window."""

import errno
import os
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from core.export.folder import shareable
from core.study.files import load
from tests.helpers import rows_of

Button = QMessageBox.StandardButton


def drop(ui, name, text):
    (path := ui.folder / name).write_text(text)
    drop_paths(ui, path)


def drop_paths(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    ui.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    )
    ui.settle()


def test_a_researcher_brings_a_stream_a_test_and_people(ui, tmp_path):
    window = ui.window
    drop(ui, "stream.txt", "pAbiku tudArO\ntudArO pAbiku\n" * 30)
    assert "2 unit types" in window.stream.counts.text()
    ui.pick(ui.form(window.stream).editors["format"], "characters")
    ui.settle()
    assert "720 units" in window.stream.counts.text()
    window.inputs.setCurrentWidget(window.testing)
    drop(ui, "pairs.txt", "pAb\tkut\tCAB\t\ntud\tropA\tCAB\t")
    assert "row 2: 'ropA'" in window.testing.trouble.text() and window.testing.pairs.blockCount() == 3
    window.testing.pairs.setPlainText(window.testing.pairs.toPlainText().replace("rop", "rOp"))
    ui.until(lambda: window.testing.summary.text() == "2 pairs")
    window.inputs.setCurrentWidget(window.people)
    drop(ui, "people.csv", "Who;Hit\na;1\na;0\nb;1\nb;1")
    assert "choose the column" in window.people.summary.text()
    ui.pick(window.people.columns["score"], "Hit")
    ui.pick(window.people.columns["participant"], "Who")
    ui.settle()
    assert "2 people" in window.people.summary.text()
    ui.export("Export all", tmp_path)
    ui.settle()
    assert rows_of(tmp_path / "first-look-results" / "conditions.csv")[0]["human"] == "0.75"
    assert load(tmp_path / "first-look-results" / "study.toml") == shareable(ui.session.study)[0]
    assert "from outside the study's folder: stream.txt, people.csv" in window.status.message.text()


def test_a_file_corrected_in_another_program_is_read_again(ui, tmp_path):
    drop(ui, "stream.txt", "a b c")
    ui.window.studies.save_to(tmp_path / "mine.toml")
    ui.settle()
    (tmp_path / "stream.txt").write_text("a b c d")
    os.utime(tmp_path / "stream.txt", (1, 1))
    ui.session.edit(seed=2)
    ui.window.studies.save()
    ui.settle()
    assert load(tmp_path / "mine.toml").stream.file.data == b"a b c d" and not (tmp_path / "stream-2.txt").exists()


def test_corrected_test_pairs_are_read_again(ui, tmp_path):
    drop(ui, "stream.txt", "a b c")
    ui.window.inputs.setCurrentWidget(ui.window.testing)
    drop(ui, "pairs.csv", "ab,ba\nbc,cb")
    (tmp_path / "pairs.csv").write_text("bc,cb")
    os.utime(tmp_path / "pairs.csv", (1, 1))
    ui.window.menus.actions["Run"].trigger()
    ui.settle()
    assert (
        ui.window.testing.summary.text() == "1 pair from pairs.csv"
        and "ab" not in ui.window.testing.pairs.toPlainText()
    )
    assert "read again: pairs.csv" in ui.window.status.message.text()


def test_a_stream_replaces_only_the_watched_conditions_file(ui, tmp_path):
    for name in "ab":
        drop(ui, f"{name}.txt", f"{name} x y")
    ui.window.inputs.setCurrentWidget(ui.window.study)
    ui.window.study.adding.click()
    ui.answer(tmp_path / "a.txt", tmp_path / "b.txt")
    ui.pick(ui.window.study.editors[0].vary, "file")
    ui.pick(ui.window.picker.condition, "1: b")
    drop(ui, "c.txt", "c x y")
    assert [(c.caption, c.design.source.file.name) for c in ui.session.study.conditions] == [
        ("a", "a.txt"),
        ("b", "c.txt"),
    ]


def test_a_fit_comes_back_with_its_study(ui, tmp_path):
    ui.open("frank2010-fit", "explore")
    page = ui.window.explore.fit
    ui.session.edit(participants=10, fit=page.plan.replace(evaluations=20, hold_out=False))
    page.start.click()
    ui.settle()
    notes = page.view.notes.plain_text()
    for evaluations, button, start in ((20, "Start fit", notes), (40, "Resume fit", "Unfinished: 20 of 40 attempts")):
        page.form.enter("evaluations", evaluations)
        ui.window.studies.save_to(tmp_path / "mine.toml")
        ui.open(str(tmp_path / "mine.toml"))
        ui.settle()
        assert (
            page.start.text() == button
            and page.view.notes.plain_text().startswith(start)
            and "fit" in ui.session.explored
        )


def test_an_unreadable_file_leaves_the_study_untouched(ui):
    before = ui.session.study
    for name, text, message in (
        ("a.txt", "\0\0", "a.txt: this is not a text file"),
        ("b.toml", "seed = x", "b.toml: this is not valid"),
    ):
        drop(ui, name, text)
        assert message in ui.window.status.message.text() and ui.session.study is before


def test_unsaved_changes_are_asked_about_and_recent_files_and_layout_remembered(start, questions, tmp_path):
    ui = start()
    ui.session.edit(seed=7)
    questions.append(Button.Cancel)
    assert not ui.window.close() and "Save the changes" in questions.pop()
    ui.window.step.memory.parent().setSizes([300, 600])
    sizes = ui.window.step.memory.parent().sizes()
    questions.append(Button.Save)
    ui.answer(tmp_path / "mine")
    ui.window.close()
    ui.until(ui.window.isHidden)
    again = start()
    again.window.menus.menus["File"].aboutToShow.emit()
    again.window.recent.actions()[0].trigger()
    again.settle()
    assert again.session.study.seed == 7 and again.session.document.path == tmp_path / "mine.toml"
    now = again.window.step.memory.parent().sizes()
    assert now[0] < now[1] and sizes[0] < sizes[1]


def test_a_failed_save_keeps_the_old_file_the_changes_and_the_window(ui, tmp_path, monkeypatch, questions):
    def full(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    ui.window.studies.save_to(path := tmp_path / "mine.toml")
    ui.settle()
    ui.session.edit(seed=7)
    monkeypatch.setattr(Path, "write_bytes", full)
    questions.append(Button.Save)
    ui.window.close()
    ui.settle()
    assert ui.window.isVisible()
    assert "No space left" in ui.window.status.message.text() and ui.window.isWindowModified()
    assert load(path).seed == 1 and not list(tmp_path.glob(".*"))


def test_a_change_made_while_saving_is_kept_and_is_still_unsaved(ui, tmp_path):
    ui.window.studies.save_to(tmp_path / "mine.toml")
    ui.session.edit(seed=7)
    ui.settle()
    assert (load(tmp_path / "mine.toml").seed, ui.session.study.seed) == (1, 7) and ui.window.isWindowModified()


def test_save_right_after_save_as_leaves_the_first_file_alone(ui, tmp_path):
    ui.window.studies.save_to(tmp_path / "first.toml")
    ui.settle()
    ui.session.edit(seed=7)
    ui.window.studies.save_to(tmp_path / "second.toml")
    ui.window.studies.save()
    ui.settle()
    assert [load(tmp_path / f"{name}.toml").seed for name in ("first", "second")] == [1, 7]


def test_quitting_waits_for_a_save_without_asking(ui, tmp_path):
    ui.session.edit(seed=7)
    ui.window.studies.save_to(tmp_path / "mine.toml")
    ui.window.close()
    ui.until(ui.window.isHidden)
    assert load(tmp_path / "mine.toml").seed == 7


def test_exports_replace_nothing_without_asking(ui, tmp_path, questions):
    (tmp_path / "steps.csv").write_text("mine")
    questions.append(Button.No)
    ui.export("Save table: Every", tmp_path / "steps")
    for _ in range(2):
        ui.export("Export stimuli", tmp_path)
        ui.export("Export stimuli", tmp_path)
        ui.settle()
    assert (tmp_path / "steps.csv").read_text() == "mine" and len(list(tmp_path.glob("*-stimuli*/stream.txt"))) == 4


def test_work_survives_a_crash_but_is_not_taken_from_a_living_window(start, questions):
    first = start()
    drop(first, "stream.txt", "a b c")
    first.until(lambda: list(first.folder.glob("home/recovery/*/unsaved.toml")))
    (first.folder / "stream.txt").unlink()
    (broken := first.folder / "home" / "recovery" / "newer").mkdir()
    (broken / "unsaved.toml").write_text("seed =")
    second = start()
    second.window.recovery.offer()
    assert not second.window.isWindowModified()
    first.window.recovery.lock.unlock()  # as the end of its process would
    questions.append(Button.Open)
    second.window.recovery.offer()
    assert second.session.study.stream.file.data == b"a b c" and second.window.isWindowModified()


def test_closing_in_the_middle_of_a_run_is_clean(ui):
    ui.open("chunking-rich", "results")
    ui.until(lambda: ui.session.results)
    assert ui.session.runner.busy and ui.window.close()
    assert not ui.session.runner.isRunning()


def test_a_folder_or_several_files_can_be_dropped_or_opened(ui, tmp_path):
    (folder := tmp_path / "visits").mkdir()
    for name in ("v1", "v2", "v10"):
        (folder / f"{name}.txt").write_text(f"{name} x y\n")
    drop_paths(ui, folder)
    assert "9 units" in ui.window.stream.counts.text()
    drop_paths(ui, folder / "v10.txt", folder / "v2.txt")
    assert ui.session.study.stream.file.text() == "v2 x y\nv10 x y\n"
    ui.answer(folder / "v1.txt", folder / "v2.txt")
    ui.window.stream.ask()
    ui.settle()
    assert ui.session.study.stream.file.text() == "v1 x y\nv2 x y\n"
