"""Files that a study names but that no condition uses. They are neither read nor copied."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.inputs.attachment import Attachment, paths_named
from core.study.experiment import FILE_KEYS, Experiment
from core.study.study import Study

SECTIONS = ("stream", "test")


@dataclass(frozen=True)
class UnreadFile(Attachment):
    """Stands in for a file that every condition replaces with its own, so that the study keeps the key."""

    places: tuple[Path, ...] = field(repr=False, compare=False)

    @classmethod
    def at(cls, paths: list[Path]) -> "UnreadFile":
        return cls(paths[0].name, "", b"", paths[0].absolute(), 0, tuple(path.absolute() for path in paths))

    def current(self) -> Attachment:
        return self

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.places

    @property
    def parts(self) -> tuple[Attachment, ...]:
        raise InputError(f"{self.name} has not been read: the conditions used to replace it. Open it again")


def set_aside_unused(given: dict[str, Any], folder: Path) -> None:
    """Puts an UnreadFile in the place of each unused name in a study's tables, before they are parsed."""
    with suppress(InputError, TypeError):  # parsing the study reports a mistake, with its place
        tables = given.get("experiments", [])
        experiments = [Experiment.parse(table) for table in tables]
        for section in SECTIONS if experiments else ():
            for key in FILE_KEYS:
                heard = [[e.changes(value)[section].get(key) for value in e.values or [None]] for e in experiments]
                names = [name for names in heard for name in names]
                owners = [table for table, e in zip(tables, experiments) if e.varied == (section, key)]
                for owner in [*owners, given] if None not in names else owners:
                    part = owner.get(section)
                    if isinstance(part, dict) and key in part and part[key] not in names:
                        part[key] = UnreadFile.at(paths_named(part[key], folder))


def used_files(study: Study) -> list[Attachment]:
    """The files that some condition hears or is tested on, and the people's."""
    parts = [part for c in study.conditions for part in (c.design.source, c.design.testing)]
    found = (file for part in [*parts, study.people] if part for file in _files_in(part.entries()))
    return list({id(file): file for file in found}.values())


def _files_in(keys: Mapping[str, Any]) -> Iterator[Attachment]:
    return (keys[key] for key in FILE_KEYS if keys.get(key))


def without_unused(study: Study) -> Study:
    """The same conditions with no unused file. A stream must have one, so it takes the first condition's."""
    used, first = used_files(study), study.conditions[0].design.source

    def unused(keys: Mapping[str, Any]) -> list[str]:
        return [key for key in FILE_KEYS if keys.get(key) and keys[key] not in used]

    def kept(keys: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in keys.items() if key not in unused(keys)}

    return study.replace(
        stream=study.stream.replace(**{key: getattr(first, key) for key in unused(study.stream.entries())}),
        test=study.test.replace(**dict.fromkeys(unused(study.test.entries()))),
        experiments=[e.replace(stream=kept(e.stream), test=kept(e.test)) for e in study.experiments],
    )
