"""Short ways to say what many tests and benchmarks need."""

import csv
from itertools import count, pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from core.jit import spawn_seeds, uniform
from core.models.cohort import Audience
from core.report import report
from core.running.batch import Records
from core.running.participant import Participant
from core.running.run import run
from core.streams.corpus import Corpus
from core.streams.design import Design
from core.streams.testing import TestSettings
from core.study.files import load, locate
from core.study.study import Study
from core.tasks import TASKS
from core.work import Work, executor

REFERENCE = Path(__file__).parent / "reference"
KEY = np.uint64(12345)


def do(job, jobs=2, listener=None):
    with executor(jobs) as (pool, slots):
        return Work(pool, slots, listener).do(job)


def results_of(study, jobs=2):
    return do(lambda work: run(study, work), jobs)


def bundled(name):
    return load(locate(name))


def study_of(*models, **keys):
    return Study.parse({"models": [{"name": m} if isinstance(m, str) else m for m in models or ["rr"]]} | keys)


def material_of(text, pairs="", **reading):
    return Design(Corpus(text=text, **{"format": "spaced"} | reading), TestSettings(pairs=pairs), 0, "").material(0)


def sentences_of(stream):
    return [stream.text(a, b).split() for a, b in pairwise(stream.bounds.tolist())]


def keys(n):
    return spawn_seeds(KEY, np.arange(n))


def draws(key):
    """A kernel's own random numbers, for an oracle."""
    return map(lambda number: uniform(key, number), count()).__next__  # noqa: C417


def simulate(model, material, *groups):
    """What the tasks find of participants with these keys: `each` measure, the `totals`, and the summed `memory`."""
    tasks = [task for task in TASKS if task.applies(model, material)]
    cohort = model.cohort([Audience(language, material, some) for language, some in enumerate(groups)])
    observed = Records.of(cohort, tasks, np.arange(cohort.size)).observations(model)
    measures = {name: values for task in reversed(tasks) for name, values in task.evaluate(observed).items()}
    each = {name: values for name, values in measures.items() if np.ndim(values)}
    return SimpleNamespace(each=each, totals=observed.totals, memory=observed.totals.get(("memory", 0)))


def report_of(study):
    return report(results_of(study), Participant(study.models[0], study.conditions[0], 1))


def as_dict(material, memory):
    return dict(zip(material.spell(memory.segments.tuples()), memory.values.tolist()))


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
