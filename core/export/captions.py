"""A caption for any figure, from what the figure itself holds."""

from collections.abc import Iterable

from core.export.prose import in_sentence, joined, sentence, spread
from core.outputs.figure import Figure
from core.outputs.report import Origin, ReportItem
from core.report.scope import OF_ONE_CONDITION
from core.running.results import Results

MOST_NAMED = 16  # panels


def caption(item: ReportItem, figure: Figure) -> str:
    """Its title, what is drawn against what, the panels and series, who was simulated, and its footnote."""
    panels = figure.panels
    titles = _distinct(panel.title for panel in panels)
    notes = _distinct(panel.note for panel in panels) if sum(bool(panel.note) for panel in panels) == 1 else []
    series = [one.label for one in figure.legend()]
    parts = [
        figure.style.title or item.title,
        _quantities(figure),
        f"{'Panels' if len(panels) > 1 else 'Panel'}: {'; '.join(titles)}" if 0 < len(titles) <= MOST_NAMED else "",
        f"Series: {'; '.join(series)}" if len(series) > 1 else "",
        "; ".join(notes[0].splitlines()) if len(notes) == 1 else "",
        *(_sample(item, item.origin, figure) if item.origin else ()),
        figure.footnote,
    ]
    return " ".join(map(sentence, filter(None, parts)))


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _quantities(figure: Figure) -> str:
    across, up, colour = (
        joined([in_sentence(label) for label in _distinct(labels)])
        for labels in (
            (panel.x.label for panel in figure.panels),
            (panel.y.label for panel in figure.panels),
            (panel.heat.label for panel in figure.panels if panel.heat),
        )
    )
    if colour:
        return f"Shading shows {colour}" + (f", by {across} and {up}" if across and up else "")
    if across and up:
        return f"The figure shows {up} as a function of {across}"
    return f"The {'vertical' if up else 'horizontal'} axis shows {up or across}" if up or across else ""


def _sample(item: ReportItem, origin: Origin, figure: Figure) -> list[str]:
    """An analysis has samples of its own, which its footnote and the methods give."""
    results, watched = origin
    if not isinstance(results, Results):
        return []
    of_one = OF_ONE_CONDITION in item.hint
    shown = " ".join([figure.footnote, *(f"{panel.title} {panel.note}" for panel in figure.panels)])
    where = [f"Condition: {watched.condition.caption}"] if of_one and watched.condition.caption not in shown else []
    if any(panel.words for panel in figure.panels):  # trees
        return [
            f"Simulated participant {watched.number}"
            + (f" of {watched.condition.caption}" * (len(results.study.conditions) > 1))
        ]
    cells = results.at(watched.condition, results.study.models) if of_one else results.cells
    if not (sizes := [cell.n for cell in cells if cell.n]):
        return where
    each = joined(
        ["model"] * (len(results.study.models) > 1) + ["condition"] * (len({c.condition.title for c in cells}) > 1)
    )
    simulated = f"From a run with n = {spread(sizes)} simulated participants" + (f" per {each}" if each else "")
    people = results.study.people
    drawn = people and any(
        s.label.startswith(figure.style.names.get(people.caption, people.caption)) for s in figure.legend()
    )
    groups = [group.n for cell in cells if (group := results.group(cell.condition))]
    known = drawn and groups and all(n == n for n in groups)
    return [*where, simulated + (f"; people: n = {spread(groups)} per condition" if known else "")]
