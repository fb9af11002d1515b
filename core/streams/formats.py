"""The field's stream formats. Each is a pattern for tokens, some of which are marks instead of units."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice, pairwise
from operator import itemgetter

import numpy as np

from core.errors import InputError
from core.inputs.rows import Row
from core.streams.stream import Stream, check_length
from core.work import cancellable, checkpoint

NOTHING, SYLLABLE, WORD, SENTENCE = 1, 2, 3, 4  # what a mark ends; 0 is a unit
CHARACTER = r"\S[\u0300-\u036f\u1dc0-\u1dff]*"  # with its combining accents
SPACED = r"\S+"
PATTERNS = {
    "spaced": SPACED,
    "characters": CHARACTER + r"|[^\S\n]",
    "slashes": r"[^\s/]+|//",
    "bars": r"[^\s|]+|\|\|",
    "commas": r'[^\s,;"]+',
    "lines": SPACED,
    "tagged": r";e(?:syll|word)|(?:(?!;e(?:syll|word))\S)+",
    "frank": CHARACTER,
    "chat": SPACED,
}
MARKS = {"slashes": {"//": SENTENCE}, "bars": {"||": SENTENCE}, "tagged": {";esyll": SYLLABLE, ";eword": WORD}}
SECTION = re.compile(r"^[^\S\n]*(lexicon|training\s+sentences|test\s+items)\s*:", re.IGNORECASE | re.MULTILINE)


def recognise(text: str) -> str:
    """The likeliest format, from the start of the text."""
    head = text[:50_000]
    if re.search(r"^\*\w+:\s", head, re.MULTILINE) and re.search(r"^@(Begin|UTF8|Participants)", head, re.MULTILINE):
        return "chat"
    if SECTION.search(head):
        return "frank"
    if ";eword" in head or ";esyll" in head:
        return "tagged"
    for name, marks in (("slashes", "/"), ("bars", "|"), ("commas", ",;")):
        pieces = [piece for piece in re.split(f"[{marks}\n]", head) if piece.strip()]
        if re.search(rf"[^\s{marks}] *[{marks}]+ *[^\s{marks}]", head) and all(len(p.split()) == 1 for p in pieces):
            return name
    lines = [line.split() for line in head.split("\n") if line.strip()]
    if not lines or any(len(line) > 1 for line in lines):
        return "spaced"
    return "lines" if np.median([len(line[0]) for line in lines]) <= 8 else "characters"


def read_stream(text: str, format: str, level: str, line_breaks: bool, pause: str) -> Stream:
    """`level` is "smallest", "syllables" or "words"; `line_breaks` says whether a line is a sentence."""
    if format == "frank":
        text = "\n".join(row.cells[0] for row in section(text, "training"))
    elif format == "commas" and re.match(r"(?i).*\b(unit|syllable)\b", text.lstrip()):
        raise InputError("this is a table with a header; save only its column of units, without the header")
    marks = dict(MARKS.get(format, {}))
    wrapped = not line_breaks or format == "lines" or any(marks[m] == SENTENCE and m in text for m in marks)
    marks["\n"] = NOTHING if wrapped else SENTENCE
    pattern = PATTERNS[format] + r"|\n"
    if pause:
        marks[pause] = SENTENCE
        if format in ("characters", "frank"):
            pattern = f"{re.escape(pause)}|{pattern}"
    numbers: dict[str, int] = defaultdict(count().__next__)
    ends: list[int] = []
    units, starts, total = [], [], 0
    waiting = SENTENCE  # the strongest mark since the last unit
    for tokens in _blocks(pattern, text, numbers):
        ends += [marks.get(token, WORD * token.isspace()) for token in islice(numbers, len(ends), None)]
        ending = np.array(ends, np.int8)[tokens]
        at = np.flatnonzero(ending == 0)
        strongest = np.maximum.reduceat(np.concatenate(([waiting], ending, [0])), np.append(0, at + 2))
        units.append(tokens[at])
        starts.append(strongest[:-1].astype(np.int8))
        waiting = strongest[-1]
        check_length(total := total + len(at))
    if not total:
        raise InputError("there are no units in it")
    if pause and pause not in numbers:
        raise InputError(f"pause: the token '{pause}' never occurs in it")
    return _assemble(np.concatenate(units), np.concatenate(starts), list(numbers), set(ends), level)


def _blocks(pattern: str, text: str, numbers: dict[str, int]) -> Iterator[np.ndarray]:
    """The tokens' numbers, in blocks short enough to leave the interpreter to the window."""
    tokens = map(numbers.__getitem__, map(itemgetter(0), re.finditer(pattern, text)))
    while len(block := np.fromiter(islice(tokens, 20_000), np.int32)):
        checkpoint()
        yield block


def _assemble(units: np.ndarray, starts: np.ndarray, labels: list[str], marks: set[int], level: str) -> Stream:
    marked_words = bool((starts == WORD).any())
    if level != "smallest":
        needed = SYLLABLE if level == "syllables" else WORD
        if needed not in marks and (needed == SYLLABLE or SYLLABLE in marks):
            raise InputError(f"level: it does not mark {level}")
        if needed in marks:
            firsts = np.flatnonzero(starts >= needed)
            merged: dict[str, int] = defaultdict(count().__next__)
            parts, cuts = [labels[unit] for unit in units.tolist()], [*firsts.tolist(), len(units)]
            units = np.array([merged["".join(parts[a:b])] for a, b in cancellable(pairwise(cuts))], np.int32)
            starts, labels, marked_words = starts[firsts], list(merged), marked_words and level != "words"
    heard = sorted(np.flatnonzero(np.bincount(units)).tolist(), key=labels.__getitem__)
    renumber = np.zeros(len(labels), np.int32)
    renumber[heard] = np.arange(len(heard))
    words = np.flatnonzero(starts >= WORD) if marked_words else None
    return Stream(renumber[units], np.flatnonzero(starts == SENTENCE), words, tuple(labels[unit] for unit in heard))


def section(text: str, name: str) -> list[Row]:
    """The lines of one section of a file of Frank's, by the first word of its heading."""
    headings = list(SECTION.finditer(text))
    for found, stop in zip(headings, [*(later.start() for later in headings[1:]), len(text)]):
        if found[1].lower().startswith(name):
            lines = enumerate(text[found.end() : stop].split("\n"), text.count("\n", 0, found.end()) + 1)
            return [Row(number, (line.strip(),)) for number, line in lines if line.strip()]
    if name == "training":
        raise InputError("it has no 'Training Sentences:' section")
    return []
