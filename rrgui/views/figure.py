"""Shows any figure with pyqtgraph."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter

from core.outputs.figure import INK, Figure
from rrgui.views.canvas import Canvas
from rrgui.views.legend import legend_height, paint_legend
from rrgui.views.panel import Plot, line_height
from rrgui.widgets.theme import CENTRE, font, paint_message, pen

MOST_PANELS = 18
SMALL = 0.88  # the size of the footnote's text
LOWEST = 36  # pixels for the data of a panel
GAP = 12  # between panels


class FigureView(Canvas):
    clicked = Signal(object)  # a point's target
    scrubbed = Signal(float)  # where the mouse is held, if there is a cursor

    def __init__(self, name: str, empty: str = "") -> None:
        """`empty` stands in for a figure without panels."""
        self.figure, self.empty = Figure([]), empty
        self.plots: list[Plot] = []  # kept for the next figure
        self.shown: list[Plot] = []
        self.time: float | None = None
        super().__init__(name)
        self.setMinimumHeight(110)
        # A new size or scheme repaints the whole window, so the panels wait for the next frame.
        self._later = QTimer(self, singleShot=True, interval=8)
        self._later.timeout.connect(lambda: self.show_figure(self.figure))
        self.surface.geometryChanged.connect(self._later.start)

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self.plots += [Plot(self.surface) for _ in figure.panels[len(self.plots) : MOST_PANELS]]
        for plot, panel in zip(self.plots, figure.panels):
            plot.show_panel(panel)
        self._arrange()
        self.surface.update()

    def _arrange(self) -> None:
        self.shown = self._placed(self.plots[: len(self.figure.panels)]) if self.figure.panels else []
        for plot in self.plots:
            plot.setVisible(plot in self.shown)
        self.show_cursor(self.time)

    def _placed(self, plots: list[Plot]) -> list[Plot]:
        """As many rows as there is room for, with equal room for the data of each panel however wide its axis is."""
        area = self.surface.rect().adjusted(4, legend_height(self.figure, self.surface.width()) + 10, -18, -4)
        area.setBottom(self._footnote_area().top() - 2)
        columns = min(self.figure.columns, len(plots))
        top = line_height() + 8 if any(panel.title for panel in self.figure.panels) else 0
        bottom = max(plot.bottom.thickness for plot in plots)
        plots = plots[: columns * max(int((area.height() + GAP) / (top + LOWEST + bottom + GAP)), 1)]
        if len(plots) < len(self.figure.panels):
            area.setBottom(area.bottom() - line_height())
        lefts = [max(plot.left.thickness for plot in plots[column::columns]) for column in range(columns)]
        wide, tall = (area.width() + GAP - sum(lefts)) / columns, (area.height() + GAP) / -(-len(plots) // columns)
        for at, plot in enumerate(plots):
            row, column = divmod(at, columns)
            x, y = area.left() + column * wide + sum(lefts[:column]), area.top() + row * tall
            whole = QRectF(x, y, lefts[column] + wide - GAP, tall - GAP)
            plot.place(QRectF(whole.toRect()), round(lefts[column]), round(top), round(bottom))
        return plots

    def _footnote_area(self) -> QRectF:
        area = self.surface.rect().adjusted(10, 0, -10, -2)
        text = QFontMetricsF(font(SMALL)).boundingRect(area, Qt.TextFlag.TextWordWrap, self.figure.footnote)
        return area.adjusted(0, area.height() - text.height() * bool(self.figure.footnote), 0, 0)

    def draw(self, painter: QPainter, width: float, height: float) -> None:
        if not self.figure.panels:
            paint_message(painter, QRectF(0, 0, width, height), self.empty)
            return
        paint_legend(painter, self.figure, width)
        painter.setFont(font(SMALL))
        painter.setPen(pen(INK, opacity=0.65))
        painter.drawText(footnote := self._footnote_area(), CENTRE | Qt.TextFlag.TextWordWrap, self.figure.footnote)
        if len(self.shown) < len(self.figure.panels):
            more = (
                f"There is room for {len(self.shown)} of {len(self.figure.panels)} panels; a saved figure has them all."
            )
            paint_message(painter, QRectF(0, footnote.top() - line_height(), width, line_height()), more)

    def show_cursor(self, time: float | None) -> None:
        self.time = time
        for plot in self.shown:
            plot.show_cursor(time)

    def _under(self, point: QPointF) -> tuple[Plot, QPointF] | None:
        places = ((plot, plot.marks.mapFromScene(self.mapToScene(point.toPoint()))) for plot in self.shown)
        return next(((plot, at) for plot, at in places if plot.marks.rect().contains(at)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under, held = self._under(event.position()), bool(event.buttons() & Qt.MouseButton.LeftButton)
        target = under[0].marks.target_at(under[1]) if under else None
        scrubs = under is not None and self.time is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if target or scrubs else Qt.CursorShape.ArrowCursor)
        if under and scrubs and held:
            self.scrubbed.emit(under[0].marks.value_at(under[1]))
        elif target and held and event.type() == QEvent.Type.MouseButtonPress:
            self.clicked.emit(target)

    mousePressEvent = mouseMoveEvent

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.plots:
            self._later.start()
