"""The commonest commands, what to look for in the study, and who is watched."""

from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from core.wording import shortened
from rrgui.panels.picker import Picker
from rrgui.state.session import Session
from rrgui.widgets.controls import Message, tip
from rrgui.widgets.layout import configured, holding, row
from rrgui.window.menus import Menus

GROUPS = (("Studies", "Open…", "Save"), ("Run", "Cancel"), ("Export",))  # commands, or whole menus


class Toolbar(QToolBar):
    def __init__(self, session: Session, menus: Menus, picker: Picker) -> None:
        super().__init__("Main", movable=False)
        self.session, self.about = session, Message()
        self.toggleViewAction().setVisible(False)
        for group in GROUPS:
            for name in group:
                if name in menus.actions:
                    self.addAction(menus.actions[name])
                else:
                    opener = configured(QToolButton(), text=f"{name}  ", menu=menus.menus[name])
                    opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                    self.addWidget(opener)
            self.addSeparator()
        picker.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        rest = holding(row((self.about, 100), None, picker, spacing=12))
        rest.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        rest.setContentsMargins(8, 0, 4, 0)
        self.addWidget(rest)
        session.changed.connect(self._describe)

    def _describe(self) -> None:
        self.about.say(shortened(self.session.study.about, 150))
        self.about.setToolTip(tip(self.session.study.about))
