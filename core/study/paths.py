"""The one way to name a setting of a study, which experiments, fits and sweeps share."""

from typing import NamedTuple

from core.errors import InputError


class SettingPath(NamedTuple):
    """A key of the "model", the "stream" or the "test", written as in `stream.tokens`."""

    section: str
    key: str

    @classmethod
    def parse(cls, text: str, sections: tuple[str, ...]) -> "SettingPath":
        """A bare key belongs to the first of the `sections` that are allowed."""
        section, dot, key = text.rpartition(".")
        if not key or (dot and section not in sections):
            raise InputError(f"'{text}' is not a key of the {' or the '.join(sections)}")
        return cls(section or sections[0], key)

    def written(self, sections: tuple[str, ...]) -> str:
        """The shortest text that `parse` reads as this path."""
        return self.key if self.section == sections[0] else f"{self.section}.{self.key}"


IN_EXPERIMENTS = ("stream", "test")
IN_RANGES = ("model", "stream", "test")
