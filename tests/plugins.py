"""Users' models, as the text of their files."""

import pytest

from core.plugins import contract, entry, processes

ROTE = """\
import rrgui

class Rote(rrgui.Model):
    name = "rote"
    prior: float = rrgui.setting(1.0, "Prior", "Added to every count.", 0, 10)

    def start(self, rng): self.counts = {}
    def hear(self, sentence): self.counts[sentence] = self.counts.get(sentence, 0) + 1
    def score(self, item): return self.prior + self.counts.get(item, 0)
"""
RR = """\
import rrgui

class PlainRR(rrgui.Model):
    A: float = rrgui.setting(0.008, low=0, high=1)

    def start(self, rng):
        self.draw, self.counts = rng.random, {}

    def hear(self, sentence):
        counts, draw = self.counts, self.draw
        for start in range(len(sentence)):
            mu = 1 if start else 0.234
            for length in range(1, min(4, len(sentence) - start) + 1):
                segment = sentence[start : start + length]
                count = counts.get(segment, 0)
                if draw() < (1 - 0.923**count) * 0.866 ** len(counts) or draw() < self.A ** (length * mu):
                    counts[segment] = count + 1

    def score(self, item):
        return self.counts.get(item, 0)

    def memory(self):
        return self.counts
"""


def defined(source):
    """The last class of a source, as a notebook would have it."""
    exec(compile(source, "<ipython-input-1>", "exec"), names := {"__name__": "__main__"})
    return [value for value in names.values() if isinstance(value, type)][-1]


def forget():
    """As if this were a new process."""
    contract.LATEST.clear()
    entry.FAMILIES.clear()
    processes.end_idle()


@pytest.fixture(autouse=True)
def no_plugins():
    yield
    forget()
