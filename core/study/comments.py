"""Writes a study's values into the text that the user has, so that its comments and layout stay."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^\\]|\\.)*?"{3,5}|\'{3}.*?\'{3,5}|"(?:[^"\\]|\\.)*+"|\'[^\']*\'|(#[^\n]*)''', re.DOTALL
)


def merged(old: str, new: str) -> str:
    """TOML that means what `new` means, with the comments of `old`."""
    if "#" not in old:
        return new
    import tomlkit

    with suppress(ValueError, tomlkit.exceptions.TOMLKitError, RecursionError):
        document = tomlkit.parse(old)
        headings = list(_lift_heading_comments(document.body, []))
        _update(document, tomlkit.parse(new))
        for table, comments in headings:
            table.trivia.indent += comments
        text = document.as_string()
        if tomllib.loads(text) == tomllib.loads(new):
            return _with_lost_comments(old, text)
    return _with_lost_comments(old, new)  # a layout that tomlkit cannot edit rightly


def _update(old: Any, new: Any) -> None:
    for key in [key for key in old if key not in new]:
        del old[key]
    for key, value in new.items():
        if key in old and _plain(old[key]) == _plain(value):
            continue
        if isinstance(old.get(key), dict) and isinstance(value, dict):
            _update(old[key], value)
        elif _are_tables(old.get(key)) and _are_tables(value):
            _update_tables(old[key], value)
        else:
            old[key] = value


def _update_tables(old: Any, new: Any) -> None:
    """A model or an experiment keeps its comments when others are added, removed or moved, and when it is renamed."""
    spare, names = list(old), [_name(table) for table in new]
    chosen = [_take(spare, [_name(table) == name for table in spare]) for name in names]
    if len(old) == len(new):
        chosen = [spare.pop(0) if table is None else table for table in chosen]
    for table, wanted in zip(chosen, new):
        if table is not None:
            _update(table, wanted)
    if list(map(id, chosen)) != list(map(id, old)):
        tables = [wanted if table is None else table for table, wanted in zip(chosen, new)]
        while old:
            del old[-1]
        old.extend(tables)


def _take(items: list, suitable: list[bool]) -> Any:
    return items.pop(suitable.index(True)) if any(suitable) else None


def _lift_heading_comments(body: list, above: list[tuple[list, int]]) -> Iterator[tuple[Any, str]]:
    """Takes out the comments just above each table's heading, which tomlkit counts as part of the table before.

    `above` has the places of the comments met since the last line of another kind.
    """
    from tomlkit.items import AoT, Comment, Null, Table

    for at, (_, item) in enumerate(body):
        if isinstance(item, Comment):
            above.append((body, at))
        elif not isinstance(item, AoT | Table):
            above.clear()
        for table in item.body if isinstance(item, AoT) else [item] if isinstance(item, Table) else []:
            if above and not table.is_super_table():
                yield table, "".join(owner[place][1].as_string() for owner, place in above)
                for owner, place in above:
                    owner[place] = (None, Null())
                above.clear()
            yield from _lift_heading_comments(table.value.body, above)


def _with_lost_comments(old: str, text: str) -> str:
    """Comments whose key or table has gone are gathered at the end."""
    kept = set(_comments(text))
    lost = "".join(f"{comment}\n" for comment in _comments(old) if comment not in kept)
    return f"{text.rstrip()}\n\n{lost}" if lost else text


def _comments(text: str) -> list[str]:
    return [match[1].rstrip() for match in STRING_OR_COMMENT.finditer(text) if match[1]]


def _name(table: Any) -> object:
    return _plain(table.get("label") or table.get("name") or table.get("setting"))


def _are_tables(value: Any) -> bool:
    from tomlkit.items import AoT

    return isinstance(value, AoT)


def _plain(value: Any) -> Any:
    return value.unwrap() if hasattr(value, "unwrap") else value
