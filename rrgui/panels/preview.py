"""The start of a stream as text, with its words and pauses marked."""

import html
from itertools import pairwise
from math import ceil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF, QWheelEvent
from PySide6.QtWidgets import QTextEdit

from core.outputs.figure import BLUE
from core.streams.stream import Stream
from rrgui.widgets.layout import configured
from rrgui.widgets.theme import colour

UNITS = 160
PAUSE = "&nbsp;&nbsp;<b>‖</b>"


class StreamPreview(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        configured(self, readOnly=True, accessibleName="Preview of the stream", focusPolicy=Qt.FocusPolicy.NoFocus)
        self.document().setDocumentMargin(3)
        self.setFixedHeight(3 * ceil(QFontMetricsF(self.font()).lineSpacing()) + 6)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.stream: Stream | None = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the panel scrolls

    def show_stream(self, stream: Stream | None) -> None:
        if stream is self.stream:
            return
        self.stream, parts = stream, []
        if stream:
            stop = min(len(stream), UNITS)
            starts = np.arange(stop) if stream.word_starts is None else stream.word_starts[:stop]
            cuts = [*starts[starts < stop].tolist(), stop]
            shade = (
                "" if stream.word_starts is None else f"background:{colour(BLUE, 0.2).name(QColor.NameFormat.HexArgb)}"
            )
            for start, end in pairwise(cuts):
                word = html.escape(stream.text(start, end)[:200]).replace(" ", "&nbsp;")
                parts.append(f"<span style='{shade}'>{word}</span>{PAUSE if stream.opens[end] else ''}")
        self.setHtml(("&nbsp; " if stream and stream.word_starts is not None else " ").join(parts))
