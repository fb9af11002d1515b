"""Model recovery: how often the model that made an experiment's answers gives them the highest likelihood."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.jit import derive_seed
from core.likelihood.mixture import LEAST_LAPSE, log_likelihoods
from core.planning.lapses import LEVELS, Lapse
from core.planning.pool import extremes, sittings
from core.running.cell import Cell
from core.running.results import Results
from core.streams.stream import Test
from core.tasks.forced_choice import Sitting
from core.work import checkpoint

EXPERIMENTS = 2000
PEOPLE = 1024  # that each model generates for each group
SCORERS = 512  # draws of a participant and a lapse rate behind a likelihood
MOST_CLASSES = 16  # of trials, beyond which words of one length are not told apart
FAR = 99.0  # the separation of models whose answers leave no doubt


class Evidence(NamedTuple):
    """For each group of participants: log likelihoods[true model, person, scoring model] of simulated people."""

    groups: list[np.ndarray]
    seed: int

    def shares(self, people: Sequence[int]) -> np.ndarray:
        """[size, true model, chosen model], with that many people in each group. Models that tie share the win."""
        models, random = len(self.groups[0]), np.random.default_rng(derive_seed(self.seed, "recovery"))
        totals, found = np.zeros((models, EXPERIMENTS, models)), []
        for more in np.diff(people, prepend=0).tolist():
            for logs in self.groups:
                for _ in range(more):
                    checkpoint()
                    totals += logs.take(random.integers(logs.shape[1], size=EXPERIMENTS), axis=1)
            best = totals >= totals.max(axis=2, keepdims=True) - 1e-6
            found.append((best / best.sum(axis=2, keepdims=True)).mean(axis=1))
        return np.array(found)

    @property
    def separation(self) -> float:
        """For the two models that are most alike: the true one's lead in log likelihood, in SDs of that lead.

        It is for one person in each group, and grows with the root of their number. Unlike a share, it has no ceiling.
        """
        leads = [np.einsum("ipi->ip", logs)[:, :, None] - logs for logs in self.groups]
        mean, variance = (np.sum([of(lead, axis=1) for lead in leads], axis=0) for of in (np.mean, np.var))
        rivals = ~np.eye(len(mean), dtype=bool)
        return float(np.clip(mean / np.sqrt(variance + 1e-12), -FAR, FAR)[rivals].min())


def evidence(pool: Results, lapses: dict[str, Lapse], people: int = PEOPLE) -> Evidence:
    """Half of each model's languages generate people, and the other half give the likelihood."""
    models, random = pool.study.models, np.random.default_rng(derive_seed(pool.study.seed, "people"))
    levels = [lapses[model.id].levels() for model in models]
    tests = defaultdict(list)  # the cells, by model, of each test that one group takes
    for cells in zip(*map(pool.of, models)):
        tests[cells[0].condition.group].append(cells)
    return Evidence([_group(taken, levels, people, random) for taken in tests.values()], pool.study.seed)


def _by_word(test: Test, trial: int) -> tuple:
    return test.names[test.pairs[trial, 0]], test.kinds[trial]


def _by_length(test: Test, trial: int) -> tuple:
    return int(test.items.lengths[test.pairs[trial, 0]]), test.kinds[trial]


def _classes(cells: Sequence[Cell]) -> tuple[list[np.ndarray], int]:
    """Each cell's class of each trial, numbered alike for all; and how many classes there are."""
    for describe in (_by_word, _by_length, lambda *_: ()):
        found = [Sitting(cell.observed).classify(describe) for cell in cells]
        names = list(dict.fromkeys(name for own, _ in found for name in own))
        if len(names) <= MOST_CLASSES * cells[0].design.n_versions:
            break
    return [np.array([*map(names.index, own), -1])[classes] for own, classes in found], len(names)


def _chances(cell: Cell, classes: np.ndarray, width: int) -> np.ndarray:
    """[attentive or guessing, participant, class]. One who has no trial of a class gets their mean over all."""
    sums, counts = np.stack([Sitting(cell.observed).by_class(classes, rule) for rule in extremes(cell)], axis=1)
    sums, counts = (np.pad(rows, [(0, 0), (0, 0), (0, width - rows.shape[2])]) for rows in (sums, counts))
    overall = sums.sum(axis=2, keepdims=True) / counts.sum(axis=2, keepdims=True)
    return np.where(counts > 0, sums / np.maximum(counts, 1), overall)


def _scorers(chances: np.ndarray, some: np.ndarray, most: int, levels: np.ndarray) -> np.ndarray:
    """[draw, class], from `most` of the participants `some`. A stride spreads the lapse rates evenly over them."""
    draws = np.arange(SCORERS)
    attentive, guessing = chances[:, some[draws * most // SCORERS * len(some) // most]]
    lapses = levels[draws * 159 % LEVELS].clip(LEAST_LAPSE)
    return (attentive + lapses[:, None] * (guessing - attentive)).clip(1e-6, 1 - 1e-6)


def _answers(
    cell: Cell, classes: np.ndarray, width: int, lapses: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """[right answers or trials, sitting, participant, class]"""
    found, taken = np.empty((2, *lapses.shape, width)), Sitting(cell.observed).taken
    for who, right, _ in sittings(cell, lapses, random):
        members = (classes[taken[who]][:, :, None] == np.arange(width)).astype(np.float32)
        found[0, :, who], found[1, :, who] = (right.swapaxes(0, 1) @ members).swapaxes(0, 1), members.sum(axis=1)
    return found


def _halves(cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Each participant's version, and whether they are of the half that generates people."""
    design, languages = cell.design, cell.observed.languages
    several = design.n_languages > design.n_versions
    turn = (languages if several else cell.observed.each["participant"]) // design.n_versions
    return languages % design.n_versions, turn % 2 == 1


def _group(
    tests: Sequence[Sequence[Cell]], levels: list[np.ndarray], people: int, random: np.random.Generator
) -> np.ndarray:
    """A person who is tested after several phases is the same participant in all of those tests."""
    classified, halves = list(map(_classes, tests)), list(map(_halves, tests[0]))
    chances, answers, versions = [], [], []
    for model, (version, generates) in enumerate(halves):
        own = [(cells[model], classes[model], width) for cells, (classes, width) in zip(tests, classified)]
        chances.append(np.concatenate([_chances(*one) for one in own], axis=2))
        times = -(-people // int(generates.sum()))
        lapses = random.choice(levels[model], (times, len(generates)))
        given = np.concatenate([_answers(*one, lapses, random)[:, :, generates] for one in own], axis=3)
        kept = random.permutation(times * int(generates.sum()))[:people]
        answers.append(given.reshape(2, -1, given.shape[3])[:, kept])
        versions.append(np.tile(version[generates], times)[kept])
    (right, trials), version_of = np.concatenate(answers, axis=1), np.concatenate(versions)
    found = np.empty((len(right), len(levels)))
    for wanted in np.unique(version_of):
        scorers = [np.flatnonzero((version == wanted) & ~generates) for version, generates in halves]
        most = min(SCORERS, *map(len, scorers))  # few participants lower a likelihood, so rivals get the same number
        theirs = np.flatnonzero(version_of == wanted)
        for model, (all_chances, some) in enumerate(zip(chances, scorers)):
            used = _scorers(all_chances, some, most, levels[model])
            for block in np.array_split(theirs, len(theirs) // 512 + 1):
                checkpoint()
                found[block, model] = log_likelihoods(used, right[block], trials[block])
    return found.reshape(len(levels), people, len(levels))
