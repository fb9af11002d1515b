"""The forced-choice test. It knows nothing of how the items got their scores."""

import numpy as np

from core.jit import brief
from core.models.base import Outcome
from core.streams.stream import Test


def choose(scores: np.ndarray, known: np.ndarray, test: Test, blank: float) -> Outcome:
    """The Luce rule on scores[participant, state, item], averaged over states and then trials.

    A trial on which both items score 0 counts as `blank`; NaN leaves it out.
    """
    each, pairs = np.zeros((2, len(scores))), np.zeros((2, len(test.pairs)))
    _luce(scores, known, test.pairs, blank, each, pairs)
    return Outcome({"accuracy": each[0], "guessed": each[1]}, {"pairs": pairs})


@brief
def _luce(
    scores: np.ndarray, known: np.ndarray, pairs: np.ndarray, blank: float, each: np.ndarray, by_pair: np.ndarray
) -> None:
    participants, states, _ = scores.shape
    for who in range(participants):
        total, counted, guessed = 0.0, 0, 0
        for trial in range(len(pairs)):
            word, foil = pairs[trial, 0], pairs[trial, 1]
            correct = 0.0
            for state in range(states):
                both = scores[who, state, word] + scores[who, state, foil]
                correct += (scores[who, state, word] / both if both != 0 else blank) / states
            guessed += not (known[who, word] or known[who, foil])
            if not np.isnan(correct):
                total += correct
                counted += 1
                by_pair[0, trial] += correct
                by_pair[1, trial] += 1
        each[0, who] = total / counted if counted else np.nan
        each[1, who] = guessed / len(pairs)
