"""A methods paragraph, with its references, made from a study's declared settings and from what was run."""

from collections.abc import Iterator, Sequence
from typing import Any

from core.export.methods_analyses import analysis_sentences
from core.export.methods_design import design_sentences
from core.export.prose import References, bracketed, by_model, in_sentence, joined, phrases, sentence, spread, written
from core.models.base import Model
from core.outputs.report import Report
from core.running.cell import Cell
from core.running.results import Results
from core.study.study import Study
from core.tasks import MEASURES
from core.tasks.forced_choice import ForcedChoice
from core.versions import versions
from core.wording import counted


def methods(study: Study, report: Report) -> str:
    """It describes only the run and the analyses that the report has results of."""
    items = (*report.tables.values(), *report.figures.values())
    found = list({id(item.origin.result): item.origin.result for item in items if item.origin}.values())
    run = next((result for result in found if isinstance(result, Results)), None)
    models = [model for model in study.models if not model.unavailable]
    if not models:
        return "No model was run.\n"
    scoring = [model for model in models if "scores" in model.offers]
    tested = bool(scoring) and any(c.design.material(0).test for c in study.conditions)
    references, software = References(), [f"{name} {version}" for name, version in versions().items()]
    sentences = [
        f"Simulations were run in {software[0]} ({', '.join(software[1:])}) with random seed {study.seed}",
        f"The study draws on earlier work{references.cite(study.citation)}" if study.citation else "",
        *design_sentences(study, tested),
        *(map(str, study.provenance.notes()) if study.provenance else ()),
        _models(models, references),
        *(_response_rule(scoring) if tested else ()),
        *(_run(run, models) if run else [_sample(study, models)]),
        *(_analysis(result, references) for result in found if result is not run),
    ]
    listed = [f"[{at}] {source}\n" for at, source in enumerate(references, 1)]
    return " ".join(map(sentence, filter(None, sentences))) + "\n" + "\nReferences\n" * bool(listed) + "".join(listed)


def _models(models: Sequence[Model], references: References) -> str:
    described = []
    for model in models:
        name = (
            model.title + references.cite(model.citation) + f", here “{model.caption}”" * (model.caption != model.title)
        )
        code = [f"code fingerprint {mark}"] if (mark := getattr(model, "fingerprint", "")) else []
        described.append(name + bracketed(phrases(model, Model.model_fields) + code))
    if len(models) == 1:
        return f"The model was {described[0]}"
    return f"We simulated {len(models)} models: {'; '.join(described[:-1])}; and {described[-1]}"


def _response_rule(models: Sequence[Model]) -> Iterator[str]:
    rule = "On each trial, a model chose an item with a probability proportional to the item's score"
    if all((model.sharpness, model.lapse) == (1, 0) for model in models):
        yield f"{rule} (the Luce choice rule)"
    else:
        values = [f"sharpness = {written(model.sharpness)} and lapse rate = {written(model.lapse)}" for model in models]
        yield (
            f"{rule} raised to a power, the sharpness, except on a share of trials, the lapse rate, on which it chose "
            f"at random ({by_model(models, values)})"
        )
    fates = [{"guess": "answered at random", "skip": "left out"}[model.unknown] for model in models]
    yield f"Trials on which every item scored 0 were {by_model(models, fates)}"


def _sample(study: Study, models: Sequence[Model]) -> str:
    sizes = by_model(models, [written(study.size(model)) for model in models])
    return f"The number of simulated participants per condition was set to {sizes}"


def _streams(cells: Sequence[Cell]) -> str:
    if all(cell.model.hears_own_stream(cell.condition.design) for cell in cells):
        return "a newly generated stream"
    counts = [len(cell.observed.glossaries) for cell in cells if cell.n]
    return f"one of {spread(counts)} streams" if max(counts, default=1) > 1 else "the same stream"


def _run(results: Results, models: Sequence[Model]) -> Iterator[str]:
    study, cells = results.study, [cell for cell in results.cells if cell.n]
    if not cells:
        return
    sizes = by_model(models, [spread(cell.n for cell in results.of(model)) for model in models])
    each = " per condition" * (len(study.conditions) > 1)
    if " " in sizes:
        yield f"The number of simulated participants{each} was {sizes}"
    else:
        yield f"{'Each' if models[1:] else 'The'} model was run with n = {sizes} simulated participants{each}"
    streams = by_model(models, [_streams(results.of(model)) for model in models])
    yield f"{'Within a condition, each' if each else 'Each'} participant received {streams}"
    measured = [m.headline for m in MEASURES.values() if m.headline and any(m.name in c.measures for c in cells)]
    tested = any(cell.did(ForcedChoice) and "accuracy" in cell.measures for cell in cells)
    if measured:
        accuracy = "; in the test, accuracy is a participant's mean probability of choosing the right item" * tested
        yield f"We recorded {joined(list(map(in_sentence, measured)))}{accuracy}"
    units = {"streams" if len(cell.observed.glossaries) > 1 else "participants" for cell in cells}
    unit = units.pop() if len(units) == 1 else "streams, or else participants,"
    yield f"Intervals of simulated means are 95% t intervals, with {unit} as the unit of sampling"
    if tested and results.people:
        sizes_known = all(group.n == group.n for group in results.people.values())
        people = f" (n = {spread(group.n for group in results.people.values())} people each)" if sizes_known else ""
        correlated = any(results.agreement(models[0], [name]).n > 2 for name in results.compared)
        yield (
            f"Mean accuracy was compared with human means in {counted(len(results.people), 'condition')}{people} by "
            "root-mean-square error (RMSE)" + " and, within each experiment, by Pearson's r" * correlated
        )


def _analysis(result: Any, references: References) -> str:
    text = sentence(analysis_sentences(result.plan, result, references))
    return text if result.finished else f"{text} This analysis was stopped before its end."
