"""A figure's legend, or its colour scale, above the panels."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from core.outputs.figure import INK, Figure, Series
from core.wording import rounded
from rrgui.views.marks import heat_colours, image, paint_series
from rrgui.widgets.theme import LEFT, RIGHT, colour, font, pen

LINE, INDENT = 20, 56


def _places(figure: Figure, width: float) -> list[tuple[Series, float, float]]:
    places, x, y, metrics = [], float(INDENT), 4.0, QFontMetricsF(font())
    for series in figure.legend():
        wide = metrics.horizontalAdvance(series.label) + 46
        if x + wide > width and x > INDENT:
            x, y = INDENT, y + LINE
        places.append((series, x, y))
        x += wide
    return places


def legend_height(figure: Figure, width: float) -> float:
    return max((y + LINE for _, _, y in _places(figure, width)), default=LINE + 6 if figure.panels[0].heat else 0)


def paint_legend(painter: QPainter, figure: Figure, width: float) -> None:
    painter.setFont(font())
    for series, x, y in _places(figure, width):
        if series.style == "bars":
            painter.fillRect(QRectF(x + 8, y + 5, 11, 11), colour(series.colour))
        else:
            across = np.array([x, x + 20] if series.style in ("line", "joined") else [x + 14])
            sample = replace(series, style="points", dashed=False) if series.style == "dots" else series
            paint_series(painter, sample, across, np.full(len(across), y + LINE / 2))
        painter.setPen(pen(INK))
        label = painter.fontMetrics().elidedText(series.label, Qt.TextElideMode.ElideRight, int(width - x - 32))
        painter.drawText(QRectF(x + 26, y, width, LINE), LEFT, label)
    if heat := figure.panels[0].heat:
        (low, high), middle = heat.limits, width / 2
        painter.drawImage(QRectF(middle, 8, 160, 12), image(heat_colours(np.linspace(0, 1, 160)[None])))
        painter.setPen(pen(INK))
        painter.drawText(QRectF(0, 4, middle - 6, LINE), RIGHT, f"{heat.label}:   {rounded(low)}")
        painter.drawText(QRectF(middle + 166, 4, 100, LINE), LEFT, rounded(high))
