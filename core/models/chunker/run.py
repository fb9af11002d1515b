"""One learner's life: feeds the kernel sentences, and gives its tables room as they grow."""

import numpy as np

from core.errors import InputError
from core.jit import derive_seed, hash_table
from core.models.chunker import kernel
from core.models.chunker.categories import Categories
from core.models.chunker.kernel import CELLS, CHANGES, DECISIONS, KEYS, NODES, POSITION, ROWS, SENTENCE, TRIAL
from core.models.chunker.reading import Reader
from core.models.chunker.state import ChunkerState, LearningRule
from core.models.growing import rehashed
from core.models.learner import Attempts, Learner
from core.models.trees import Parse, Tree
from core.streams.annotation import Brackets
from core.streams.material import Material
from core.streams.stream import Segments, Stream
from core.work import checkpoint

MAX_CELLS = 16_000_000  # of any one table
MAX_WORDS = 50_000_000
PROBES = 500  # fresh sentences from which a grammar is extracted


class Run(Learner):
    """A chunking learner that has done its trials."""

    def __init__(
        self, rule: LearningRule, material: Material, key: np.uint64, trials: int, categories: str, logged: bool = False
    ) -> None:
        self.rule, self.material, self.key = rule, material, key
        self.stream = Stream(np.empty(0, np.int32), np.empty(0, np.int64), None, material.stream.labels)
        words, room = len(material.stream.labels), 2 * kernel.headroom(rule.longest)
        keys, log = hash_table(room), room if logged else 0
        self.tables = ChunkerState(
            keys,
            np.empty(len(keys), np.int32),
            np.empty((words + room, 3), np.int32),
            np.empty(room),
            np.empty(room, np.int32),
            np.zeros(9, np.int64),
            np.empty((trials + PROBES, 4), np.int32),
            np.empty((log, 5), np.int32),
            np.empty(log, np.int32),
            np.empty((log, 2)),
            np.empty((rule.longest, 3), np.int64),
            np.empty(rule.longest + 2),
        )
        self.tables.nodes[:words] = (-1, -1, 0)
        self.tables.counters[NODES] = words
        self.classes = None if categories == "none" else Categories(words, categories == "majority")
        self._trees: dict[int, Tree] = {}
        self._until(trials, frozen=False)
        self.rows = int(self.tables.counters[ROWS])
        self.correct = self.tables.trials[:trials, 0]
        self.sentences_read = int(self.tables.counters[SENTENCE])
        if self.classes:
            self.rows = int((self.classes.lifetimes(self.tables, self.row_keys()[1]) > trials).sum())

    def row_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """The first cell of each row, and its key: one more than its tree in the upper half, its word in the lower."""
        places = np.flatnonzero(self.tables.keys >= kernel.ROW)
        return self.tables.found[places], (self.tables.keys[places] ^ kernel.ROW).astype(np.int64)

    def categories(self) -> np.ndarray:
        """The name of each word's category: the unit of one of its words."""
        return self.classes.state.names if self.classes else np.arange(len(self.stream.labels), dtype=np.int32)

    def reader(self, names: np.ndarray | None = None) -> Reader:
        """The learner frozen, with its own categories or with earlier ones."""
        openers = self.material.derived("openers", (), lambda: Reader.openers_of(self.material.stream))
        return Reader(self.tables, self.rule, self.key, self.categories() if names is None else names, openers)

    def scores(self) -> np.ndarray:
        """The chance that it cuts out each test item whole, as a sentence."""
        return self.reader().read(self.material.items).chance

    def accepts(self, sentences: Segments) -> np.ndarray:
        return self.reader().read(sentences).accepted

    def heard(self) -> Segments:
        bounds = self.stream.bounds[: max(self.sentences_read, 1) + 1]
        return Segments(self.stream.units, bounds[:-1], np.diff(bounds))

    def brackets(self) -> tuple[Brackets, np.ndarray]:
        return self.reader().brackets(self.material.stream)

    def memory_size(self) -> int:
        return self.rows

    def attempts(self) -> Attempts:
        lengths = self.tables.trials[: len(self.correct), 2]
        return Attempts(self.correct, np.minimum(lengths, self.rule.longest + 1), self.rule.longest)

    def _until(self, trial: int, frozen: bool) -> None:
        counters = self.tables.counters
        while counters[TRIAL] < trial:
            checkpoint()
            if counters[POSITION] + self.rule.longest >= len(self.stream):
                self._hear_more()
            self._make_room()
            until = min(trial, int(counters[TRIAL]) + 20_000)
            c = self.classes.state if self.classes else None
            kernel.learn(self.tables, c, self.rule, self.stream.units, self.stream.bounds, self.key, until, frozen)
            if self.classes:
                self.classes.make_room(self.stream.units, int(counters[TRIAL]))

    def _hear_more(self) -> None:
        """Fresh sentences of a grammar; any other stream is heard again from its start."""
        heard, source, grammar = self.stream, self.material.stream, self.material.grammar
        mean = grammar.mean_length if grammar else len(source) / len(source.sentence_starts)
        wanted = max(len(self.tables.trials) - int(self.tables.counters[TRIAL]) + 64, len(heard.sentence_starts) // 4)
        wanted = min(wanted, int(max(2_000_000, len(heard) // 2) / mean) + 1)
        if len(heard) > MAX_WORDS:
            raise InputError(f"trials: a learner would read more than {MAX_WORDS:,} words; use fewer trials")
        if grammar:
            more = grammar.sample(derive_seed(int(self.key), "sentences"), wanted, len(heard.sentence_starts))
            units, starts = more.units, more.sentence_starts
        else:
            plays = -(-wanted // len(source.sentence_starts))
            units = np.tile(source.units, plays)
            starts = (source.sentence_starts + len(source) * np.arange(plays)[:, None]).ravel()
        starts = np.concatenate((heard.sentence_starts, len(heard) + starts))
        self.stream = Stream(np.concatenate((heard.units, units)), starts, None, heard.labels)

    def _make_room(self) -> None:
        t, room, larger = self.tables, kernel.headroom(self.rule.longest), {}
        needs = {"nodes": NODES, "values": CELLS, "links": CELLS}
        if len(t.decisions):
            needs |= {"decisions": DECISIONS, "changed": CHANGES, "changes": CHANGES}
        used = t.counters.tolist()
        if max(used[CELLS], used[CHANGES], 2 * used[KEYS]) > MAX_CELLS:
            raise InputError(
                f"trials: after {used[TRIAL]:,} trials a learner holds more than the limit of {MAX_CELLS:,} values; "
                "use fewer trials or a shorter longest unit"
            )
        for name, counter in needs.items():
            if used[counter] + room > len(old := getattr(t, name)):
                larger[name] = np.empty(
                    (min(4 * len(old), MAX_CELLS + len(self.stream.labels) + 2 * room), *old.shape[1:]), old.dtype
                )
                larger[name][: len(old)] = old
        if 2 * (used[KEYS] + room) > len(t.keys):
            larger["keys"], larger["found"] = rehashed(t.keys, t.found)
        self.tables = t._replace(**larger)

    def tree(self, number: int) -> Tree:
        """As nested pairs of units."""
        if number < len(self.stream.labels):
            return number
        if number not in self._trees:
            left, right, _ = self.tables.nodes[number].tolist()
            self._trees[number] = (self.tree(left), self.tree(right))
        return self._trees[number]

    def parses(self) -> list[Parse]:
        """Freezes the learner, and lists what it cuts out from the start of fresh sentences."""
        self._until(len(self.tables.trials), frozen=True)
        correct, trees = self.tables.trials[-PROBES:, :2].T
        distinct, which, times = np.unique(trees, return_inverse=True, return_counts=True)
        whole = np.bincount(which, correct).astype(int)
        return list(map(Parse, map(self.tree, distinct.tolist()), times.tolist(), whole.tolist()))
