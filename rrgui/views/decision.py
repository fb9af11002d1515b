"""The numbers behind the current step."""

import html
import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QStaticText
from PySide6.QtWidgets import QWidget

from core.models.trace import Draw, Frame, Grid
from core.outputs.figure import BLUE, GREEN, INK, VERMILION
from core.wording import shortened
from rrgui.widgets.theme import LEFT, PAPER, RIGHT, colour, font, pen

MARGIN = 12
POWER = re.compile(r"\^(?:\(([^()]*)\)|(\|\w+\||-?\w+(?:\.\d+)?))")


def typeset(formula: str) -> str:
    """As rich text, with ^x and ^(...) as superscripts."""
    return POWER.sub(lambda power: f"<sup>{power[1] or power[2]}</sup>", html.escape(formula, quote=False))


class DecisionView(QWidget):
    """Painted from the top down; it asks for the height it used, so that a scroll area can hold it."""

    def __init__(self) -> None:
        super().__init__(accessibleName="This decision")
        self.frame, self.y_next = Frame(""), 0.0

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self.setAccessibleDescription(f"{frame.title}. {frame.outcome}")
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        frame, self.y_next = self.frame, 10
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(PAPER))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._text(painter, frame.title, font(1.1, bold=True))
            if frame.outcome:
                self._outcome(painter, frame)
            for reason in frame.reasons:
                self.y_next += 8
                if isinstance(reason, Draw):
                    self._draw(painter, reason)
                elif isinstance(reason, Grid):
                    self._grid(painter, reason)
                else:
                    self._text(painter, reason, font(), 0.8)
        self.setMinimumHeight(int(self.y_next) + 8)

    def _line(self, tall: float) -> QRectF:
        self.y_next += tall
        return QRectF(MARGIN, self.y_next - tall, self.width() - 2 * MARGIN, tall)

    def _text(self, painter: QPainter, text: str, letters: QFont, opacity: float = 1) -> None:
        painter.setFont(letters)
        painter.setPen(pen(INK, opacity=opacity))
        area, text = QRectF(MARGIN, self.y_next, self.width() - 2 * MARGIN, 200), shortened(text, 300)
        self.y_next += painter.boundingRect(area, Qt.TextFlag.TextWordWrap, text).height() + 2
        painter.drawText(area, Qt.TextFlag.TextWordWrap, text)

    def _formula(self, painter: QPainter, formula: str) -> None:
        text = QStaticText(typeset(formula))
        text.setTextFormat(Qt.TextFormat.RichText)
        text.setTextWidth(self.width() - 2 * MARGIN)
        text.prepare(painter.transform(), font(1.1))
        painter.setFont(font(1.1))
        painter.setPen(pen(INK, opacity=0.85))
        painter.drawStaticText(QPointF(MARGIN, self.y_next), text)
        self.y_next += text.size().height() + 2

    def _outcome(self, painter: QPainter, frame: Frame) -> None:
        self.y_next += 4
        area = self._line(26)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(TONES[frame.tone], 0.09 if frame.tone == "plain" else 0.22))
        painter.drawRoundedRect(area, 5, 5)
        painter.setPen(pen(INK))
        painter.setFont(font(bold=True))
        text = painter.fontMetrics().elidedText(frame.outcome, Qt.TextElideMode.ElideRight, int(area.width()) - 16)
        painter.drawText(area.adjusted(8, 0, 0, 0), LEFT, text)

    def _draw(self, painter: QPainter, draw: Draw) -> None:
        """A gauge from 0 to 1: the answer is yes if the draw lands on the filled part."""
        self._text(painter, draw.name, font(bold=True))
        symbols, _, numbers = draw.formula.rpartition(" = ")
        chance = f"{draw.chance:.3g}"
        for line in (symbols, f"= {numbers} = {chance}") if " = " in symbols else (f"{draw.formula} = {chance}",):
            self._formula(painter, line)
        self.y_next += 4
        gauge, hit = self._line(9), draw.drawn < draw.chance
        painter.fillRect(gauge, colour(INK, 0.12))
        painter.fillRect(QRectF(gauge.x(), gauge.y(), gauge.width() * draw.chance, 9), colour(GREEN))
        painter.fillRect(QRectF(gauge.x() + gauge.width() * draw.drawn - 1.5, gauge.y() - 3, 3, 15), colour(VERMILION))
        self.y_next += 4
        verdict = f"< {chance}: yes" if hit else f"≥ {chance}: no"
        self._text(painter, f"drew {draw.drawn:.3g} {verdict}", font(), 0.85)

    def _grid(self, painter: QPainter, grid: Grid) -> None:
        painter.setFont(font(0.95))
        metrics, rows = painter.fontMetrics(), [grid.header, *grid.rows[:60]]
        room = self.width() - 2 * MARGIN
        widths = [max(map(metrics.horizontalAdvance, cells)) + 10.0 for cells in list(zip(*rows))[1:]]
        widths = [wide * min(1, 0.75 * room / sum(widths)) for wide in widths]
        widths.insert(0, room - sum(widths))
        for at, cells in enumerate(rows, -1):
            if not any(cells):
                continue
            area = self._line(metrics.height() + 3)
            if at < 0:
                painter.fillRect(QRectF(area.x(), area.bottom() - 1, room, 1), colour(INK, 0.25))
            elif at == grid.marked:
                painter.fillRect(area, colour(BLUE, 0.16))
            painter.setPen(pen(INK, opacity=0.6 if at < 0 else 1))
            for place, (cell, wide) in enumerate(zip(cells, widths)):
                area.setWidth(wide)
                painter.drawText(
                    area, RIGHT if place else LEFT, metrics.elidedText(cell, Qt.TextElideMode.ElideLeft, int(wide) - 3)
                )
                area.translate(wide, 0)


TONES = {"good": GREEN, "bad": VERMILION, "plain": INK}
