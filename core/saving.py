"""Writing files so that a failure leaves what was there untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import InputError


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turns a full disk, a read-only folder and the like into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which becomes `path` only if all goes well."""
    draft = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    with write_errors(path):
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            if draft.exists():
                draft.unlink()


def numbered(path: Path) -> Iterator[Path]:
    """The path, then name-2, name-3 and so on."""
    yield path
    for number in range(2, 100_000):
        yield path.with_name(f"{path.stem}-{number}{path.suffix}")
