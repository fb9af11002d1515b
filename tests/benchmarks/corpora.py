"""The corpus models in CPU time: `python -m tests.benchmarks.corpora br-phono.txt [COPIES]`."""

import sys
import time
from pathlib import Path

from core.models import MODELS
from core.streams.scoring import Gold
from tests import oracles
from tests.helpers import REFERENCE, keys, material_of, sentences_of

CASES = {
    "TP": ({"name": "wordseg_tp"}, ""),
    "DiBS": ({"name": "dibs"}, ""),
    "PUDDLE": ({"name": "puddle"}, ""),
    "Unigram, 1,000 sweeps": ({"name": "dpseg"}, "at most 1,400"),
    "Bigram, 100 sweeps": ({"name": "dpseg", "ngram": 2, "sweeps": 100}, "at most 1,000"),
}


def cpu(action, *arguments):
    start = time.process_time()
    found = action(*arguments)
    return time.process_time() - start, found


def rows(text, runs=3):
    """The least time of some runs, scoring included, and each one's token F."""
    material, small = material_of(text, format="characters"), material_of("ab c\nab", format="characters")
    gold, plain = Gold(material.stream), sentences_of(material_of((REFERENCE / "rr_stream.txt").read_text()).stream)
    yield "Model", "CPU seconds", "Plain R&R passes", "Target on Brent", "Token F"
    for name, (settings, target) in CASES.items():
        model = MODELS[settings["name"]].parse(settings)
        model.learn(small, keys(1)[0]).segment(small.stream)  # compiles

        def scored(key, model=model):
            return gold.score(model.learn(material, key).segment(material.stream))[2]

        seconds, scores = zip(*(cpu(scored, key) for key in keys(runs)))
        unit = min(cpu(oracles.rr, plain)[0] for _ in range(50))
        yield name, f"{min(seconds):.3f}", f"{min(seconds) / unit:.0f}", target, " ".join(f"{F:.3f}" for F in scores)


if __name__ == "__main__":
    copies = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    for row in rows("\n".join([Path(sys.argv[1]).read_text(encoding="utf-8")] * copies), 3 if copies == 1 else 1):
        print(" | ".join(row), flush=True)
