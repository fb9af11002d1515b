"""A look at the watched participant's stream and test, for the panels."""

from dataclasses import replace
from typing import NamedTuple

from core.errors import InputError
from core.outputs.notes import Note
from core.outputs.table import Table
from core.streams.audit import audit
from core.streams.corpus import Corpus, Understanding
from core.streams.design import Design
from core.streams.encoding import encoding_used
from core.streams.material import Material
from core.streams.testing import TestSettings
from core.work import Work


class Preview(NamedTuple):
    """The watched participant's stream and test."""

    design: Design
    material: Material
    counts: dict[str, int | None]
    understanding: Understanding | None  # of the user's own stream
    encoding: str  # of the test's file
    audit: Table
    remarks: list[Note]  # of the audit
    problem: InputError | None  # with the test, if only the stream could be made


def make_preview(design: Design, language: int, _: Work) -> Preview:
    problem = None
    try:
        material = design.material(language)
    except InputError as error:
        if error.section != "test":
            raise
        material, problem = replace(design, testing=TestSettings()).material(language), error
    understanding = design.source.understanding if isinstance(design.source, Corpus) else None
    if problem:
        return Preview(design, material, material.stream.counts(), understanding, "", {}, [], problem)
    encoding = encoding_used(design.testing.file, design.testing.encoding)
    return Preview(design, material, material.stream.counts(), understanding, encoding, *audit(material), None)
