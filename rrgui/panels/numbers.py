"""Numbers as people type them, in which a comma may part thousands, decimals or the values of a list."""

import re
from itertools import pairwise
from typing import Any

from core.errors import InputError

GAPS = "'’_\xa0\u202f\u2009"  # which only ever part thousands


def _thousands(text: str, marks: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+", text))


def typed_number(text: str, whole: bool, limits: tuple[float, float] | None = None) -> Any:
    """10,000 or 0,5 as a number. What is not one stays text, for the setting's own check to refuse by name.

    Where decimals are allowed, 1,500 is whichever of 1500 and 1.5 lies within the `limits`; if both do, it is refused.
    """
    bare = re.sub(rf"(?<=\d)[\s{GAPS}](?=\d{{3}}(?!\d))", "", text.strip().replace("−", "-"))
    if "," in bare and "." in bare:  # the last is the decimal mark
        other = "," if bare.rfind(".") > bare.rfind(",") else "."
        bare = bare.replace(other, "") if _thousands(bare[: max(bare.rfind("."), bare.rfind(","))], other) else bare
    elif _thousands(bare, ",.") and (whole or len(re.findall("[,.]", bare)) > 1):
        bare = re.sub("[,.]", "", bare)
    elif _thousands(bare, ","):
        large, small = float(bare.replace(",", "")), float(bare.replace(",", "."))
        possible = [value for value in (large, small) if not limits or limits[0] <= value <= limits[1]] or [large]
        if len(possible) > 1 and not bare.endswith("000"):
            raise InputError(f"{text} may mean {large:g} or {small:g}; type it as one of those")
        return possible[0]
    try:
        return int(bare) if whole else float(bare.replace(",", "."))
    except ValueError:
        return text


def typed_numbers(text: str, whole: bool, limits: tuple[float, float] | None = None) -> list[Any]:
    """A list such as `600, 1,200, 2,400` or `0,5; 0,75`. Raises InputError if a comma could mean two things."""
    parts = [part.strip() for part in re.split(r";|,(?= |$)| ,", text.strip()) if part.strip()]
    pieces = [piece for part in parts for piece in _spaced(part, len(parts) > 1)]
    numbers = [number for piece in pieces for number in _commas(piece, whole, len(pieces) > 1)]
    return [typed_number(number, whole, limits) for number in numbers]


def _spaced(part: str, in_a_list: bool) -> list[str]:
    """The values that spaces part. No value starts with 00, and between commas 1 200 is one number."""
    if in_a_list and re.fullmatch(r"[1-9]\d?(?: \d{3})+", part):
        return [part]
    return re.split(r"[ \t]+(?!0\d\d(?![\d.,]))", part)


def _commas(piece: str, whole: bool, in_a_list: bool) -> list[str]:
    """The values in a piece without spaces: itself, if its commas belong to a number."""
    groups = piece.split(",")
    if len(groups) == 1 or not all(group.lstrip("-−+").isdecimal() for group in groups):
        return [piece] if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+\.\d+", piece) else list(filter(None, groups))
    padded = any(len(group) > 1 and group[0] == "0" for group in groups[1:])
    if _thousands(piece, ","):
        if (in_a_list and len(groups[0]) < 3) or (padded and len(groups) == 2) or set("".join(groups[1:])) == {"0"}:
            return [piece]
        if len(groups) > 2 and not (in_a_list or padded) and all(a < b for a, b in pairwise(map(float, groups))):
            return groups
    elif not whole and len(groups) == 2:
        if in_a_list or padded:
            return [piece]
    elif not padded and (whole or groups.count("0") < 2):
        thousand = any(len(a) == 1 and len(b) == 3 for a, b in pairwise(groups[1:]))
        if not thousand:
            return groups
    raise InputError(
        f"the commas in {piece} may part values, or belong to a number. Put a space after each comma between values, "
        "and write numbers as 1200 or 0.5"
    )
