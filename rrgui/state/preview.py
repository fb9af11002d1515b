"""A look at the watched participant's stream and test, for the panels."""

from dataclasses import replace
from typing import NamedTuple

from core.errors import InputError
from core.outputs.table import Table
from core.streams.audit import audit
from core.streams.design import Design
from core.streams.material import Material
from core.streams.testing import TestSettings
from core.work import Work


class Preview(NamedTuple):
    """The watched participant's stream and test."""

    design: Design
    material: Material
    counts: dict[str, int | None]
    audit: Table
    remarks: list[str]
    problem: InputError | None  # with the test, if only the stream could be made


def make_preview(design: Design, language: int, _: Work) -> Preview:
    try:
        material = design.material(language)
    except InputError as error:
        if error.section != "test":
            raise
        material = replace(design, testing=TestSettings()).material(language)
        return Preview(design, material, material.stream.counts(), {}, [], error)
    return Preview(design, material, material.stream.counts(), *audit(material), None)
