"""Signs, in a stream that has been read, that its units are not the ones the user meant."""

import re
from collections import Counter

import numpy as np

from core.outputs.notes import Note
from core.streams.formats import Syntax
from core.streams.stream import Stream
from core.wording import listing, shortened

MAX_TYPES = 20_000  # that are looked at
WORDS_AS_UNITS = Note(
    "Each whole word is one unit, so a model has nothing to segment. If the spaces mark words, set format to "
    "characters, or give the separator between syllables. If words are the units, set format to spaced."
)
LINES_AS_UNITS = Note(
    "Each line is one unit. If a line is a sentence of letters, set format to characters; if not, set it to lines."
)


def doubts(stream: Stream, syntax: Syntax, recognised: bool) -> list[Note]:
    """Warnings on a stream of plain text. Those about its format are given only if the format was `recognised`."""
    labels, counts = stream.labels[:MAX_TYPES], np.bincount(stream.units)[:MAX_TYPES]
    notes = []
    lengths = np.array(list(map(len, labels)))
    if recognised and syntax.format in ("spaced", "punctuated", "lines") and not syntax.file_names:
        numbered = sum(bool(re.fullmatch(r"\D*[\d.]+", label)) for label in labels) > len(labels) / 2
        long = np.median(lengths) >= 5 or (len(set(lengths.tolist())) >= 4 and len(labels) >= 10)
        unspaced = sum(len(label) > 1 and "\u3400" <= label[0] <= "\u9fff" for label in labels) > len(labels) / 3
        if (long or unspaced) and not numbered:
            return [LINES_AS_UNITS if syntax.format == "lines" or syntax.wrapped else WORDS_AS_UNITS]
    if syntax.format not in ("characters", "tagged"):
        notes += _punctuation(labels, recognised)
    known = set(labels)
    if syntax.format == "punctuated" and (capitals := [u for u in labels if u.istitle() and u.lower() in known]):
        notes.append(Note(f"A capital letter makes another unit: {listing(capitals)}. Use lower case to merge them."))
    rare = np.flatnonzero(counts == 1).tolist()
    if 0 < len(rare) <= min(5, len(labels) // 3) and counts[counts > 1].min() >= 10:
        names = listing([f"'{shortened(labels[unit], 30)}'" for unit in rare])
        notes.append(Note(f"Heard only once, unlike every other unit: {names}. Is that a title, or a slip?"))
    return notes


def _punctuation(labels: tuple[str, ...], recognised: bool) -> list[Note]:
    notes, known = [], set(labels)
    if marks := [
        f"'{shortened(label, 30)}'"
        for label in labels
        if not re.search(r"\w", label) or re.fullmatch(r"<\w+>|\[\w+\]|(?i:pause|sil|silence)", label)
    ]:
        notes.append(Note(f"Taken as units: {listing(marks)}. Any that stands for a pause should be a pause token."))
    if twins := [
        f"'{label}'" for label in labels if label not in (bare := label.strip(".,;:!?\"'()[]|/#")) and bare in known
    ]:
        notes.append(
            Note(
                f"These differ from other units only by a mark, and are units of their own: {listing(twins)}. "
                "If the mark is a pause, make it a pause token."
            )
        )
    inside = Counter(mark for label in labels for mark in set(re.findall(r"(?<=[^\W\d])[-_./|,;·](?=[^\W\d])", label)))
    for mark, types in inside.most_common(1):
        if recognised and types > len(labels) / 4:
            notes.append(Note(f"Many units have '{mark}' inside. Is it the separator, or a pause token?"))
    return notes
