"""Where rrgui's own files are, be it run from a clone or installed from a wheel."""

import sys
from importlib.metadata import files
from pathlib import Path

from core.errors import InputError

ROOT = Path(__file__).resolve().parents[1]  # holds the packages


def _in_clone() -> bool:
    return (ROOT / "main.py").is_file() and (ROOT / "pyproject.toml").is_file()


def _installed(*names: str) -> Path:
    """A file that the installer put outside the packages, by its own record."""
    for file in files("rrgui") or ():
        if file.name in names:
            return Path(str(file.locate())).resolve()
    raise InputError(f"{names[0]} is missing from this installation of rrgui. Install rrgui again.")


def readme() -> Path:
    """The manual's front page, which has docs/ beside it."""
    return ROOT / "README.md" if _in_clone() else _installed("README.md")


def window_command() -> list[str]:
    """What opens the window, and on Windows no console."""
    if not _in_clone():
        return [str(_installed("rrgui-window", "rrgui-window.exe"))]
    python = Path(sys.executable)
    return [str(python.with_name("pythonw.exe") if sys.platform == "win32" else python), str(ROOT / "main.py")]
