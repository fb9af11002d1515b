"""The figures by which wordseg describes a corpus whose words are known."""

import math

import numpy as np

from core.streams.scoring import WordTypes, true_cuts
from core.streams.stream import Segments, Stream

WINDOW = 10  # words, for the moving-average type-token ratio


def corpus_statistics(stream: Stream) -> dict[str, float]:
    """Counts, the moving-average type-token ratio, and wordseg's entropy, which sums over tokens."""
    cuts = true_cuts(stream)
    ends, counts = np.flatnonzero(cuts), WordTypes.of(stream.units, cuts).tokens
    shares, gaps = counts / counts.sum(), len(stream) - 1
    return {
        "utterances": len(stream.sentence_starts),
        "one_word_utterances": int((stream.opens[ends[:-1]] & stream.opens[ends[1:]]).sum()),
        "word_tokens": len(ends) - 1,
        "word_types": len(counts),
        "hapaxes": int((counts == 1).sum()),
        "units": len(stream),
        "unit_types": int(np.count_nonzero(np.bincount(stream.units))),
        "mattr": _mattr(Segments(stream.units, ends[:-1], np.diff(ends)).fingerprints),
        "entropy": float((counts * shares * np.log2(1 / shares)).sum() / gaps) if gaps else math.nan,
    }


def _mattr(words: np.ndarray) -> float:
    """The mean share of distinct words in each window but the last."""
    if (windows := len(words) - WINDOW) < 1:
        return math.nan
    new, distinct = np.ones(len(words), np.bool_), windows  # new: unlike each of the `offset` words before it
    for offset in range(1, WINDOW):
        new[offset:] &= words[offset:] != words[:-offset]
        distinct += int(new[offset : offset + windows].sum())
    return distinct / (windows * WINDOW)
