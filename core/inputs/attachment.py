"""A file that a study refers to. The study holds its bytes, so it outlives the file and can travel to a cluster."""

import hashlib
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic_core import core_schema

from core.errors import InputError

MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Attachment:
    name: str
    checksum: str
    data: bytes = field(repr=False, compare=False)
    origin: Path = field(repr=False, compare=False)
    modified: int = field(repr=False, compare=False)  # the origin's time stamp when it was read

    @classmethod
    def read(cls, path: Path) -> "Attachment":
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: this is not a file")
            if (status := path.stat()).st_size > MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
            data = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return cls(path.name, hashlib.sha256(data).hexdigest(), data, path.resolve(), status.st_mtime_ns)

    @classmethod
    def named(cls, given: Any, folder: Path | None) -> "Attachment":
        """As a study gives it: a path, relative to the study's folder."""
        if isinstance(given, Attachment):
            return given
        if not isinstance(given, str) or "\0" in given:
            raise InputError("must be the name of a file, in quotes")
        return cls.read(Path(folder or ".") / given.replace("\\", "/"))

    def current(self) -> "Attachment":
        """Read again if its origin has changed. If that has gone, the bytes held stay."""
        with suppress(OSError, InputError):
            if self.origin.stat().st_mtime_ns != self.modified:
                return replace(self.read(self.origin), name=self.name)
        return self

    @property
    def parts(self) -> tuple["Attachment", ...]:
        """The single files that it consists of."""
        return (self,)

    def text(self, encoding: str = "") -> str:
        return tidy(self.decoded(encoding))

    def decoded(self, encoding: str = "") -> str:
        """The contents as UTF-8, as UTF-16 or 32 with a byte-order mark, or as Windows-1252."""
        from bs4 import UnicodeDammit

        text = UnicodeDammit(self.data, user_encodings=[encoding or "utf-8", "windows-1252"]).unicode_markup or ""
        if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
            raise InputError(f"{self.name}: this is not a text file; save it as plain text in UTF-8")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        """The validation's context is the study's folder."""

        def load(given: Any, info: core_schema.ValidationInfo) -> Attachment:
            try:
                return cls.named(given, info.context)
            except InputError as error:
                raise ValueError(str(error)) from None

        return core_schema.with_info_plain_validator_function(load)


def tidy(text: str) -> str:
    """One spelling for each letter, and none of the invisible marks that editors leave."""
    text = text.replace("\xa0", " ")
    for invisible in "\ufeff\u200b\x1a":
        text = text.replace(invisible, "")
    return unicodedata.normalize("NFC", text)
