"""How often a comparison's 95% intervals cover the settings that made the data."""

import tempfile
from collections import Counter
from pathlib import Path

from core.compare.comparison import compare
from core.compare.report import estimates_table
from tests.helpers import do, study_of
from tests.recovery import DESIGN, simulated_people

EXPERIMENTS = 60
CASES = (
    ({"name": "transitions", "lapse": 0.2, "sharpness": 0.7}, []),
    ({"name": "blm_forgetting", "lapse": 0.15, "sharpness": 0.6}, []),
    ({"name": "rr", "A": 0.1, "mu_wp": 0.5, "lapse": 0.15}, ["A", "mu_wp"]),
)


def rows():
    yield "Model", f"Intervals that cover the truth, of {EXPERIMENTS}"
    for model, freed in CASES:
        covered = Counter()
        for seed in range(EXPERIMENTS):
            plan = {"free": [{"model": model["name"], "ranges": freed}] * bool(freed), "folds": 2}
            study = study_of(model, **DESIGN, seed=seed, compare=plan)
            with tempfile.TemporaryDirectory() as name:
                study = study.replace(people=simulated_people(study, 25, seed, Path(name)))
                found = estimates_table(do(lambda work, study=study, name=name: compare(study, work, Path(name))))
            for key, low, high in zip(found["setting"], found["low"], found["high"]):
                covered[key] += low <= getattr(study.models[0], key) <= high
        yield model["name"], ", ".join(f"{key} {count}" for key, count in covered.items())


def measure():
    yield list(rows())
