"""People's answers, sorted into the classes of trial that their table tells apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from core.people.reading import Answers, Group
from core.streams.stream import Test
from core.study.experiment import Condition
from core.study.matching import matched
from core.study.study import Study
from core.work import cancellable

LANGUAGES = 16  # of a condition, whose tests are searched for the items that people's table names


class TrialClass(NamedTuple):
    """The trials that have these traits. An empty trait is one that is not known."""

    word: str = ""
    foil: str = ""
    kind: str = ""
    length: int = 0

    @classmethod
    def of(cls, test: Test, trial: int) -> "TrialClass":
        word = test.pairs[trial, 0]
        return cls(test.names[word], test.foil_name(trial), test.kinds[trial], int(test.items.lengths[word]))

    def limited_to(self, known: Iterable[object]) -> "TrialClass":
        """With only the traits that are true in `known`."""
        traits: list[Any] = [mine if kept else blank for mine, kept, blank in zip(self, known, TrialClass())]
        return TrialClass(*traits)


@dataclass(frozen=True, eq=False)
class ClassedAnswers:
    """A row for each person in each condition; or, where trials are not counted, for each condition's mean."""

    counted: bool  # whether every condition has each person's number of trials, as a likelihood needs
    conditions: list[Condition]  # those that have people
    groups: list[Group]
    classes: list[list[TrialClass]]  # of each condition
    traits: list[list[TrialClass]]  # the same, with the traits that follow from the known ones filled in
    condition: np.ndarray  # of each row
    person: np.ndarray  # of each row, as a number; the same id in two conditions has the same
    correct: np.ndarray  # by row and class
    trials: np.ndarray


def _bare(item: str) -> str:
    return re.sub(r"[\s-]|\.(wav|mp3|ogg|aiff?|flac)$", "", item)


def matching_items(items: Iterable[str], words: Iterable[str]) -> dict[str, str]:
    """The test's word for each of people's items that has one. Case counts only where words differ by it."""
    exact = {_bare(word): word for word in words}
    cases = Counter(map(str.casefold, exact))
    folded = {bare.casefold(): word for bare, word in exact.items() if cases[bare.casefold()] == 1}
    return {item: word for item in items if (word := exact.get(_bare(item)) or folded.get(_bare(item).casefold()))}


def classed_answers(study: Study) -> ClassedAnswers | None:
    """None if no people match a condition."""
    return _classed(study) if matched(study)[0] else None


@cached(LRUCache(8), key=lambda study: (study.people, study.conditions), lock=Lock())
def _classed(study: Study) -> ClassedAnswers:
    people = matched(study)[0]
    conditions = [condition for condition in study.conditions if (condition.experiment, condition.value) in people]
    groups = [people[condition.experiment, condition.value] for condition in conditions]
    counted = all(group.answers and not np.isnan(group.answers.trials).any() for group in groups)
    classes, traits, rows, cells, counts = [], [], dict[tuple[int, str], int](), [], []
    for at, (condition, group) in enumerate(zip(conditions, groups)):
        answers, asked = group.answers if counted and group.answers else _means(group), _trials_of(condition)
        numbers = dict[TrialClass, int]()
        for person, kind in cancellable(zip(answers.person, _classes(answers, asked))):
            cells.append((rows.setdefault((at, person), len(rows)), numbers.setdefault(kind, len(numbers))))
        counts.append(np.array([answers.correct, answers.trials]).T)
        classes.append(list(numbers))
        traits.append(
            [_shared(kind, [asked[i] for i in some]) for kind, some in zip(numbers, covering(classes[-1], asked))]
        )
    totals = np.zeros((len(rows), max(map(len, classes)), 2))
    np.add.at(totals, tuple(np.transpose(cells)), np.concatenate(counts))
    ids = dict[object, int]()
    person = np.array([ids.setdefault(who if counted else at, len(ids)) for at, who in rows])
    place = np.array([at for at, _ in rows])
    return ClassedAnswers(counted, conditions, groups, classes, traits, place, person, totals[..., 0], totals[..., 1])


def _means(group: Group) -> Answers:
    """A group's means by pair or by item, or else its one mean, as if one person had answered one trial of each."""
    found = group.pairs or {(item, ""): answers for item, answers in group.items.items()}
    means = [Group.of(answers).mean for answers in found.values()] or [group.mean]
    items, foils = np.array(list(found) or [("", "")], object).T
    size = len(means)
    return Answers(np.full(size, "", object), items, foils, np.zeros(size, int), np.array(means), np.ones(size))


def _trials_of(condition: Condition) -> list[TrialClass]:
    design = condition.design
    tests = (design.material(language).test for language in range(min(design.n_languages, LANGUAGES)))
    return list({TrialClass.of(test, trial): None for test in tests if test for trial in range(len(test.pairs))})


def _classes(answers: Answers, asked: list[TrialClass]) -> Iterator[TrialClass]:
    """Each row's class, in the test's own spelling. The table's foil may name an item or a kind."""
    words = matching_items(set(answers.item), {trial.word for trial in asked})
    foils = matching_items(set(answers.foil), {trial.foil for trial in asked})
    kinds = matching_items(set(answers.foil) - foils.keys(), {trial.kind for trial in asked})
    for item, foil, length in zip(answers.item, answers.foil, answers.length.tolist()):
        yield TrialClass(words.get(item, ""), foils.get(foil, ""), kinds.get(foil, ""), length)


def covering(classes: list[TrialClass], trials: list[TrialClass]) -> list[list[int]]:
    """The places of the trials that each class covers."""
    found = defaultdict(list)
    for known in {tuple(map(bool, kind)) for kind in classes}:
        for at, trial in enumerate(trials):
            found[trial.limited_to(known)].append(at)
    return [found.get(kind, []) for kind in classes]


def _shared(kind: TrialClass, covered: list[TrialClass]) -> TrialClass:
    """The class with the kind and the length that all its trials share, if they do."""
    kinds, lengths = {trial.kind for trial in covered}, {trial.length for trial in covered}
    return kind._replace(
        kind=kinds.pop() if len(kinds) == 1 else kind.kind, length=lengths.pop() if len(lengths) == 1 else kind.length
    )
