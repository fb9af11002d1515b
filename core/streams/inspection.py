"""How a stream or grammar file is understood, for `rrgui inspect`."""

from typing import Any

import numpy as np

from core.inputs.attachment import Attachment
from core.outputs.notes import Note
from core.streams.corpus import Corpus
from core.streams.encoding import encoding_used
from core.streams.sentences import Rules, holds_grammar


def inspection(file: Attachment, reading: dict[str, Any]) -> tuple[dict[str, Any], list[Note]]:
    """The format and the counts, and the reader's notes. `reading` has the keys of a `[stream]`."""
    corpus = Corpus.parse(reading | {"file": file})
    if corpus.format == "auto" and holds_grammar(file, corpus.encoding):
        rules = Rules(grammar=file, encoding=corpus.encoding, sentences=1)
        grammar, material = rules.parsed(), rules.make(np.uint64(0))
        found: dict[str, Any] = {
            "format": "grammar",
            "rules": sum(map(len, grammar.rules)),
            "unit_types": len(material.stream.labels),
            "mean_length": round(grammar.mean_length, 3),
        }
    else:
        material = corpus.make(np.uint64(0))
        pairs = {"test_pairs": len(material.test.pairs)} if material.test else {}
        found = {"format": corpus.understood_as} | material.stream.counts() | pairs
    notes = list(material.glossary.notes)
    if (used := encoding_used(file, corpus.encoding)) and not any(used in note.text for note in notes):
        notes.append(Note(f"Read as {used}.", "info"))
    return found, notes
