"""Draws a figure with matplotlib, at a journal's sizes and with text that stays text."""

import io
import textwrap
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.errors import InputError
from core.export.fonts import fonts_for
from core.outputs.figure import GREY, INK, Axis, Figure, Panel, Series
from core.saving import atomic_write
from core.work import checkpoint

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

PAGE = 7.2  # inches across a journal's page
FORMATS = ("png", "svg", "pdf")
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "rrgui",
    "text.parse_math": False,
}
UNDATED: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_style_lock = threading.Lock()  # matplotlib's settings are global


def write_figure(path: Path, figure: Figure) -> None:
    format = path.suffix[1:].lower()
    if format not in FORMATS:
        raise InputError(f"{path.name}: a figure's name must end in .png, .svg or .pdf")
    data = rendered(figure, format)[0]
    with atomic_write(path) as draft:
        draft.write_bytes(data)


def rendered(figure: Figure, *formats: str) -> list[bytes]:
    import matplotlib.style

    with _style_lock, matplotlib.style.context(["default", STYLE, {"font.family": fonts_for(figure)}]):
        page, files = _page(figure), [io.BytesIO() for _ in formats]
        for file, format in zip(files, formats):
            page.savefig(file, format=format, metadata=UNDATED[format])
    for part in [page.canvas, *page.findobj()]:  # breaks its cycles, which the window would otherwise have to collect
        vars(part).clear()
    return [file.getvalue() for file in files]


def _inches(panels: Sequence[Panel], columns: int) -> tuple[float, float]:
    """Of one panel."""
    first, listed = panels[0], max(len(panel.y.ticks or ()) for panel in panels)
    if first.words and first.x.limits:  # trees
        return PAGE / columns if columns > 1 else max(3.5, 0.075 * first.x.limits[1]), 1.3
    if first.heat and first.heat.texts is not None:
        return max(PAGE, 2.6 + 0.35 * len(first.heat.values)), 1.1 + 0.22 * max(listed, 5)
    width, height = (PAGE / columns, min(2.7, 0.5 + PAGE / columns)) if columns > 1 else (4.8, 3.2)
    return width, max(height, 0.9 + 0.15 * listed * (listed > 5))


def _page(figure: Figure) -> "matplotlib.figure.Figure":
    """Laid out once, for all formats."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Page
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    panels = figure.panels or [Panel()]
    columns = min(figure.columns, len(panels))
    rows, (width, height) = -(-len(panels) // columns), _inches(panels, columns)
    page = Page((columns * width, rows * height), dpi=300, layout=(layout := ConstrainedLayoutEngine()))
    FigureCanvasAgg(page)
    page.stale_callback = lambda *_: checkpoint()  # called all the time, also while drawing
    handles: dict[str, Any] = {}
    for at, panel in enumerate(panels):
        axes = page.add_subplot(rows, columns, at + 1)
        handles |= {series.label: _series(axes, series) for series in panel.series}
        _frame(axes, panel, width)
    if labels := [series.label for series in figure.legend()]:
        across = max(1, int(page.get_figwidth() / (0.55 + 0.052 * max(map(len, labels)))))
        page.set_figheight(page.get_figheight() + 0.17 * ((len(labels) - 1) // across))
        above: Any = "outside upper center"  # which matplotlib's stubs lack
        page.legend([handles[label] for label in labels], labels, loc=above, ncols=across)
    if lines := textwrap.wrap(figure.footnote, int(page.get_figwidth() / 0.053)):
        page.set_figheight(page.get_figheight() + 0.13 * len(lines))
        page.supxlabel("\n".join(lines), size=6.5, color="0.3")
    layout.execute(page)
    page.set_layout_engine(None)
    return page


def _series(axes: "Axes", series: Series) -> Any:
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    colour = "black" if series.colour == INK else series.colour
    ends: Any = series.interval if series.has_interval else (None, None)
    low, high = ends
    if series.style == "bars":
        if low is not None:
            axes.hlines(y, low, high, color="black", lw=0.8, zorder=3)
        return axes.barh(y, x, 0.72, color=colour)
    if series.style == "guide":
        return axes.plot(x, y, color=colour, lw=0.5, alpha=0.35)[0]
    if series.style == "dots":
        return axes.plot(x, y, "o", color=colour, ms=2.7, alpha=0.55, mew=0)[0]
    if low is not None and series.style == "points":
        bars: Any = {"lw": 0.5, "alpha": 0.5} if series.small else {"lw": 0.8, "capsize": 1.5}
        axes.errorbar(x, low, (0 * low, high - low), fmt="none", color=colour, zorder=3, **bars)
    elif low is not None:
        axes.fill_between(x, low, high, color=colour, alpha=0.22, lw=0)
    dashes = "" if series.style == "points" else "--" if series.dashed else "-"
    marker, size = {"points": ("o", 4.2), "joined": ("o", 3), "line": ("", 0)}[series.style]
    size *= 0.4 if series.small else 1
    fill = (1, 1, 1, 0.65) if series.dashed else colour
    return axes.plot(x, y, linestyle=dashes, marker=marker, ms=size, mfc=fill, mew=0.8, color=colour, zorder=3)[0]


def _frame(axes: "Axes", panel: Panel, inches: float) -> None:
    if panel.heat:
        low, high = panel.heat.limits
        across, up = (np.arange(n + 1) - 0.5 for n in panel.heat.values.shape)
        mesh = axes.pcolormesh(across, up, panel.heat.values.T, vmin=low, vmax=high, edgecolors="face", lw=0.1)
        axes.figure.colorbar(mesh, ax=axes, label=panel.heat.label)
        for column, row, text, ink in panel.heat.labels():
            axes.text(column, row, text, color=ink, ha="center", va="center_baseline", size=7).set_in_layout(False)
    if panel.chance is not None:
        axes.axhline(panel.chance, color=GREY, lw=0.7, ls=":", zorder=0)
    for x, y, word in panel.words:
        axes.annotate(word, (x, y), (0, -2), textcoords="offset points", ha="center", va="top", style="italic")
    height, side = (0.98, "top") if panel.note_on_top else (0.02, "bottom")
    axes.text(0.98, height, panel.note, transform=axes.transAxes, ha="right", va=side, size=7).set_in_layout(False)
    points = 9 if inches > 2 else 7.5
    lines = textwrap.wrap(panel.title, int(inches * 118 / points), max_lines=2, placeholder=" …")
    axes.set_title("\n".join(lines), size=points)
    _axis(axes.xaxis, axes.set_xlim, panel.x)
    _axis(axes.yaxis, axes.set_ylim, panel.y)
    names = [name for _, name in panel.x.ticks or ()]
    if names and 0.062 * len(names) * max(map(len, names)) > inches - (1.6 if panel.heat else 0.5):
        axes.set_xticklabels([name.replace("\n", " ") for name in names])
        axes.tick_params("x", labelrotation=40, labelrotation_mode="xtick")
    if panel.x.hidden:
        axes.set_axis_off()


def _axis(drawn: Any, set_limits: Any, axis: Axis) -> None:
    drawn.set_label_text(axis.label)
    if axis.ticks is not None:
        drawn.set_ticks([at for at, _ in axis.ticks], [name for _, name in axis.ticks])
    drawn.set_tick_params(label1On=axis.numbered)
    if axis.limits:
        set_limits(*axis.limits)
