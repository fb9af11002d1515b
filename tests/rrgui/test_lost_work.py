"""Edits made elsewhere, and crashes, lose nothing."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QMessageBox

from core.study.files import load

Button = QMessageBox.StandardButton
STUDY = '# mine\nseed = 1\nparticipants = 4\n[[models]]\nname = "rr"\n'


def opened(ui, text=STUDY):
    (path := ui.folder / "mine.toml").write_text(text)
    ui.open(str(path))
    return path


def activate(ui):
    ui.until(ui.window.isActiveWindow)
    ui.window.changeEvent(QEvent(QEvent.Type.ActivationChange))


@pytest.mark.parametrize("trigger", [activate, lambda ui: ui.window.studies.save()])
def test_an_edit_made_elsewhere_is_read_if_the_window_has_none(ui, trigger):
    path = opened(ui)
    path.write_text(edited := STUDY.replace("seed = 1", "seed = 5"))
    trigger(ui)
    ui.settle()
    assert ui.session.study.seed == 5 and not ui.window.isWindowModified() and path.read_text() == edited
    ui.session.document.undo()
    assert ui.session.study.seed == 1 and ui.window.isWindowModified()


@pytest.mark.parametrize(
    ("answer", "in_file", "in_window"),
    [(Button.Cancel, 5, 7), (Button.Save, 7, 7), (Button.Discard, 5, 5), (Button.SaveAll, 5, 7)],
)
def test_edits_in_both_places_bring_a_question(ui, questions, answer, in_file, in_window):
    path = opened(ui)
    ui.session.edit(seed=7)
    path.write_text(STUDY.replace("seed = 1", "seed = 5"))
    activate(ui)
    assert "changed elsewhere" in ui.window.status.message.text()
    questions.append(answer)
    ui.answer(other := ui.folder / "other.toml")
    ui.window.studies.save()
    ui.settle()
    assert "mine.toml has been changed" in questions.pop()
    assert (load(path).seed, ui.session.study.seed) == (in_file, in_window) and path.read_text().startswith("# mine")
    assert ui.window.isWindowModified() == (answer == Button.Cancel)
    if answer == Button.SaveAll:
        assert other.read_text().startswith("# mine\nseed = 7")


def test_an_unfinished_edit_made_elsewhere_is_neither_read_nor_replaced(ui, questions):
    path = opened(ui)
    path.write_text("seed =")
    activate(ui)
    assert "not valid TOML" in ui.window.status.message.text()
    questions.append(Button.Cancel)
    ui.window.studies.save()
    ui.settle()
    assert path.read_text() == "seed =" and "has been changed" in questions.pop()


@pytest.mark.parametrize("name", ["data/s.txt", "data", "data/*.txt"])
def test_links_to_files_survive_recovery(start, questions, tmp_path, name):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "s.txt").write_text("a b c")
    first = start()
    path = opened(first, f'{STUDY}[stream]\nfile = "{name}"\n')
    first.session.edit(seed=7)
    first.until(lambda: list(tmp_path.glob("home/recovery/*/unsaved.toml")))
    first.window.recovery.lock.unlock()  # as the end of its process would
    (tmp_path / "data" / "s.txt").write_text("a b d")
    second = start()
    questions.append(Button.Open)
    second.window.recovery.offer()
    assert second.session.study.stream.file.text() == "a b d"
    second.window.studies.save()
    second.settle()
    assert f'file = "{name}"' in path.read_text() and path.read_text().startswith("# mine\nseed = 7")
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["data", "home", "mine.toml"]
