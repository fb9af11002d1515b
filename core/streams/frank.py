"""The input files of Frank et al. (2010): a lexicon, training sentences and test items. A letter is a syllable."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.errors import InputError
from core.inputs.rows import Row
from core.streams.formats import CHARACTER
from core.streams.items import Cutter
from core.streams.material import Material
from core.streams.pairs import typed_test
from core.streams.stream import Stream
from core.work import cancellable

SECTION = re.compile(r"^[^\S\n]*(lexicon|training\s+sentences|test\s+items)\s*:", re.IGNORECASE | re.MULTILINE)


def section(text: str, name: str) -> list[Row]:
    """The lines of one section, by the first word of its heading."""
    headings = list(SECTION.finditer(text))
    for found, stop in zip(headings, [*(later.start() for later in headings[1:]), len(text)]):
        if found[1].lower().startswith(name):
            lines = enumerate(text[found.end() : stop].split("\n"), text.count("\n", 0, found.end()) + 1)
            return [Row(number, (line.strip(),)) for number, line in lines if line.strip()]
    if name == "training":
        raise InputError("it has no 'Training Sentences:' section")
    return []


def training(text: str) -> str:
    return "\n".join(row.cells[0] for row in section(text, "training"))


def with_sections(stream: Stream, text: str) -> Material:
    """The stream with the file's words and test. After a short exposure, the test has letters that were never heard."""
    words = [word for row in section(text, "lexicon") for word in row.cells[0].split()]
    rows = [Row(row.line, _items(row.cells[0])) for row in section(text, "test")]
    listed = words or [item for row in rows for item in row.cells[:2]]
    letters = sorted({letter for word in listed for letter in re.findall(CHARACTER, word)})
    return Material(_with_words(stream, words), typed_test({"": rows}, stream, unheard=letters) if rows else None)


def _items(line: str) -> tuple[str, ...]:
    """Tabs part a line's items, which may then have spaces in them. Without a tab, spaces do."""
    return tuple(filter(None, map(str.strip, line.split("\t" if "\t" in line else None))))


def _with_words(stream: Stream, words: list[str]) -> Stream:
    """Marks the words, if the lexicon that the file lists cuts every sentence in exactly one way."""
    lexicon, starts = Cutter(words), []
    for start, stop in cancellable(pairwise(stream.bounds.tolist())):
        ways = lexicon.ways(stream.text(start, stop).replace(" ", ""))
        if len(ways) != 1 or sum(map(len, ways[0])) != stop - start:
            return stream
        starts += np.cumsum([start, *map(len, ways[0][:-1])]).tolist()
    return replace(stream, word_starts=np.array(starts))
