"""Streams whose sentences come from a grammar."""

from abc import abstractmethod
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment
from core.outputs.notes import Note
from core.settings import setting
from core.streams.annotation import AnnotatedMaterial, Brackets, TrueTrees, is_noun_phrase
from core.streams.encoding import encoding_notes, encoding_setting
from core.streams.grammar import Grammar
from core.streams.material import Generated, Material
from core.streams.notation import read_grammar
from core.streams.productions import is_grammar
from core.streams.stream import check_length
from core.streams.withholding import without_pairs, without_sentences

GRAMMAR_FILES = (".pcfg", ".cfg", ".gr")


class Sentences(Generated):
    """A sample of a grammar's sentences, some of which may be withheld."""

    sentences: int = setting(
        600,
        "Sample size",
        "Sentences that a model hears, unless it draws its own.",
        1,
        5_000_000,
        slider=(10, 10_000),
        log=True,
    )
    withhold: Literal["nothing", "sentences", "pairs"] = setting(
        "nothing",
        "Withhold",
        "What no learner hears, so that it can be tested on novel sentences.",
        names=("Nothing", "Whole sentences", "Pairs of words"),
    )
    withheld_share: float = setting(0.2, "Share withheld", "Of the different sentences, or of the pairs.", 0.01, 0.9)
    combination: str = setting(
        "", "Pairs of", "Two symbols or words, such as N V. Empty takes the classes of a sentence's first two words."
    )

    def unused(self) -> dict[str, str]:
        if self.withhold == "nothing":
            return dict.fromkeys(["withheld_share", "combination"], "nothing is withheld")
        return {} if self.withhold == "pairs" else {"combination": "whole sentences are withheld"}

    @abstractmethod
    def notation(self) -> str:
        """The grammar in NLTK's notation."""

    def parsed(self) -> Grammar:
        return self._read()[0]

    def _read(self) -> tuple[Grammar, tuple[Note, ...]]:
        return read_grammar(self.notation())

    def make(self, key: np.uint64) -> Material:
        grammar, notes = self._read()
        check_length(int(self.sentences * grammar.mean_length))
        classes, novel, more = grammar.classes, None, list[Note]()
        if self.withhold == "pairs":
            grammar, novel, *more = without_pairs(grammar, key, self.withheld_share, self.combination)
        elif self.withhold == "sentences":
            grammar, novel, *more = without_sentences(grammar, key, self.withheld_share)
        stream, trees = grammar.sample(key, self.sentences), partial(_derived, grammar, key, self.sentences)
        return AnnotatedMaterial(
            stream, grammar=grammar, notes=(*notes, *more), trees=trees, classes=classes, novel=novel
        )


def _derived(grammar: Grammar, key: np.uint64, count: int) -> TrueTrees:
    """The trees by which the sentences were really made, so that an ambiguous one too has its own."""
    starts, stops, symbols = grammar.derivations(key, count).T
    nominal = [symbol for symbol, name in enumerate(grammar.names) if is_noun_phrase(name)]
    phrases, heard = Brackets(starts, stops), stops > starts
    return TrueTrees(phrases.take(heard), phrases.take(heard & np.isin(symbols, nominal)))


class Clauses(Sentences):
    """Jon-And & Michaud's languages: noun verb noun, then any further clauses of a verb and a noun."""

    title: ClassVar[str] = "Nouns and verbs"

    nouns: int = setting(2, "Nouns", "How many different nouns there are.", 1, 5000, slider=(1, 20))
    verbs: int = setting(1, "Verbs", "How many different verbs there are.", 1, 5000, slider=(1, 20))
    clause_probability: float = setting(0.5, "Clause probability", "The chance that another 'verb noun' follows.", 0, 1)
    max_clauses: int = setting(
        2, "Most clauses", "Further clauses in a sentence; 0 gives the simple language.", 0, 30, slider=(0, 6)
    )

    def unused(self) -> dict[str, str]:
        return super().unused() | ({} if self.max_clauses else {"clause_probability": "no clause may follow"})

    def notation(self) -> str:
        p, most = self.clause_probability, self.max_clauses
        shapes = [f"N V N{' V N' * k} [{p**k * (1 - p * (k < most)):.15g}]" for k in range(most + 1)]
        lines = ["S -> " + " | ".join(shapes)]
        for symbol, word, count in (("N", "noun", self.nouns), ("V", "verb", self.verbs)):
            lines.append(f"{symbol} -> " + " | ".join(f"'{word}{k + 1 if count > 1 else ''}'" for k in range(count)))
        return "\n".join(lines)


class Rules(Sentences):
    """Any probabilistic grammar, typed (`rules`) or in a file (`grammar`)."""

    title: ClassVar[str] = "Grammar"

    rules: str | None = None
    grammar: Attachment | None = None
    encoding: str = encoding_setting()

    @model_validator(mode="after")
    def _one_grammar(self) -> Self:
        if (self.rules is None) == (self.grammar is None):
            raise ValueError("give either 'grammar' or 'rules'")
        return self

    def unused(self) -> dict[str, str]:
        return super().unused() | ({} if self.grammar else {"encoding": "the rules are not in a file"})

    def notation(self) -> str:
        return self.grammar.text(self.encoding) if self.grammar else self.rules or ""

    def _read(self) -> tuple[Grammar, tuple[Note, ...]]:
        text = self.notation()
        with error_context(self.grammar.name if self.grammar else "rules"):
            grammar, notes = read_grammar(text)
        return grammar, notes + encoding_notes(self.grammar, self.encoding)


def holds_grammar(file: Attachment, encoding: str = "") -> bool:
    """Whether the file has rules instead of a stream, by its name or its contents."""
    first = file.parts[0]
    try:
        return first.name.lower().endswith(GRAMMAR_FILES) or is_grammar(first.text(encoding))
    except InputError:
        return False
