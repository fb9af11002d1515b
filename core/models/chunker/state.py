"""The settings and the arrays that the chunking learner's kernels work on."""

from typing import NamedTuple

import numpy as np


class LearningRule(NamedTuple):
    alpha: float
    beta: float
    reward: float
    penalty: float
    initial_border: float
    initial_chunk: float
    longest: int
    flexible: bool
    support: bool
    summed: bool
    skip: bool  # whether to resume at the next sentence


class ChunkerState(NamedTuple):
    keys: np.ndarray  # of trees and of rows,
    found: np.ndarray  # with the tree's number or the row's first cell
    nodes: np.ndarray  # a row for each tree: left, right, depth of its right spine
    values: np.ndarray
    links: np.ndarray  # by cell; -1 for none
    counters: np.ndarray
    trials: np.ndarray  # a row for each trial: correct, tree, length of the sentence it began in, first decision
    decisions: np.ndarray  # if logged: tree, position of the next word, row, behaviour, first change
    changed: np.ndarray  # if logged: the cell of each change,
    changes: np.ndarray  # and its value before and after
    path: np.ndarray  # scratch: each decision of this trial's row, behaviour and depth
    worths: np.ndarray  # scratch


class Substitution(NamedTuple):
    """A learner's categories, and the sentences that it has stored to find them. A category's name is a word's unit."""

    majority: bool  # whether more than half of each of two categories must have been heard in one frame
    names: np.ndarray  # by word: its category
    words: np.ndarray  # by word: its category's size (if it names one), next member, first use, latest stored token
    tokens: np.ndarray  # its sentence's start and length, the word's token before, the first token, whether pending
    keys: np.ndarray  # of frames, and of what has filled them,
    found: np.ndarray  # with one more than the start of a sentence that has the frame, or with a count
    pending: np.ndarray  # first tokens of the sentences whose frames have to be indexed
    merges: np.ndarray  # a row each: trial, kept name, lost name, two sentences' starts, their length, the blank
    counts: np.ndarray  # tokens, keys, pending sentences, merges, words heard
