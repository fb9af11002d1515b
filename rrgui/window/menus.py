"""One table of commands drives the menus, the toolbar, the keys and the help."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from core.study.files import bundled, title_of
from rrgui.widgets.controls import literal, tip

PLAY = "Play"  # its keys are not shortcuts: they act only if the focused field has no use for them
CLASSICS = "Classic experiments"
TOPICS = {  # by how a study's name begins
    "chunking": "Sentences and grammar",
    "grammar": "Sentences and grammar",
    "corpus": "Corpora",
    "frank2010": "Models against people",
    "literature": "Models against people",
}


class Command(NamedTuple):
    name: str
    keys: str
    do: Callable[[], object]

    @property
    def shown_keys(self) -> str:
        return QKeySequence(self.keys).toString(QKeySequence.SequenceFormat.NativeText)


class Submenu(NamedTuple):
    title: str
    commands: Sequence[Command]


Entry = Command | Submenu | QMenu | None  # None is a separator


class Menus:
    def __init__(self, window: QMainWindow, table: Mapping[str, Sequence[Entry]]) -> None:
        """The table's keys are the menus' titles, with & before the letter that opens each."""
        self.menus: dict[str, QMenu] = {}
        self.commands: dict[str, list[Command]] = {}
        self.actions: dict[str, QAction] = {}
        for title, entries in table.items():
            name = title.replace("&", "")
            menu = self.menus[name] = window.menuBar().addMenu(title)
            self.commands[name] = [entry for entry in entries if isinstance(entry, Command)]
            for entry in entries:
                if isinstance(entry, Command):
                    self.actions[entry.name] = _action(entry, window, shortcut=name != PLAY)
                    menu.addAction(self.actions[entry.name])
                elif isinstance(entry, Submenu):
                    made = {command.name: _action(command, window, shortcut=True) for command in entry.commands}
                    menu.addMenu(literal(entry.title)).addActions(list(made.values()))
                    self.actions |= made
                elif entry:
                    menu.addMenu(entry)
                else:
                    menu.addSeparator()

    def toggle(self, name: str) -> QAction:
        """Gives a command a tick."""
        self.actions[name].setCheckable(True)
        return self.actions[name]

    def press(self, event: QKeyEvent) -> bool:
        """Does the command of the Play menu that has this key, if there is one."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = {QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))).toString(), event.text()}
        command = next((command for command in self.commands[PLAY] if command.keys in pressed), None)
        if command:
            command.do()
        return command is not None


def study_entries(open_study: Callable[[Path], object]) -> list[Entry]:
    """The first of the bundled studies, and the others by topic. Those of no topic are classic experiments."""
    first, *others = [Command(title_of(path), "", partial(open_study, path)) for path in bundled().values()]
    topics: dict[str, list[Command]] = {title: [] for title in (*TOPICS.values(), CLASSICS)}
    for name, command in zip(list(bundled())[1:], others):
        topics[TOPICS.get(name.partition("-")[0], CLASSICS)].append(command)
    return [first, None, *(Submenu(title, commands) for title, commands in topics.items() if commands)]


def _action(command: Command, window: QMainWindow, shortcut: bool) -> QAction:
    action = QAction(literal(command.name) if shortcut else f"{command.name}\t{command.shown_keys}", window)
    action.triggered.connect(lambda: command.do())
    action.setToolTip(tip(f"{command.name} {command.shown_keys}"))
    if shortcut:
        action.setShortcut(QKeySequence(command.keys))
    return action
