"""Bundled studies and the icon."""

from pathlib import Path

STUDIES = Path(__file__).parent / "studies"
ICON = Path(__file__).parent / "icon.svg"
