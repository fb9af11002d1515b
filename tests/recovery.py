"""People who are really a model, for checking that a comparison finds it."""

import numpy as np

from core.export.csvfile import write_csv
from core.likelihood.answers import TrialClass
from core.outputs.table import stacked
from core.tasks.forced_choice import Sitting
from tests.helpers import results_of

DESIGN = {
    "participants": 128,
    "stream": {"tokens": 120, "languages": 16},
    "experiments": [{"name": "e", "vary": "sentence_length", "values": [1, 2, 4, 8]}],
}


def simulated_people(study, n, seed, folder):
    """The `[people]` for n participants in each condition, each with a language of their own."""
    study, blocks = study.replace(seed=1000 + seed, participants=n).with_values("", {"stream.languages": n}), []
    for at, cell in enumerate(results_of(study).cells):
        sitting = Sitting(cell.observed)
        lengths, classes = sitting.classify(lambda test, trial: TrialClass.of(test, trial).length)
        ((_, chances),) = sitting.predictions()
        blocks.append(
            {"condition": cell.condition.value, "id": at * n + np.arange(n).repeat(chances.shape[1])}
            | {"length": np.array(lengths)[classes[sitting.taken]].ravel()}
            | {"correct": (np.random.default_rng([seed, at]).random(chances.shape) < chances).ravel().astype(int)}
        )
    write_csv(path := folder / "simulated.csv", stacked(blocks))
    return {"file": str(path), "score": "correct", "participant": "id", "condition": "condition", "length": "length"}
