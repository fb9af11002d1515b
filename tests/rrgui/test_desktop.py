"""The manual in the window, the launcher, and compiling ahead of time."""

import configparser
import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import QUrl

from core.models import FAMILIES
from rrgui import launcher, warming
from rrgui.installation import ROOT, window_command
from rrgui.window.manual import Manual, as_html

posix = pytest.mark.skipif(sys.platform == "win32", reason="of other systems")


def test_help_opens_the_manual_and_its_links_lead_to_pages_and_headings(ui):
    ui.window.menus.actions["Manual"].trigger()
    ui.settle()
    ui.wait(0.01)
    manual = ui.window.findChild(Manual)
    assert manual.isVisible() and manual.contents.count() == 1 + len(list(ROOT.glob("docs/*.md")))
    picture = QUrl.fromLocalFile(ROOT / "docs" / "results.png")
    assert picture.toString() in manual.page.toHtml() and not manual.page.document().resource(2, picture).isNull()
    manual.page.anchorClicked.emit(QUrl("docs/inputs.md#limits"))
    assert manual.path.name == "inputs.md" and manual.page.verticalScrollBar().value() > 0
    manual.page.anchorClicked.emit(QUrl("models.md"))
    assert manual.page.toPlainText().startswith(manual.contents.currentItem().text())
    manual.back.click()
    assert manual.path.name == "inputs.md" and manual.page.verticalScrollBar().value() > 0
    manual.search.setText("jspsych")
    assert manual.page.textCursor().selectedText() == "jsPsych"
    assert any(map(manual.contents.isRowHidden, range(manual.contents.count())))


def test_headings_have_githubs_anchors():
    assert 'id="watch-rr-step-by-step"' in as_html("## Watch R&R, `step` by step", ROOT)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path


@posix
def test_the_desktop_entry(home, monkeypatch):
    monkeypatch.setattr(launcher, "window_command", lambda: ["/my apps/100%/$é/python", "main.py"])
    made = launcher.launcher("linux")
    made.add()
    entries = configparser.RawConfigParser()
    entries.read(made.path, "utf-8")
    assert entries["Desktop Entry"]["Exec"] == r'"/my apps/100%%/\\$é/python" "main.py"'
    assert Image.open(entries["Desktop Entry"]["Icon"]).getpixel((256, 20)) == (0, 0x72, 0xB2, 255)
    assert made.remove() and not made.remove() and not [path for path in home.rglob("*") if path.is_file()]


@posix
def test_the_mac_bundle(home):
    made = launcher.launcher("darwin")
    made.add()
    about = plistlib.loads((made.path / "Contents" / "Info.plist").read_bytes())
    script = made.path / "Contents" / "MacOS" / about["CFBundleExecutable"]
    assert os.access(script, os.X_OK) and shlex.split(script.read_text())[-2:] == window_command()
    assert Image.open(made.path / "Contents" / "Resources" / about["CFBundleIconFile"]).format == "ICNS"
    assert made.remove() and not list((home / "Applications").iterdir())


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_the_windows_shortcut(tmp_path):
    from PySide6.QtCore import QFileInfo

    made = launcher.launcher()._replace(path=tmp_path / "rrgui.lnk", icon=tmp_path / "rrgui.ico")
    made.add()
    assert Path(QFileInfo(made.path).symLinkTarget()).name == "pythonw.exe"
    assert str(made.icon).encode("utf-16-le") in made.path.read_bytes()
    assert made.remove() and not list(tmp_path.iterdir())


def test_every_model_is_compiled_ahead():
    assert {type(study.models[0]) for study in warming.small_studies()} == set(FAMILIES)


def test_compiling_ahead_starts_only_while_the_cache_is_cold(tmp_path, monkeypatch):
    monkeypatch.setattr(warming, "CACHE", str(tmp_path))
    monkeypatch.setattr(warming, "CHILD", "raise SystemExit(7)")
    with warming.start() as child:
        assert child.wait(60) == 7
    warming.marker().touch()
    assert warming.start() is None


@posix
def test_compiling_ahead_ends_with_its_parent():
    waiting = "from rrgui.warming import _end_with_parent; _end_with_parent(); raise SystemExit(1)"
    assert subprocess.run([sys.executable, "-c", waiting], input=b"", cwd=ROOT, timeout=120).returncode == 0
