"""How chunking learners do as a group: learning curves, sentence lengths and branching."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.models.base import Model
from core.models.chunker import Chunker
from core.models.chunker.parses import SHAPES
from core.models.chunker.run import blocks_of
from core.outputs.figure import INK, PALETTE, Axis, Figure, Panel, Series
from core.outputs.table import Table, stacked
from core.report.figures import ACCURACY, look
from core.report.tables import place
from core.running.cell import CRITERION, Cell
from core.running.results import Results
from core.running.scoring import margin
from core.study.experiment import Condition
from core.wording import counted


def _totals(cells: Sequence[Cell], name: str) -> Iterator[tuple[Cell, np.ndarray]]:
    return ((cell, total) for cell in cells if (total := cell.total(name)) is not None)


def _middles(cell: Cell) -> np.ndarray:
    assert isinstance(cell.model, Chunker)
    edges = blocks_of(cell.model.trials)[0]
    return (edges[:-1] + 1 + edges[1:]) / 2


def curve(results: Results) -> Table:
    return stacked(
        place(cell) | {"trial": np.arange(1, len(total) + 1), "accuracy": total / cell.n}
        for cell, total in _totals(results.cells, "curve")
    )


def learning(condition: Condition, results: Results, models: list[Model]) -> Figure:
    """Means by block of trials, with 95% bands across learners."""
    series, notes = [], []
    for cell, squares in _totals(results.at(condition, models), "block_squares"):
        ((_, counts),) = _totals([cell], "by_length")
        means = counts[..., 1].sum(axis=1) / counts.sum(axis=(1, 2))
        errors = np.sqrt(np.maximum(squares / cell.n - means**2, 0) / max(cell.n - 1, 1))
        series.append(
            Series(_middles(cell), means, spread=margin(1, cell.n) * errors, **look(results.study, cell.model))
        )
        trial = cell.trials_to_criterion
        reached = f"stays below {CRITERION:g}" if np.isnan(trial) else f"reaches {CRITERION:g} at trial {trial:,}"
        notes.append(f"{cell.model.caption} {reached} (n = {cell.n:,})")
    across = Axis("Trial", (0, max((one.x[-1] + one.x[0] for one in series), default=1)))
    return Figure(
        [Panel(series, across, Axis(ACCURACY, (0, 1.03)), condition.caption, "\n".join(notes[:6]), CRITERION)]
    )


def _share(hits: np.ndarray, tries: np.ndarray) -> np.ndarray:
    return np.where(tries > 0, hits / np.maximum(tries, 1), np.nan)


def lengths(results: Results) -> Table:
    """By the length of the sentence in which a trial began: over the whole run, and over its last tenth."""
    blocks = []
    for cell, counts in _totals(results.cells, "by_length"):
        seen = np.flatnonzero(counts.sum(axis=(0, 2)))
        whole, late = counts.sum(axis=0)[seen], counts[-max(len(counts) // 10, 1) :].sum(axis=0)[seen]
        shares = {
            "accuracy": _share(whole[:, 1], whole.sum(axis=1)),
            "final_accuracy": _share(late[:, 1], late.sum(axis=1)),
        }
        blocks.append(place(cell) | {"length": seen, "trials": whole.sum(axis=1)} | shares)
    return stacked(blocks)


def by_length(condition: Condition, results: Results, models: list[Model]) -> Figure:
    """The six commonest lengths."""
    panels: list[Panel] = []
    found = list(_totals(results.at(condition, models), "by_length"))
    common = sorted(np.argsort(-found[0][1].sum(axis=(0, 2)), kind="stable")[: len(PALETTE)].tolist()) if found else []
    for cell, counts in found:
        shown = [length for length in common if length < counts.shape[1] and counts[:, length].any()]
        series = [
            Series(_middles(cell), _share(counts[:, n, 1], counts[:, n].sum(axis=1)), counted(n, "word"), colour)
            for n, colour in zip(shown, PALETTE)
        ]
        panels.append(Panel(series, Axis("Trial"), Axis(ACCURACY, (0, 1.03)), cell.model.caption))
    return Figure.alike(panels)


def _shapes(counts: np.ndarray) -> dict[str, Any]:
    seen = np.flatnonzero(counts[:, -1])
    shares = {name: _share(counts[seen, at], counts[seen, :-2].sum(axis=1)) for at, name in enumerate(SHAPES)}
    reuse = np.where(seen > seen[:1], counts[seen, -2] / counts[seen, -1], np.nan)  # the shortest have none to reuse
    return {"length": seen, "parses": counts[seen, -1], **shares, "reuse": reuse}


def parses(results: Results) -> Table:
    return stacked(place(cell) | _shapes(counts) for cell, counts in _totals(results.cells, "parses"))


def branching(condition: Condition, results: Results, models: list[Model]) -> Figure:
    names = {
        "left": "Left-branching",
        "right": "Right-branching",
        "mixed": "Mixed",
        "reuse": "Reuses a shorter one's chunk",
    }
    panels: list[Panel] = []
    for cell, counts in _totals(results.at(condition, models), "parses"):
        found = _shapes(counts)
        across = np.arange(len(found["length"]))
        series = [
            Series(across, found[key], name, colour, "joined", dashed=key == "reuse")
            for (key, name), colour in zip(names.items(), (*PALETTE[:3], INK))
        ]
        axes = Axis.of(list(map(str, found["length"])), "Words in the sentence", most=12)
        panels.append(Panel(series, axes, Axis("Share of parses", (-0.04, 1.04)), cell.model.caption))
    return Figure.alike(panels)
