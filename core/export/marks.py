"""Draws one series with matplotlib."""

from typing import TYPE_CHECKING, Any

import numpy as np

from core.outputs.figure import INK, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# By a series' pattern. The numbers of dashes and of markers share no factor, so that 35 series differ.
DASHES = ("-", (0, (4, 1.6)), (0, (5, 1.4, 1, 1.4)), (0, (8, 2)), (0, (4, 1.2, 1, 1.2, 1, 1.2)))
MARKERS = "s^Dv<>p"
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "||||", "++++")


def draw_series(axes: "Axes", series: Series, greyscale: bool) -> Any:
    """Returns what stands for it in the legend."""
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    colour, at = "black" if series.colour == INK else series.colour, series.pattern - 1
    ends: Any = series.interval if series.has_interval else (None, None)
    low, high = ends
    if series.style == "bars":
        if low is not None:
            axes.hlines(y, low, high, color="black", lw=0.8, zorder=3)
        if series.pattern:
            shade, hatch = "0.92" if at else "0.6", HATCHES[at % len(HATCHES)]
            return axes.barh(y, x, 0.72, facecolor=shade, edgecolor="0.2", lw=0.5, hatch=hatch)
        return axes.barh(y, x, 0.72, color=colour)
    if series.style == "guide":
        return axes.plot(x, y, color=colour, lw=0.5, alpha=0.35)[0]
    marker = MARKERS[at % len(MARKERS)] if series.pattern else "o"
    if series.style == "dots":
        return axes.plot(x, y, linestyle="", marker=marker, color=colour, ms=2.7, alpha=0.55, mew=0)[0]
    if low is not None and series.style == "points":
        bars: Any = {"lw": 0.5, "alpha": 0.5} if series.small else {"lw": 0.8, "capsize": 1.5}
        axes.errorbar(x, low, (0 * low, high - low), fmt="none", color=colour, zorder=3, **bars)
    elif low is not None:
        axes.fill_between(x, low, high, color=colour, alpha=0.22, lw=0)
    dashes: Any = (":" if greyscale else "--") if series.dashed else "-"
    if series.pattern and (series.label or not series.dashed):
        dashes = DASHES[at % len(DASHES)]
    size = {"points": 4.2, "joined": 3.6 if series.pattern else 3, "line": 3 * (at >= len(DASHES))}[series.style]
    hollow = series.dashed or (series.pattern and at % 2 == 1)
    return axes.plot(
        x,
        y,
        linestyle="" if series.style == "points" else dashes,
        marker=marker if size else "",
        markevery=max(len(x) // 8, 1) if series.style == "line" else None,
        ms=size * (0.4 if series.small else 1),
        mfc=(1, 1, 1, 0.65 if series.dashed else 1) if hollow else colour,
        mew=0.8,
        color=colour,
        zorder=3,
    )[0]
