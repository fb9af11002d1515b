"""Streams that the user brings, in a file or as pasted text."""

import threading
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np
from cachetools import LRUCache, cached
from pydantic import model_validator

from core.errors import error_context
from core.inputs.attachment import Attachment, tidy
from core.settings import setting
from core.streams import chat
from core.streams.formats import read_stream, recognise, section
from core.streams.items import Cutter
from core.streams.material import Material, Source
from core.streams.pairs import typed_test
from core.streams.stream import Stream
from core.work import cancellable

Format = Literal["auto", "spaced", "characters", "slashes", "bars", "commas", "lines", "tagged", "frank", "chat"]


class Corpus(Source):
    title: ClassVar[str] = "File or pasted text"

    file: Attachment | None = None
    text: str | None = None
    format: Format = setting(
        "auto",
        "Format",
        "What separates the units.",
        names=(
            *("Recognise it", "Spaces between units", "A character a unit", "Slashes (PARSER)", "Vertical bars"),
            *("Commas", "A unit a line", "wordseg tags", "Frank's sections", "CHILDES CHAT"),
        ),
    )
    level: Literal["smallest", "syllables", "words"] = setting(
        "smallest",
        "Units",
        "Take the syllables or the words that the file marks as the units.",
        names=("The smallest", "Syllables", "Words"),
    )
    line_breaks: bool = setting(True, "A line is a sentence", "Untick this if the lines are only wrapped.")
    pause: str = setting("", "Pause token", "A token that stands for a pause and is not a unit.")
    speakers: str = setting("", "Speakers", "The CHAT speakers to keep, such as MOT FAT; empty keeps all.")

    @model_validator(mode="after")
    def _one_text(self) -> Self:
        if (self.file is None) == (self.text is None):
            raise ValueError("give either 'file' or 'text'")
        return self

    def _content(self) -> str:
        return self.file.text() if self.file else tidy(self.text or "")

    @property
    @cached(LRUCache(8), lock=threading.Lock())
    def understood_as(self) -> str:
        return recognise(self._content()) if self.format == "auto" else self.format

    def ineffective(self, material: Material) -> dict[str, str]:
        reasons = (
            {"line_breaks": "No effect: in this format a line is a unit."} if self.understood_as == "lines" else {}
        )
        if self.speakers and self.understood_as != "chat":
            reasons["speakers"] = "No effect: only CHAT files have speakers."
        if self.level == "words" and self.understood_as not in ("characters", "tagged", "frank"):
            reasons["level"] = "No effect: this format has only one level."
        return reasons

    def make(self, key: np.uint64) -> Material:
        return self._read()

    @cached(LRUCache(2), condition=threading.Condition())
    def _read(self) -> Material:
        """Once, whatever the seed, the condition and the test."""
        text = self._content()
        with error_context(self.file.name if self.file else "text"):
            format = self.understood_as
            spoken, notes = chat.chosen(list(chat.utterances(text)), self.speakers) if format == "chat" else ([], [])
            text = "\n".join(" ".join(words) for _, words in spoken) if format == "chat" else text
            stream = read_stream(text, format, self.level, self.line_breaks, tidy(self.pause).strip())
            speakers = tuple(speaker for speaker, _ in spoken) if self.line_breaks and not self.pause else ()
            if format != "frank":
                return Material(stream, notes=tuple(notes), speakers=speakers)
            pairs = section(text, "test")
            words = [word for row in section(text, "lexicon") for word in row.cells[0].split()]
            return Material(_with_words(stream, words), typed_test(pairs, stream) if pairs else None)


def _with_words(stream: Stream, words: list[str]) -> Stream:
    """Marks the words, if the lexicon that the file lists cuts every sentence in exactly one way."""
    lexicon, starts = Cutter(words), []
    for start, stop in cancellable(pairwise(stream.bounds.tolist())):
        ways = lexicon.ways(stream.text(start, stop).replace(" ", ""))
        if len(ways) != 1 or sum(map(len, ways[0])) != stop - start:
            return stream
        starts += np.cumsum([start, *map(len, ways[0][:-1])]).tolist()
    return replace(stream, word_starts=np.array(starts))
