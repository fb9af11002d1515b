"""Experiments, and the conditions that they make of a design."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment
from core.settings import Settings
from core.streams.design import Design
from core.study.paths import IN_EXPERIMENTS, SettingPath

FILE_KEYS = ("file", "grammar")


class Experiment(Settings):
    """Conditions that differ from the study's design in the settings given here, and from each other in one more."""

    name: str = Field(min_length=1)
    title: str = ""
    vary: str = ""  # a key of the stream, or "test." and a key of the test
    values: tuple[Any, ...] = ()
    labels: tuple[str, ...] = ()  # for the values, if they are not to be shown as they are
    stream: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    test: dict[str, Any] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.vary) != bool(self.values):
            raise ValueError("'vary' and 'values' go together")
        try:
            _ = self.varied
        except InputError as error:
            raise ValueError(f"vary: {error}") from None
        if self.labels and len(self.labels) != len(self.values):
            raise ValueError("there must be as many labels as values")
        if len(set(self.names)) < len(self.names):
            raise ValueError("two conditions are the same")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels or tuple(map(written, self.values)) or ("",)

    @property
    def varied(self) -> SettingPath:
        """The setting that it varies, whose key is empty if there is none."""
        return SettingPath.parse(self.vary, IN_EXPERIMENTS) if self.vary else SettingPath("stream", "")

    def changes(self, value: Any) -> dict[str, dict[str, Any]]:
        """What the condition with this value sets in "stream" and in "test"."""
        changes, (section, key) = {"stream": dict(self.stream), "test": dict(self.test)}, self.varied
        if key:
            changes[section][key] = value
        return changes

    def with_files(self, folder: Path | None) -> "Experiment":
        """With the files that it names read, which its loosely typed keys do not see to by themselves."""
        varied = self.varied[1]
        if not {varied, *self.stream, *self.test} & set(FILE_KEYS):
            return self

        def read(key: str, value: Any) -> Any:
            with error_context(f"experiment {self.name}: {key}"):
                return Attachment.named(value, folder) if key in FILE_KEYS else value

        found = self.replace(
            values=[read(varied, value) for value in self.values],
            stream={key: read(key, value) for key, value in self.stream.items()},
            test={key: read(key, value) for key, value in self.test.items()},
        )
        # Saving may have to rename a file, and people are matched to conditions by name.
        return found.replace(labels=found.names) if varied in FILE_KEYS else found


def written(value: Any) -> str:
    """A condition's value as its name."""
    if isinstance(value, list | tuple):
        return " ".join(map(written, value))
    if isinstance(value, Attachment):
        return Path(value.name).stem
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True, eq=False)
class Condition:
    """One value of one experiment, with the design that it makes."""

    experiment: str
    value: str
    caption: str  # for people to read; `title` identifies it
    design: Design

    @property
    def title(self) -> str:
        return ": ".join(part for part in (self.experiment, self.value) if part)
