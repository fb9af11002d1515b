"""Studies as TOML files, with the files they name beside them."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import tomli_w

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment, FileSet
from core.saving import atomic_write, numbered, write_errors
from core.settings import Settings
from core.study.study import Study
from core.wording import suggestion
from resources import FIRST, STUDIES


def bundled() -> dict[str, Path]:
    return {name: STUDIES / f"{name}.toml" for name in (*FIRST, *sorted(path.stem for path in STUDIES.glob("*.toml")))}


def title_of(path: Path) -> str:
    """Of a bundled study."""
    return tomllib.loads(path.read_text(encoding="utf-8"))["title"]


def locate(name: str) -> Path:
    """A path, or the name of a bundled study."""
    if not Path(name).is_file() and name in bundled():
        return bundled()[name]
    if not Path(name).exists():
        hint = "" if Path(name).suffix else f" or bundled study. {suggestion(name, list(bundled()))}"
        raise InputError(f"{name}: there is no such file{hint}")
    return Path(name)


def load(path: Path) -> Study:
    if isinstance(file := Attachment.read(path), FileSet):
        raise InputError(f"{path}: this is not a file")
    text = file.decoded()
    with error_context(path.name):
        given = _read_toml(text)
        if isinstance(given.get("format"), int) and given["format"] > 1:
            raise InputError(f"format {given['format']} comes from a later rrgui; update to open it")
        return Study.parse(given, path.parent)


def _read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("its brackets are nested too deeply") from None


def _mapped(value: Any, file: Callable[[Attachment], Any], settings: Callable[[Settings, dict[str, Any]], Any]) -> Any:
    """Rebuilds a study from the inside out: each file with `file`, and each part, from its keys, with `settings`."""
    if isinstance(value, Settings):
        return settings(value, _mapped(value.entries(), file, settings))
    if isinstance(value, dict):
        return {key: _mapped(part, file, settings) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(part, file, settings) for part in value]
    return file(value) if isinstance(value, Attachment) else value


def _as_table(settings: Settings, keys: dict[str, Any]) -> dict[str, Any]:
    """Every number is spelled out, so that a later change of defaults changes no study."""
    fields, entries = type(settings).model_fields, settings.entries()
    blank = {key for key, value in entries.items() if value in (None, "", (), {}) and value == fields[key].default}
    return {key: keys[key] for key in sorted(keys, key=lambda key: key not in ("name", "label")) if key not in blank}


def refreshed(study: Study) -> tuple[Study, list[str]]:
    """With any file that has changed on disk read again; and the names of those."""
    changed: dict[str, None] = {}

    def current(file: Attachment) -> Attachment:
        if (now := file.current()) != file:
            changed[file.name] = None
        return now

    return _mapped(study, current, lambda settings, keys: settings.replace(**keys)), list(changed)


def files_of(study: Study, path: Path, inside: str = "") -> dict[Path, bytes]:
    """The files that make up a study saved at `path`, itself last.

    Those it uses go in the subfolder `inside`, or else beside it, under names that no other file has there.
    """
    folder = path.parent.resolve()
    files: dict[Path, bytes] = {}

    def names_of(group: FileSet) -> str | list[str]:
        near = [group.origin] if not inside and group.origin.is_relative_to(folder) else []
        for root in chain(near, numbered(folder / inside / (group.origin.name or "files"))):
            own = {root / part.name: part.data for part in group.parts}
            planned = any(place.is_relative_to(root) for place in files) and not own.items() <= files.items()
            if _is_there(group, root) if not inside and root.exists() else not planned:
                break
        files.update(own)
        names = [(root / entry).relative_to(folder).as_posix() for entry in group.entries]
        return names if len(names) > 1 else names[0]

    def name_of(file: Attachment) -> str | list[str]:
        if isinstance(file, FileSet):
            return names_of(file)
        near = not inside and file.origin.is_relative_to(folder)
        for place in numbered(file.origin if near else folder / inside / file.name):
            taken = place == folder / path.name or (not inside and place.exists() and not holds(place, file.data))
            if not taken and files.get(place, file.data) == file.data:
                break
        files[place] = file.data
        return place.relative_to(folder).as_posix()

    text = tomli_w.dumps(_mapped(study, name_of, _as_table), multiline_strings=True)
    return files | {path: text.encode()}


def _is_there(group: FileSet, root: Path) -> bool:
    """Whether the set's entries name exactly its files in `root`."""
    with suppress(OSError, InputError):
        return FileSet.found(root, group.entries) == group
    return False


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def save(study: Study, path: Path) -> list[Path]:
    """Copies any file that the study uses into its folder, so that the folder can move. No other file is replaced.

    Returns the new copies.
    """
    written = []
    with write_errors(path):
        for place, data in files_of(study, path).items():
            if not holds(place, data):
                if place != path:
                    place.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(place) as draft:
                    draft.write_bytes(data)
                written.append(place)
    return [place for place in written if place != path]
