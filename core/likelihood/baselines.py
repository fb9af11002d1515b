"""Accounts of people's answers that know nothing of streams or conditions. A model has to beat these."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.likelihood.answers import ClassedAnswers
from core.likelihood.mixture import LEAST_LAPSE


class Baseline(NamedTuple):
    name: str
    fitted: int  # settings
    fit: Callable[[ClassedAnswers, np.ndarray, np.ndarray], np.ndarray]  # see `_guessing`


def _log_likelihoods(answers: ClassedAnswers, chances: np.ndarray) -> np.ndarray:
    chances = np.clip(chances, LEAST_LAPSE / 2, 1 - LEAST_LAPSE / 2)
    return (answers.correct * np.log(chances) + (answers.trials - answers.correct) * np.log1p(-chances)).sum(axis=1)


def _guessing(answers: ClassedAnswers, guesses: np.ndarray, _: np.ndarray) -> np.ndarray:
    """Each row's log-likelihood, given the chance of guessing right by row and class, and the rows to fit to."""
    return _log_likelihoods(answers, guesses)


def _one_probability(answers: ClassedAnswers, _: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return _log_likelihoods(answers, answers.correct[rows].sum() / answers.trials[rows].sum())


def _abilities(answers: ClassedAnswers, _: np.ndarray, rows: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import betaln

    right, wrong = answers.correct.sum(axis=1), (answers.trials - answers.correct).sum(axis=1)

    def each(logs: np.ndarray) -> np.ndarray:
        a, b = np.exp(logs)
        return betaln(right + a, wrong + b) - betaln(a, b)

    return each(minimize(lambda logs: -each(logs)[rows].sum(), [1, 0], bounds=[(-3, 12)] * 2).x)


BASELINES = (
    Baseline("Baseline: guessing", 0, _guessing),
    Baseline("Baseline: one probability", 1, _one_probability),
    Baseline("Baseline: varied ability", 2, _abilities),  # one beta distribution, whatever the condition
)
