"""Which condition and participant are watched."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLabel, QSpinBox, QWidget

from rrgui.state.session import Session
from rrgui.widgets.controls import Dropdown, tip
from rrgui.widgets.layout import configured, row


class Picker(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.caption = session, QLabel("Condition")
        self.condition = Dropdown("Watched condition", lambda title: session.watch(condition=title))
        self.condition.setMinimumContentsLength(22)
        self.number = configured(
            QSpinBox(), minimum=1, keyboardTracking=False, accessibleName="Watched participant", minimumWidth=70
        )
        self.number.setToolTip(
            tip("The participant to step through: the very one that the results list under this number.")
        )
        self.number.valueChanged.connect(lambda number: session.watch(number=number))
        self.number.editingFinished.connect(self.number.clearFocus)
        self.setLayout(row(None, self.caption, self.condition, QLabel("  Participant"), self.number))
        session.changed.connect(self._show)

    def _show(self) -> None:
        study, (model, condition, number) = self.session.study, self.session.watched
        names = {other.title: other.caption for other in study.conditions}
        self.condition.offer(names, condition.title)
        for part in (self.caption, self.condition):
            part.setVisible(len(names) > 1)
        with QSignalBlocker(self.number):
            self.number.setMaximum(study.size(model))
            self.number.setValue(number)
