"""A person is one draw from a model's participants, and answers each trial independently given that draw."""

import math

import numpy as np

from core.jit import kernel

LEAST_LAPSE = 0.01  # in a likelihood, so that one slip does not make a person impossible


def log_likelihoods(
    chances: np.ndarray,
    correct: np.ndarray,
    trials: np.ndarray,
    spans: np.ndarray | None = None,
    credit: np.ndarray | None = None,
) -> np.ndarray:
    """For each person, the log of the mean over simulated participants of the chance of their very answers.

    `chances[simulated, class]` lie strictly between 0 and 1; `correct` and `trials` are by person and class.
    Person i is drawn from the simulated participants spans[i, 0] to spans[i, 1], or from all. `credit`, if given,
    receives each simulated participant's share of each person's likelihood, summed over the people.
    """
    found, scratch = np.empty(len(correct)), np.empty(len(chances))
    spans = np.tile([0, len(chances)], (len(correct), 1)) if spans is None else spans
    logs = np.log(np.array([chances.T, 1 - chances.T]))
    counts = np.array([correct, trials - correct], float)
    _mix(logs, counts, spans, scratch, found, np.empty(0) if credit is None else credit)
    return found


@kernel
def _mix(
    logs: np.ndarray, counts: np.ndarray, spans: np.ndarray, scratch: np.ndarray, found: np.ndarray, credit: np.ndarray
) -> None:
    for person in range(len(found)):
        first, stop = spans[person, 0], spans[person, 1]
        own = scratch[: stop - first]
        own[:] = 0
        for wrong in range(2):
            for kind in range(logs.shape[1]):
                times, row = counts[wrong, person, kind], logs[wrong, kind, first:stop]
                for who in range(len(own) if times else 0):
                    own[who] += times * row[who]
        top, total = -np.inf, 0.0
        for who in range(len(own)):
            top = max(top, own[who])
        for who in range(len(own)):
            own[who] = math.exp(own[who] - top)
            total += own[who]
        found[person] = top + math.log(total / len(own))
        for who in range(len(own) if len(credit) else 0):
            credit[first + who] += own[who] / total
