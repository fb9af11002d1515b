"""Turns results into tables, figures and notes."""

from collections import Counter
from collections.abc import Collection
from functools import partial

from core.models.chunker import Chunker
from core.outputs.notes import Note
from core.outputs.report import Report, ReportItem
from core.outputs.table import stacked
from core.report import chunking, figures, items, memory, tables, trees
from core.running.participant import Participant
from core.running.results import Results
from core.streams.audit import audit
from core.streams.language import Language
from core.wording import listing


def report(results: Results, watched: Participant, *others: Participant, shown: Collection[str] = ()) -> Report:
    """Sheets about one participant or condition are about `watched`; the grammars of `others` are listed too.

    Figures with a series for each model keep to the models `shown`, if any are.
    """
    study, cells = results.study, [cell for cell in results.cells if cell.n]
    models = [model for model in study.models if model.id in shown] or list(study.models)
    found = Report(notes=results.notes + list(map(Note, _notes(results))))
    scored = any("accuracy" in part.outcome.each for cell in cells for part in cell.parts.values())
    tested = any(cell.tested for cell in cells)
    remembered = any(part.outcome.memory for cell in cells for part in cell.parts.values())
    learners = any(isinstance(cell.model, Chunker) for cell in cells)
    compared = tested and bool(results.people)
    by_item = any(group.items for group in results.people.values())
    parsing = [one for one in (watched, *others) if isinstance(one.model, Chunker)]
    rivals, conditions = compared and len(study.models) > 1, len(study.conditions)
    for wanted, name, title, draw in (
        (scored and conditions > 1, "conditions", "Accuracy by condition", figures.conditions),
        (rivals and conditions > 2, "comparison", "Fit to people", figures.comparison),
        (learners, "learning", "Learning curves", partial(chunking.learning, watched.condition)),
        (learners, "lengths", "Accuracy by sentence length", partial(chunking.by_length, watched.condition)),
        (learners, "parses", "Branching and reuse", partial(chunking.branching, watched.condition)),
        (scored, "participants", "Each participant", partial(figures.participants, watched)),
        (tested, "words", "Accuracy by word", partial(items.by_word, watched.condition)),
        (remembered, "memory", "Mean memory", partial(memory.memory_figure, watched)),
    ):
        if wanted:
            found.figures[name] = ReportItem(title, partial(draw, results, models))
    for wanted, name, title, tabulate in (
        (rivals, "comparison", "Fit to people", tables.comparison),
        (True, "conditions", "Conditions", tables.conditions),
        (compared, "scores", "Scores by experiment", tables.scores),
        (True, "participants", "Participants", tables.participants),
        (remembered, "memory", "Mean memory", memory.memory_table),
        (tested, "items", "Test pairs", items.pairs),
        (tested, "words", "Words", items.words),
        (tested and by_item, "item_scores", "Scores by item", items.scores),
        (learners, "curve", "Learning curves", chunking.curve),
        (learners, "lengths", "Accuracy by sentence length", chunking.lengths),
        (learners, "parses", "Branching and reuse", chunking.parses),
        (any(group.scores for group in results.people.values()), "people", "People", tables.people),
    ):
        if wanted:
            found.tables[name] = ReportItem(title, partial(tabulate, results))
    if parsing:
        found.figures["trees"] = ReportItem("Trees of the chosen learner", partial(trees.trees, parsing[0]))
        found.tables["grammar"] = ReportItem(
            "Grammar of the chosen learner", lambda: stacked(map(trees.grammar, parsing))
        )
    if tested:
        found.tables["audit"] = ReportItem("Design audit", lambda: audit(watched.given()[0])[0])
    return found


def _notes(results: Results) -> list[str]:
    notes, conditions = items.notes(results), len(results.study.conditions)
    guessing = Counter(cell.model.caption for cell in results.cells if cell.mean("guessed") > 0.5)
    if guessing:
        who = [f"{name} ({n} of {conditions} conditions)" if conditions > 1 else name for name, n in guessing.items()]
        notes.append(f"Guessing on most trials, because neither item is known: {listing(who)}.")
    unscored = {cell.model.caption for cell in results.cells if cell.n > cell.scored and cell.tested}
    if unscored:
        notes.append(
            f"Guessed trials do not count for {listing(sorted(unscored))}, so some participants have no score."
        )
    if any(cell.n and "accuracy" not in cell.each for cell in results.cells):
        designed = isinstance(results.study.stream, Language)
        remedy = "Are there spaces between the words' syllables?" if designed else "List test pairs to get one."
        notes.append(f"There is no test for this stream, so there is no accuracy. {remedy}")
    return notes
