"""The design audit: what, apart from being a word, sets each test item apart."""

from itertools import pairwise

import numpy as np

from core.outputs.notes import Note
from core.outputs.table import Table, table
from core.streams.material import Material
from core.streams.stream import Segment, Stream
from core.wording import listing
from core.work import checkpoint

MEASURES = {"frequency": "frequent", "after_pause": "often after a pause", "length": "long"}


class _Finder:
    """Finds where a segment occurs, looking only at the places of its first unit."""

    def __init__(self, stream: Stream, units: int) -> None:
        self.stream = stream
        self.padded = np.append(stream.units, -1)
        self.frequency = np.bincount(stream.units, minlength=units)
        self.places = np.split(np.argsort(stream.units, kind="stable"), np.cumsum(self.frequency))

    def find(self, segment: Segment, span_pauses: bool) -> np.ndarray:
        checkpoint()
        at = self.places[segment[0]]
        for offset, unit in enumerate(segment[1:], 1):
            at = at[self.padded[at + offset] == unit]
            if not span_pauses:
                at = at[~self.stream.opens[at + offset]]
        return at

    def probabilities(self, segment: Segment, side: int) -> float:
        """The lowest transitional probability inside the segment: forward for side 0, backward for side 1."""
        chances = [len(self.find(pair, False)) / max(self.frequency[pair[side]], 1) for pair in pairwise(segment)]
        return min(chances, default=np.nan)


def audit(material: Material) -> tuple[Table, list[Note]]:
    """A row for each test item, and notes on what deserves a second look."""
    test, stream = material.test, material.stream
    if test is None:
        return {}, []
    finder, items = _Finder(stream, len(material.labels)), test.items.tuples()
    words = set(test.pairs[:, 0].tolist())
    rows = []
    for number, (item, text) in enumerate(zip(items, material.spell(items))):
        heard, across = finder.find(item, False), finder.find(item, True)
        unknown = [material.labels[unit] for unit in item if not finder.frequency[unit]]
        flag = "" if len(heard) else "only across pauses" if len(across) else "never heard"
        rows.append(
            {
                "item": text,
                "role": "word" if number in words else "foil",
                "frequency": len(heard),
                "forward_tp": finder.probabilities(item, 0),
                "backward_tp": finder.probabilities(item, 1),
                "after_pause": int(stream.opens[heard].sum()),
                "across_pauses": len(across) - len(heard),
                "length": len(item),
                "flag": f"unknown: {' '.join(unknown)}" if unknown else flag,
            }
        )
    found = table(rows)
    return found, _remarks(rows, found, test.pairs)


def _remarks(rows: list[dict], found: Table, pairs: np.ndarray) -> list[Note]:
    remarks = []
    for role in ("word", "foil"):
        if items := [row["item"] for row in rows if row["flag"] == "never heard" and row["role"] == role]:
            said = f"{role.capitalize()}s that are never heard: {listing(items)}."
            remarks.append(Note(said, "warning" if role == "word" else "info"))
    for column, adjective in MEASURES.items():
        values = found[column][pairs]
        word, foil = values[:, 0].mean(), values[:, 1:].mean(axis=1, where=pairs[:, 1:] >= 0).mean()
        if abs(word - foil) > max(0.1 * max(word, foil), 0 if column == "length" else 1):
            said = f"Words and foils are not equally {adjective}: on average {word:.1f} against {foil:.1f}."
            remarks.append(Note(said, "warning" if column == "length" else "info"))
    return remarks
