"""Adds rrgui to the desktop's menu of applications, for this user alone, and removes it."""

import plistlib
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from core.saving import write_errors
from resources import ICON
from rrgui import __version__
from rrgui.installation import window_command

PURPOSE = "Watch models of language learning learn"


class Launcher(NamedTuple):
    """One system's launcher: where it and its icon go, and what writes it."""

    path: Path
    icon: Path
    write: Callable[[Path, Path, list[str]], None]

    def add(self) -> None:
        with write_errors(self.path):
            for path in (self.path, self.icon):
                path.parent.mkdir(parents=True, exist_ok=True)
            _draw_icon(self.icon)
            self.write(self.path, self.icon, window_command())

    def remove(self) -> bool:
        """Returns whether there was one."""
        existed = self.path.exists()
        with write_errors(self.path):
            self.icon.unlink(missing_ok=True)
            if self.path.is_dir():
                shutil.rmtree(self.path)
            self.path.unlink(missing_ok=True)
        return existed


def launcher(system: str = sys.platform) -> Launcher:
    if system == "win32":
        from win32com.shell import shell, shellcon  # type: ignore[import-untyped]

        programs = Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0))
        return Launcher(programs / "rrgui.lnk", user_data_path("rrgui") / "rrgui.ico", _write_shortcut)
    if system == "darwin":
        bundle = Path.home() / "Applications" / "rrgui.app"
        return Launcher(bundle, bundle / "Contents" / "Resources" / "rrgui.icns", _write_bundle)
    entry = user_data_path() / "applications" / "rrgui.desktop"
    return Launcher(entry, user_data_path("rrgui") / "rrgui.png", _write_desktop_entry)


def _draw_icon(path: Path) -> None:
    """In the format that the suffix names."""
    from PIL import Image
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImage, QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    drawn = reader.read().convertToFormat(QImage.Format.Format_RGBA8888)
    Image.frombytes("RGBA", (512, 512), bytes(drawn.constBits())).save(path)


def _write_desktop_entry(path: Path, icon: Path, command: list[str]) -> None:
    quoted = " ".join('"{}"'.format(re.sub(r'["`$\\]', r"\\\g<0>", part).replace("%", "%%")) for part in command)
    entries = {"Type": "Application", "Name": "rrgui", "Comment": PURPOSE, "Exec": quoted, "Icon": str(icon)}
    entries |= {"Terminal": "false", "Categories": "Education;Science;", "StartupWMClass": "rrgui"}
    lines = "".join(f"{key}={value}\n" for key, value in entries.items()).replace("\\", "\\\\")
    path.write_text(f"[Desktop Entry]\n{lines}", encoding="utf-8")


def _write_bundle(path: Path, icon: Path, command: list[str]) -> None:
    script = path / "Contents" / "MacOS" / "rrgui"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\ncd\nexec {shlex.join(command)}\n", encoding="utf-8")
    script.chmod(0o755)
    about = {
        "CFBundleName": "rrgui",
        "CFBundleIdentifier": "rrgui.launcher",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": icon.name,
        "LSArchitecturePriority": ["arm64", "x86_64"],  # or Apple silicon asks for Rosetta to run a script
        "NSHighResolutionCapable": True,
    }
    (path / "Contents" / "Info.plist").write_bytes(plistlib.dumps(about))


def _write_shortcut(path: Path, icon: Path, command: list[str]) -> None:
    from subprocess import list2cmdline

    import pythoncom  # type: ignore[import-untyped]
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(command[0])
    link.SetArguments(list2cmdline(command[1:]))
    link.SetWorkingDirectory(str(Path.home()))
    link.SetDescription(PURPOSE)
    link.SetIconLocation(str(icon), 0)
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), 0)
    except pythoncom.com_error as error:
        raise OSError(error.strerror) from None
