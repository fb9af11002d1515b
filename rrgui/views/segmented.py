"""The text around the current step, as the learner would now cut it, with each cut marked right or wrong."""

from functools import partial
from threading import Lock
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QShowEvent

from core.models.replay import Replay
from core.models.trace import Trace
from core.outputs.figure import BLUE, GREEN, INK, ORANGE, VERMILION
from core.plugins.trace import PluginTrace
from core.streams.marking import FALSE, HIT, MISSED, MarkedUnit, gaps, passage
from core.streams.scoring import true_cuts
from core.work import Work
from rrgui.state.worker import Worker
from rrgui.views.canvas import Canvas
from rrgui.widgets.theme import LEFT, colour, font, pen

NAMES = {HIT: "Hit", FALSE: "False cut", MISSED: "Missed cut"}
MARGIN, GAP = 12, 15  # pixels around the text, and for a gap that has a mark
BEFORE, AFTER = 200, 800  # units
Cutting = Replay | PluginTrace  # the traces that can give cuts


class Placed(NamedTuple):
    """A unit on the page."""

    unit: MarkedUnit
    line: int
    left: float
    width: float


class SegmentedText(Canvas):
    def __init__(self, worker: Worker, cursor: Lock) -> None:
        """`cursor` guards the trace, which other threads use too."""
        super().__init__("The segmented text")
        self.units: list[MarkedUnit] = []
        self._worker, self._cursor = worker, cursor
        self._wanted: tuple[Cutting, int, tuple[int, int]] | None = None

    @staticmethod
    def applies(trace: Trace | None) -> bool:
        """Whether its learner cuts a stream whose words are known."""
        built_in = isinstance(trace, Replay) and "segment" in trace.learner.model.offers
        cuts = built_in or (isinstance(trace, PluginTrace) and trace.segments)
        return bool(trace and cuts and trace.stream.word_starts is not None)

    def follow(self, trace: Trace | None, step: int = 0, focus: tuple[int, int] = (0, 0)) -> None:
        """Shows the cuts after this step. While it is hidden, it works nothing out."""
        self._wanted = (trace, step, focus) if isinstance(trace, Cutting) and self.applies(trace) else None
        if not self._wanted:
            self._worker.abandon()
            self._show([])
        elif self.isVisible():
            self._worker.submit(partial(self._passage, *self._wanted), self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._wanted:
            self.follow(*self._wanted)

    def _passage(self, trace: Cutting, step: int, focus: tuple[int, int], _: Work) -> list[MarkedUnit]:
        with self._cursor:
            cuts = trace.cuts(step)
        return passage(trace.stream, gaps(cuts, true_cuts(trace.stream)), focus, BEFORE, AFTER)

    def _show(self, units: list[MarkedUnit]) -> None:
        self.units = units
        self.surface.update()

    def _laid_out(self, width: float) -> list[Placed]:
        """A sentence a line, wrapped if it is long. Units of several letters stand a little apart."""
        advance = QFontMetricsF(font(1.15)).horizontalAdvance
        widths = {label: advance(label) for label in {unit.label for unit in self.units}}
        apart = 3.0 if any(len(label) > 1 for label in widths) else 0.5
        placed, line, left = list[Placed](), -1, 0.0
        for unit in self.units:
            left += GAP if unit.gap else apart
            if unit.opens or not placed:
                line, left = line + 1, MARGIN
            elif left + widths[unit.label] > width - MARGIN - 40 * bool(unit.gap):
                line, left = line + 1, MARGIN + 2 * GAP
            placed.append(Placed(unit, line, left, widths[unit.label]))
            left += widths[unit.label]
        return placed

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        if not self.units:
            return
        tall, placed = 1.35 * QFontMetricsF(font(1.15)).height(), self._laid_out(width)
        lines = max(int((height - 34) / tall), 1)
        first = max(next((one.line for one in placed if one.unit.focus), 0) - lines // 2, 0)
        painter.setFont(font(1.15))
        for unit, line, left, wide in placed:
            if first <= line < first + lines:
                box = QRectF(left, 6 + (line - first) * tall, wide, tall)
                if unit.focus:
                    painter.fillRect(box.adjusted(-0.25, 1, 0.25, -1), colour(BLUE, 0.2))
                if unit.gap and not unit.opens:
                    _mark(painter, unit.gap, QPointF(left - GAP / 2, box.center().y()))
                painter.setPen(pen(INK))
                painter.drawText(box, LEFT | Qt.TextFlag.TextDontClip, unit.label)
        painter.setFont(font(0.9))
        left = MARGIN + 4.0
        for gap, name in NAMES.items():
            _mark(painter, gap, QPointF(left, height - 14))
            painter.setPen(pen(INK, opacity=0.7))
            painter.drawText(QRectF(left + 10, height - 26, 200, 24), LEFT, name)
            left += QFontMetricsF(font(0.9)).horizontalAdvance(name) + 34


def _mark(painter: QPainter, gap: int, at: QPointF) -> None:
    """A bar, a cross or a caret, so that the three differ in shape as well as in colour."""
    strokes: dict[int, list[tuple[float, ...]]] = {
        HIT: [(0, -7, 0, 7)],
        FALSE: [(-3, -4, 3, 4), (-3, 4, 3, -4)],
        MISSED: [(-3.5, 8, 0, 2), (0, 2, 3.5, 8)],
    }
    painter.setPen(pen({HIT: GREEN, FALSE: VERMILION, MISSED: ORANGE}[gap], 2))
    for x1, y1, x2, y2 in strokes[gap]:
        painter.drawLine(at + QPointF(x1, y1), at + QPointF(x2, y2))
