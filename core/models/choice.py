"""The forced-choice test. It knows nothing of how the items got their scores."""

import numpy as np

from core.jit import short_kernel
from core.models.base import Outcome
from core.streams.stream import Test


def choose(scores: np.ndarray, known: np.ndarray, test: Test, blank: float) -> Outcome:
    """The Luce rule on scores[participant, state, item], averaged over states and then trials.

    A trial on which both items score 0 counts as `blank`; NaN leaves it out.
    """
    each, pairs = np.zeros((2, len(scores))), np.zeros((2, len(test.pairs)))
    words = np.zeros((6, len(test.items)))
    _luce(scores, known, test.pairs, blank, each, pairs, words[:4], words[4:])
    return Outcome({"accuracy": each[0], "guessed": each[1]}, {"pairs": pairs, "words": words[:4]})


@short_kernel
def _luce(
    scores: np.ndarray,
    known: np.ndarray,
    pairs: np.ndarray,
    blank: float,
    each: np.ndarray,  # by participant: accuracy, and the share guessed
    by_pair: np.ndarray,  # the sum t of the chances of a correct choice, and their number n
    by_word: np.ndarray,  # over participants, for the spread: the sums of t², t n and n², and how many have an n
    own: np.ndarray,  # scratch: one participant's t and n, by word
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
                own[0, word] += correct
                own[1, word] += 1
        for word in range(own.shape[1]):
            t, n = own[0, word], own[1, word]
            for at, term in enumerate((t * t, t * n, n * n, min(n, 1.0))):
                by_word[at, word] += term
            own[0, word] = own[1, word] = 0
        each[0, who] = total / counted if counted else np.nan
        each[1, who] = guessed / len(pairs)
