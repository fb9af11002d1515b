"""The field's stream formats. Each is a pattern for tokens, some of which are marks instead of units."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise
from operator import itemgetter

import numpy as np

from core.errors import InputError
from core.streams.items import without_extension
from core.streams.stream import Stream, check_length
from core.work import cancellable, checkpoint

NOTHING, SYLLABLE, WORD, SENTENCE = 1, 2, 3, 4  # what a mark ends; 0 is a unit
CHARACTER = r"\S[\u0300-\u036f\u1dc0-\u1dff]*"  # with its combining accents
SPACED = r"\S+"
STOPS, COMMAS = ".!?…。！？", ',;"“”„«»()，、；：「」『』（）《》'  # punctuation that ends a sentence, and the rest
OPENERS, CLOSERS, QUOTES = "[({<", "])}>", "\"'‘’“”"
_PUNCTUATION, _LISTING = re.escape(STOPS + COMMAS), re.escape(OPENERS + CLOSERS + QUOTES + ",;")
# What code puts round a list: `stream <-`, `c(`, and the `[1]` with which R starts a line of output.
LIST_FURNITURE = r"""(?m:^[\w.]{1,60} {0,9}(?:=|<-))|\b(?:c|list|(?:np\.)?array)\(|(?m:^ {0,9}\[\d+\](?= +["\w]))"""
PATTERNS = {
    "spaced": SPACED,
    "punctuated": rf"[^\s{_PUNCTUATION}]+(?:\.[^\s{_PUNCTUATION}]+)*|\S",
    "characters": CHARACTER + r"|[^\S\n]",
    "slashes": r"[^\s/]+|//",
    "bars": r"[^\s|]+|\|\|",
    "commas": r'[^\s,;"]+',
    "list": rf"{LIST_FURNITURE}|[^\s{_LISTING}]+(?:['’][^\s{_LISTING}]+)*|[{re.escape(CLOSERS)}]",
    "lines": SPACED,
    "tagged": r";e(?:syll|word)|(?:(?!;e(?:syll|word))\S)+",
    "frank": CHARACTER,
    "chat": SPACED,
}
MARKS = {"slashes": {"//": SENTENCE}, "bars": {"||": SENTENCE}, "tagged": {";esyll": SYLLABLE, ";eword": WORD}}


@dataclass(frozen=True)
class Syntax:
    """How a text writes its units: the format, and what recognising it found out besides."""

    format: str
    separators: tuple[str, ...] = ()  # of the format "separated"
    space: int = WORD  # what a space ends, where it does not simply part units
    punctuated: bool = False  # whether punctuation is left out, as in the format "punctuated"
    wrapped: bool = False  # whether a line is less than a sentence
    file_names: bool = False  # whether each unit is written as the name of its sound or picture file

    def tokens(self, pauses: Sequence[str]) -> tuple[str, dict[str, int]]:
        """The pattern of a token, and what each token that is a mark ends."""
        punctuated = self.punctuated or self.format == "punctuated"
        marks = dict(MARKS.get(self.format, {}))
        if punctuated:
            marks |= dict.fromkeys(COMMAS, NOTHING) | dict.fromkeys(STOPS, SENTENCE)
        pattern = PATTERNS.get(self.format, "")
        if self.format == "separated":
            either = _any_of([*self.separators, *marks])
            marks |= dict.fromkeys(self.separators, NOTHING) | {mark * 2: SENTENCE for mark in self.separators}
            unit = rf"[^\s{either[1:-1]}]+" if either[0] == "[" else rf"(?:(?!{either})\S)+"
            pattern = rf"{unit}|{_any_of([mark * 2 for mark in self.separators])}|[^\S\n]*{either}[^\S\n]*|[^\S\n]+"
        elif self.format == "list":
            marks |= dict.fromkeys(CLOSERS, NOTHING if self.space == NOTHING else SENTENCE)
        if pauses and self.format in ("characters", "frank"):
            pattern = f"{_any_of(pauses)}|{pattern}"
        elif odd := [p for p in pauses if self.format in ("punctuated", "separated", "list") and not p.isalnum()]:
            pattern = rf"{_any_of(odd)}(?!\w)|{pattern}"  # such as <pause>, which these formats would take apart
        return pattern + r"|\n", marks


def _any_of(texts: Sequence[str]) -> str:
    if all(len(text) == 1 for text in texts):
        return f"[{re.escape(''.join(texts))}]"
    return f"(?:{'|'.join(map(re.escape, sorted(texts, key=len, reverse=True)))})"


def read_stream(texts: Sequence[str], syntax: Syntax, level: str, line_breaks: bool, pauses: Sequence[str]) -> Stream:
    """Reads the texts, with a pause between them. `level` is "smallest", "syllables" or "words"."""
    pattern, marks = syntax.tokens(pauses)
    if syntax.format == "spaced" and (clinging := [pause for pause in pauses if _only_clings(pause, texts)]):
        pattern = rf"{_any_of(clinging)}|(?:(?!{_any_of(clinging)})\S)+|\n"
    own_sentences = any(marks[mark] == SENTENCE and mark in text for mark in marks.keys() - {*STOPS} for text in texts)
    wrapped = not line_breaks or syntax.wrapped or syntax.format == "lines" or own_sentences
    if syntax.format == "list" and not line_breaks and syntax.space != NOTHING:
        marks |= dict.fromkeys(CLOSERS, WORD)
    marks["\n"] = SENTENCE if not wrapped else syntax.space if syntax.format == "separated" else NOTHING
    marks |= dict.fromkeys(pauses, SENTENCE)

    def ending(token: str) -> int:
        if syntax.format == "list" and token not in marks and re.match(LIST_FURNITURE, token + ' "'):
            return NOTHING
        return marks.get(token) or (syntax.space if token.isspace() else _padded_mark(token, marks, syntax))

    numbers: dict[str, int] = defaultdict(count().__next__)
    ends = np.zeros(0, np.int8)
    units, starts, total = [], [], 0
    for text in texts:
        waiting = SENTENCE  # the strongest mark since the last unit
        for tokens in _blocks(pattern, text, numbers):
            new = [ending(token) for token in islice(reversed(numbers), len(numbers) - len(ends))]
            ends = np.append(ends, np.array(new[::-1], np.int8))
            at = np.flatnonzero((ended := ends[tokens]) == 0)
            strongest = np.maximum.reduceat(np.concatenate(([waiting], ended, [0])), np.append(0, at + 2))
            units.append(tokens[at])
            starts.append(strongest[:-1].astype(np.int8))
            waiting = strongest[-1]
            check_length(total := total + len(at))
    if not total:
        raise InputError("there are no units in it")
    found = {token.strip() for token in numbers} if pauses else set()
    for pause in pauses:
        if pause not in found:
            raise InputError(f"pause: the token '{pause}' never occurs in it")
    labels = list(map(without_extension, numbers) if syntax.file_names else numbers)
    return _assemble(np.concatenate(units), np.concatenate(starts), labels, set(ends.tolist()), level)


def _only_clings(pause: str, texts: Sequence[str]) -> bool:
    """Whether a pause is a mark that never stands alone, as in `ke#`. Where it does, `D#` is a unit."""
    alone = re.compile(rf"{re.escape(pause)}(?<!\S{re.escape(pause)})(?!\S)")
    return not re.search(r"\w", pause) and not any(map(alone.search, texts))


def _padded_mark(token: str, marks: dict[str, int], syntax: Syntax) -> int:
    """What a mark with spaces round it ends; 0 for a unit. After punctuation, a space still ends a word."""
    bare = token.strip()
    return marks.get(bare, 0) if bare == token or bare in syntax.separators else max(marks[bare], syntax.space)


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
    heard = np.flatnonzero(np.bincount(units)).tolist()
    number = {label: unit for unit, label in enumerate(sorted({labels[token] for token in heard}))}
    renumber = np.zeros(len(labels), np.int32)
    renumber[heard] = [number[labels[token]] for token in heard]
    words = np.flatnonzero(starts >= WORD) if marked_words else None
    return Stream(renumber[units], np.flatnonzero(starts == SENTENCE), words, tuple(number))
