"""The light and dark schemes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from core.sheets import BLUE

Role = QPalette.ColorRole
SCHEMES = ("System", "Light", "Dark")
SHADES = {  # light, dark
    Role.Window: ("#F2F3F5", "#2A2D32"),
    Role.Button: ("#F7F8F9", "#383C43"),
    Role.Base: ("#FFFFFF", "#1B1D21"),
    Role.AlternateBase: ("#F5F7FA", "#23262B"),
    Role.Text: ("#1C2128", "#E6E8EB"),
    Role.WindowText: ("#1C2128", "#E6E8EB"),
    Role.ButtonText: ("#1C2128", "#E6E8EB"),
    Role.PlaceholderText: ("#5C6570", "#A0A7B1"),
    Role.Highlight: (BLUE, "#1A86C8"),
    Role.Accent: (BLUE, "#1A86C8"),
    Role.HighlightedText: ("#FFFFFF", "#FFFFFF"),
}


def use_scheme(name: str) -> None:
    dark = name == "Dark" or (name != "Light" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    palette = QPalette(QColor(SHADES[Role.Button][dark]), QColor(SHADES[Role.Window][dark]))
    for role, shades in SHADES.items():
        palette.setColor(role, QColor(shades[dark]))
    for role in (Role.Text, Role.WindowText, Role.ButtonText, Role.PlaceholderText, Role.Highlight):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#70767F" if dark else "#A6ACB4"))
    QApplication.setPalette(palette)
