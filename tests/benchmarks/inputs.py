"""Inputs of three sizes, none of which any code was tuned to."""

import numpy as np

from core.report.stimuli import stream_lines
from core.streams.language import Language

SIZES = ("small", "usual", "large")
UNITS = (10_000, 100_000, 1_000_000)
PARTICIPANTS = (1000, 10_000, 100_000)
NOUNS = (4, 40, 400)
ROWS = (1000, 10_000, 100_000)


def zipfian(size):
    """Words of one to four syllables, from a pool of 50."""
    units = UNITS[size]
    return Language(
        types=units // 400, lengths=(2, 3, 4, 3), syllables=50, tokens=units // 3, frequencies="zipf", languages=1
    )


def corpus(folder, size):
    path = folder / "corpus.txt"
    path.write_text("".join(stream_lines(zipfian(size).make(np.uint64(7)).stream)))
    return path


def grammar(size):
    def words(stem, n):
        return " | ".join(f"'{stem}{k}' [{1 / k:.6f}]" for k in range(1, n + 1))

    rules = ["S -> NP VP", "VP -> V [2] | V NP [5] | V NP 'that' VP [1]", "NP -> N | 'the' N"]
    return "\n".join([*rules, f"N -> {words('n', NOUNS[size])}", f"V -> {words('v', NOUNS[size] // 2)}"])


def people(folder, size):
    path, correct = folder / "people.csv", np.random.default_rng(3).integers(2, size=ROWS[size])
    path.write_text("subject,correct\n" + "".join(f"s{row // 40},{hit}\n" for row, hit in enumerate(correct)))
    return path
