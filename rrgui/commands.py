"""What the commands that need no display do."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from core.analyses import planned
from core.errors import InputError, error_context
from core.export.folder import check_free, export_all, export_stimuli
from core.inputs.attachment import Attachment
from core.report import report
from core.running.participant import Participant
from core.running.run import run as run_study
from core.streams.inspection import inspection
from core.streams.outside import score_files
from core.study.experiment import Condition
from core.study.files import bundled, load, locate, title_of
from core.study.study import Study
from core.wording import suggestion
from core.work import CORES, Work, executor

T = TypeVar("T")


def _study(options: Namespace) -> Study:
    study = load(locate(options.study))
    if options.seed is not None:
        study = study.replace(seed=options.seed)
    if participants := getattr(options, "participants", None):
        study = study.replace(
            participants=participants, models=[model.replace(participants=0) for model in study.models]
        )
    return study


def _condition(study: Study, options: Namespace) -> Condition:
    conditions, wanted = {c.title: c for c in study.conditions}, options.condition
    if wanted is not None and wanted not in conditions:
        raise InputError(f"--condition: there is no '{wanted}'. {suggestion(wanted, list(conditions))}")
    return conditions.get(wanted, study.conditions[0])


def _watched(study: Study, options: Namespace) -> list[Participant]:
    """The participant that the options name, as each model."""
    condition, number = _condition(study, options), options.watch or 1
    if number > (most := max(map(study.size, study.models))):
        raise InputError(f"--watch: there are only {most} participants")
    return [Participant(model, condition, number) for model in study.models]


def run(options: Namespace) -> None:
    study = _study(options)
    watched = _watched(study, options)
    check_free(study, options.out)
    with error_context(locate(options.study).name):
        analyses, journals = planned(study), []
    with executor(min(options.jobs or CORES, 256), options.scheduler) as (pool, slots):

        def do(name: str, job: Callable[[Work], T]) -> T:
            with tqdm(desc=name, total=1.0, delay=0.2, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
                done = Work(pool, slots, lambda share, _: bar.update(share - bar.n)).do(job)
                bar.update(1 - bar.n)
            return done

        with error_context(locate(options.study).name):
            results = do("Running", partial(run_study, study))
            found = report(results, *watched)
            for analysis in analyses:
                result = do(
                    analysis.doing,
                    partial(analysis.run, study, journals=options.out, recall=False, latest=lambda: results),
                )
                found |= analysis.report(result)
                journals += result.journals
        steps, home = watched if options.watch else [], locate(options.study).parent
        notes = do("Writing", lambda _: export_all(study, found, options.out, not options.no_figures, steps, home))
    for journal in journals:
        journal.unlink(missing_ok=True)
    for note in [*found.notes, *notes]:
        print(note, file=sys.stderr)
    print(f"Wrote {', '.join(f'{name}.csv' for name in found.tables)} to {options.out}")


def stimuli(options: Namespace) -> None:
    for note in export_stimuli(_condition(_study(options), options), options.watch or 1, options.out):
        print(note, file=sys.stderr)
    print(f"Wrote the stimuli to {options.out}")


def inspect(options: Namespace) -> None:
    keys = ("format", "level", "pause", "speakers", "separator", "column", "sentence_column", "encoding")
    reading = {key: getattr(options, key) for key in keys} | {"line_breaks": not options.wrapped}
    found, notes = inspection(Attachment.read(*options.file), reading)
    print(json.dumps(found))
    for note in notes:
        print(note, file=sys.stderr)


def score(options: Namespace) -> None:
    files = map(Attachment.read, (options.segmented, options.gold))
    print(json.dumps(score_files(*files, format=options.format, level=options.level)))


def studies(_: Namespace) -> None:
    sys.stdout.write("".join(f"{name:20}{title_of(path)}\n" for name, path in bundled().items()))
