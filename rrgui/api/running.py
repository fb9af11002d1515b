"""Running a study and its analyses."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, TypedDict, TypeVar, Unpack

from core.analyses import ANALYSES, planned
from core.errors import InputError
from core.outputs.notes import Note
from core.outputs.report import Report
from core.plugins.code import EndOfDefinitions
from core.plugins.loading import completed
from core.plugins.missing import MissingModel
from core.report import report
from core.running.participant import Participant
from core.running.run import run as run_study
from core.study.experiment import Condition
from core.study.paths import IN_EXPERIMENTS, IN_RANGES, SettingPath
from core.study.plans import Range
from core.study.study import Study
from core.wording import suggestion
from rrgui.api.results import FitResults, Results
from rrgui.api.runner import Runner
from rrgui.api.studies import StudyLike, as_study

Ranges = str | Iterable[Any] | Mapping[str, tuple[float, float]] | None


class Options(TypedDict, total=False):
    """How work is done, which changes no result. `run` describes each."""

    jobs: int | None
    scheduler: str | None
    progress: bool
    journals: str | PathLike[str] | None


def run(study: StudyLike, *, condition: str | None = None, watch: int = 1, **options: Unpack[Options]) -> Results:
    """Run a study, and any analyses that it plans.

    Parameters
    ----------
    study : Study, str or path
        A study, or what `rrgui.load` takes.
    condition : str, optional
        The one that figures of a single condition show, such as "1: 4". By default, the first.
    watch : int, default=1
        The participant, from 1, whom tables of a single participant show.
    jobs : int, optional
        How many cores to use. By default, all.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    progress : bool, default=True
        Whether long work shows a progress bar.
    journals : str or path, optional
        A folder in which analyses note their progress, so that an interrupted one resumes.

    Returns
    -------
    Results

    Examples
    --------
    >>> results = rrgui.run("frank2010")
    >>> results.tables["conditions"].head()
    >>> results.figures["conditions"]
    """
    study, notes = with_plugins(study)
    watched, analyses = _watched(study, condition, watch), planned(study)
    with Runner(**options) as runner:
        results = runner.do("Running", partial(run_study, study))
        found = Report(notes=notes) | report(results, *watched)
        for analysis in analyses:
            found |= analysis.report(runner.analyse(analysis, study, results))
    return Results(study, found, watched, runner.journals)


def analyse(study: StudyLike, name: str, /, **keys: Any) -> Results:
    """Run one analysis of a study, by the name of its table in a study file.

    Parameters
    ----------
    study : Study, str or path
    name : str
        Such as "compare" or "power".
    **keys
        Keys of that table, which change the study's own plan if it has one; and `jobs`, `scheduler`, `progress`
        and `journals`, as for `run`.

    Returns
    -------
    Results
    """
    return _analysed(Results, study, name, keys)[0]


def fit(study: StudyLike, ranges: Ranges = None, **keys: Any) -> FitResults:
    """Search for the settings with which a model does best: by default, is nearest to the study's people.

    Parameters
    ----------
    study : Study, str or path
    ranges : list of str, or dict of str to (low, high), optional
        The settings to vary; a bare name stands for its slider's range. By default, those of the study's `[fit]`.
    **keys
        The other keys of `[fit]`: `model`, `objective`, `evaluations`, `hold_out`. Also as for `analyse`.

    Returns
    -------
    FitResults

    Examples
    --------
    >>> found = rrgui.fit("frank2010", {"A": (0.001, 0.1), "B": (0.5, 1)}, evaluations=100)
    >>> rrgui.run(found.fitted)
    """
    results, found = _analysed(FitResults, study, "fit", keys | ({} if ranges is None else {"ranges": ranges}))
    results.best = dict(found.searches[0].best.values)
    results.fitted = results.study.with_values(found.plan.model, results.best).replace(fit=None)
    return results


def sweep(study: StudyLike, ranges: Ranges = None, *, steps: int | None = None, **keys: Any) -> Results:
    """Run a model over a line or a grid of settings.

    Parameters
    ----------
    study : Study, str or path
    ranges : list of str, or dict of str to (low, high), optional
        One or two settings, as for `fit`. One of the stream is written as in "stream.tokens".
    steps : int, optional
        The number of values of each.
    **keys
        The other keys of `[sweep]`: `model`, `outcome`. Also as for `analyse`.

    Returns
    -------
    Results

    Examples
    --------
    >>> rrgui.sweep("frank2010", ["A", "D"], steps=5).figures["sweep"]
    """
    return _analysed(Results, study, "sweep", keys | ({} if ranges is None else {"ranges": ranges}), steps)[0]


def compare(study: StudyLike, **keys: Any) -> Results:
    """Fit every model to the study's people, and rank them.

    Parameters
    ----------
    study : Study, str or path
    **keys
        Those of `[compare]`. Also as for `analyse`.

    Returns
    -------
    Results
    """
    return analyse(study, "compare", **keys)


def literature(study: StudyLike, **keys: Any) -> Results:
    """Rank the study's models over published studies.

    Parameters
    ----------
    study : Study, str or path
    **keys
        Those of `[literature]`. Also as for `analyse`.

    Returns
    -------
    Results
    """
    return analyse(study, "literature", **keys)


def power(study: StudyLike, **keys: Any) -> Results:
    """Find how often real experiments of several sizes would show each effect, and recognise each model.

    Parameters
    ----------
    study : Study, str or path
    **keys
        Those of `[power]`, such as ``people=[12, 24]``. Also as for `analyse`.

    Returns
    -------
    Results
    """
    return analyse(study, "power", **keys)


def search(study: StudyLike, **keys: Any) -> Results:
    """Search for the design that best tells the study's models apart.

    Parameters
    ----------
    study : Study, str or path
    **keys
        Those of `[search]`. Also as for `analyse`.

    Returns
    -------
    Results
    """
    return analyse(study, "search", **keys)


def with_plugins(given: StudyLike) -> tuple[Study, list[Note]]:
    """The study with each stand-in replaced by its model, and a note wherever that has other code than it names."""
    EndOfDefinitions.if_loading()
    study, notes = as_study(given), []
    for old in study.models:
        if isinstance(old, MissingModel):
            study = study.with_model(old.id, new := completed(old))
            if old.fingerprint not in ("", new.fingerprint):
                versions = f"its fingerprint is {new.fingerprint}, and the study names {old.fingerprint}"
                notes.append(Note(f"{old.id} was run with other code than the study was saved with: {versions}."))
    return study, notes


def condition_named(study: Study, title: str | None) -> Condition:
    """The first, if no title is given."""
    conditions = {condition.title: condition for condition in study.conditions}
    if title is not None and title not in conditions:
        raise InputError(f"condition: there is no '{title}'. {suggestion(title, list(conditions))}")
    return conditions[title] if title is not None else study.conditions[0]


def _watched(study: Study, condition: str | None = None, number: int = 1) -> list[Participant]:
    """One participant, as each model."""
    if not 1 <= number <= (most := max(map(study.size, study.models))):
        raise InputError(f"watch: there are only {most} participants, from 1")
    return [Participant(model, condition_named(study, condition), number) for model in study.models]


R = TypeVar("R", bound=Results)


def _analysed(
    kind: type[R], given: StudyLike, name: str, keys: dict[str, Any], steps: int | None = None
) -> tuple[R, Any]:
    """The results, and what the analysis itself returned."""
    analyses = {analysis.name: analysis for analysis in ANALYSES}
    if name not in analyses:
        raise InputError(f"there is no analysis '{name}'. {suggestion(name, list(analyses))}")
    (study, notes), analysis = with_plugins(given), analyses[name]
    options: Any = {key: value for key, value in keys.items() if key in Options.__annotations__}
    plan = own.entries() if (own := getattr(study, name)) else {}
    plan |= {key: value for key, value in keys.items() if key not in options}
    if "ranges" in plan:
        sections = IN_EXPERIMENTS if name == "search" else IN_RANGES  # a bare key is the first one's
        plan["ranges"] = _ranges(study, plan.get("model", ""), plan["ranges"], steps, sections)
    study = study.replace(**{name: plan})
    analysis.key(study)
    with Runner(**options) as runner:
        found = runner.analyse(analysis, study)
    return kind(study, Report(notes=notes) | analysis.report(found), _watched(study), runner.journals), found


def _ranges(study: Study, label: str, given: Any, steps: int | None, sections: tuple[str, ...]) -> list[Any]:
    """Ranges as a study has them, from the short ways to write them."""

    def in_full(entry: Any, limits: Any = None) -> dict[str, Any]:
        if not isinstance(entry, str):
            return entry.entries() if isinstance(entry, Range) else dict(entry)
        spec = study.adjustable(label).get(SettingPath.parse(entry, sections).written(IN_RANGES))
        usual = (spec.scale.low, spec.scale.high) if spec and spec.scale else (0, 1)  # the study's check will say why
        if not isinstance(limits := usual if limits is None else limits, Sequence) or len(limits) != 2:
            raise InputError(f"the range of {entry} must be two numbers: its low and high ends")
        log = bool(spec and spec.scale and spec.scale.log and limits[0] > 0)
        return {"setting": entry, "low": limits[0], "high": limits[1], "log": log}

    pairs = given.items() if isinstance(given, Mapping) else zip([given] if isinstance(given, str) else given)
    return [in_full(*pair) | ({"steps": steps} if steps else {}) for pair in pairs]
