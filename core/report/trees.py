"""The grammar that one chunking learner has found, as a table and as trees."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from core.models.trees import Parse, Tree, bracketed, chunks, layout, leaves, numbered, shape
from core.outputs.figure import INK, Axis, Figure, Panel, Series
from core.outputs.report import Report
from core.outputs.table import Table, stacked, table
from core.report.scope import Scope
from core.running.participant import Participant
from core.streams.material import Material
from core.work import checkpoint

TREES = 6  # in one figure


def add(report: Report, scope: Scope) -> None:
    if parsing := [one for one in (scope.watched, *scope.others) if "parses" in one.model.offers]:
        hint = "Select up to six rows of the grammar to draw them."
        report.add_figure("trees", "Trees of the chosen learner", trees, parsing[0], scope.parses, hint=hint)
        report.add_table("grammar", "Grammar of the chosen learner", lambda: stacked(map(grammar, parsing)))


@cached(LRUCache(4), key=lambda learner: learner.key, lock=Lock())
def _extracted(learner: Participant) -> tuple[Material, list[Parse]]:
    """What a learner heard, and its parses, shortest first."""
    material, key = learner.given()
    return material, sorted(
        learner.model.learn(material, key).parses(), key=lambda p: (len(leaves(p.tree)), leaves(p.tree))
    )


def grammar(learner: Participant) -> Table:
    material, found = _extracted(learner)
    stream, rows = material.stream, []
    for parse in found:
        checkpoint()
        words = leaves(parse.tree)
        grammatical = parse.whole > 0 or (material.grammar.accepts if material.grammar else stream.has_sentence)(words)
        rows.append(
            {"model": learner.model.id, "participant": learner.number, "sentence": material.spell([words])[0]}
            | {"parse": bracketed(parse.tree, stream.labels.__getitem__), "grammatical": grammatical}
            | {"branching": shape(parse.tree), "length": len(words), "times": parse.times}
        )
    return table(rows)


def tree_panel(tree: Tree, label: Callable[[int], str]) -> Panel:
    words = list(map(label, leaves(tree)))
    widths = np.array([len(word) + 2 for word in words])
    middles = (np.cumsum(widths) - widths / 2).tolist()
    places = layout(placed := numbered(tree), middles.__getitem__)
    branches = [
        places.get(node, (np.nan, np.nan)) for chunk in chunks(placed) for node in (chunk[0], chunk, chunk[1], -1)
    ]
    x, y = np.reshape(branches, (-1, 2)).T
    height = max(len(words) - 1, 2)
    axes = Axis(limits=(0, widths.sum()), hidden=True), Axis(limits=(-0.4 * height, 1.05 * height), hidden=True)
    return Panel([Series(x, y, colour=INK)], *axes, words=[(at, 0, word) for at, word in zip(middles, words)])


def trees(learner: Participant, rows: Sequence[int] = ()) -> Figure:
    """These rows of the learner's grammar; or else its commonest parses, of as many lengths as possible."""
    material, found = _extracted(learner)
    rows = [row for row in rows if row < len(found)]
    if not rows:
        by_use = sorted(range(len(found)), key=lambda row: -found[row].times)
        sizes = [len(leaves(found[row].tree)) for row in by_use]
        turn = {row: sizes[:at].count(sizes[at]) for at, row in enumerate(by_use)}
        rows = sorted(sorted(by_use, key=turn.__getitem__)[:TREES])
    panels = [tree_panel(found[row].tree, material.labels.__getitem__) for row in rows[:TREES]]
    widest = max(panel.x.limits[1] for panel in panels if panel.x.limits)
    return Figure(panels, columns=int(np.clip(110 // widest, 1, 3)))
