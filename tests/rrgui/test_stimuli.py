"""Stimuli for a sample, from the command line and from their page."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from core.sound import playback, speech
from rrgui.cli import main
from tests.helpers import rows_of

STUDY = """[stream]
words = ["pa bi", "ku ti", "go la"]
tokens = 12
[[experiments]]
name = "pauses"
vary = "sentence_length"
values = [1, 4]
[[models]]
name = "rr"
participants = 2
"""


@pytest.fixture
def study(tmp_path):
    (path := tmp_path / "s.toml").write_text(STUDY)
    (tmp_path / "voice").mkdir()
    for at, unit in enumerate(["pa", "bi", "ku", "ti", "go", "la"]):
        soundfile.write(tmp_path / "voice" / f"{unit}.wav", np.sin(np.arange(2000) * (at + 1) / 10) / 2, 8000)
    return path


@pytest.fixture
def page(ui, study):
    ui.open(str(study))
    ui.window.menus.actions["Prepare stimuli for many people"].trigger()
    ui.settle()
    return ui.window.plan.stimuli


@pytest.fixture
def speaker(monkeypatch):
    """Stands in for the sound card, and keeps what it is told."""
    told = []
    device = SimpleNamespace(
        play=lambda samples, rate, **_: told.append((samples, rate)),
        stop=lambda: told.append("stop"),
        PortAudioError=IndexError,
        told=told,
    )
    monkeypatch.setattr(playback, "_device", lambda: device)
    return device


def drop(ui, path):
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    ui.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    ui.settle()


def test_the_command(study, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (
        main(["stimuli", "s.toml", "--out", "a", "--people", "3", "--condition", "pauses: 4", "--sound", "voice"]) == 0
    )
    manifest = rows_of("a/manifest.csv")
    assert [row["condition"] for row in manifest] == ["4"] * 3
    assert soundfile.info(f"a/{manifest[0]['stream_sound']}").duration == float(manifest[0]["stream_seconds"]) == 7
    assert main(["stimuli", "s.toml", "--out", "b", "--sound", "tones"]) == 0
    assert soundfile.info(f"b/{rows_of('b/test.csv')[0]['first_sound']}").duration == 0.5
    for options, message in [(["--sound", "tone"], "Did you mean 'tones'"), (["--watch", "2"], "either --people")]:
        assert main(["stimuli", "s.toml", "--out", "c", "--people", "2", *options]) == 2
        assert message in capsys.readouterr().err


def test_the_page_plays_what_it_exports(ui, page, tmp_path, speaker):
    assert "7 s to 12 s of stream" in page.summary.text() and not page.play_stream.isVisible()
    ui.type(page.people.editors["people"], "4")
    ui.type(page.timing.editors["syllable_ms"], "125")
    ui.pick(page.group, ("pauses", "4"))
    drop(ui, tmp_path / "voice")
    assert "hears 4 s of stream" in page.summary.text() and page.folder.text().startswith("6 files")
    for control in (page.play_trial, page.play_stream):
        control.click()
        ui.settle()
    page.stop.click()
    ui.answer(tmp_path)
    page.export.click()
    ui.settle()
    (trial, _), (stream, rate), last = speaker.told
    out = tmp_path / "s-stimuli-for-4"
    assert [row["condition"] for row in rows_of(out / "manifest.csv")] == ["4"] * 4
    assert (stream == soundfile.read(out / "sound/01/stream.wav", dtype="int16")[0]).all() and rate == 48_000
    first = soundfile.read(out / rows_of(out / "p001/test.csv")[0]["first_sound"], dtype="int16")[0]
    assert (trial[: len(first)] == first).all() and last == "stop"


def test_the_page_says_why_there_is_no_sound(ui, page, speaker, monkeypatch):
    monkeypatch.setattr(speech, "program", lambda: None)
    ui.pick(page.source.editors["source"], "speech")
    ui.settle()
    assert "not installed" in page.view.notes.plain_text() and not page.export.isEnabled()
    ui.pick(page.source.editors["source"], "tones")
    ui.settle()
    speaker.play = lambda *_, **__: [][0]
    page.play_stream.click()
    ui.settle()
    assert "no loudspeaker" in page.trouble.text() and page.export.isEnabled()


def test_one_click_gives_the_models_peoples_trials(ui, page):
    page.share.click()
    ui.settle()
    assert ui.session.study.test.pairing == "balanced" and not page.share.isVisible()
