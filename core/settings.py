"""Settings are declared once; validation, study keys, forms and sweeps all read the declaration."""

import hashlib
import inspect
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from core.errors import InputError
from core.wording import suggestion


def setting(
    default: Any,
    label: str,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    symbol: str = "",
    slider: tuple[float, float] | None = None,
    log: bool = False,
    names: tuple[str, ...] = (),
    choices: Mapping[str, str] | None = None,
) -> Any:
    """Declares a setting. `slider` is the useful part of the range; `names` are plain names for a Literal's values.

    `choices` gives the values of a text, with their plain names, where they come from a registry.
    """
    extra: dict[str, Any] = {"symbol": symbol, "slider": slider or (low, high), "log": log, "names": names}
    extra["choices"] = dict(choices or {})
    return Field(default, title=label, description=help, ge=low, le=high, json_schema_extra=extra)


@dataclass(frozen=True)
class Scale:
    """Maps a range of values to and from [0, 1]."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    def value(self, share: float, digits: int = 4) -> float:
        low, high = self.low, self.high
        exact = low * (high / low) ** share if self.log else low + (high - low) * share
        return round(exact) if self.whole else min(max(float(f"{exact:.{digits}g}"), low), high)

    def share(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Spec:
    """One setting's declaration."""

    key: str
    type: Any  # without `| None`
    label: str
    help: str
    symbol: str
    limits: tuple[float, float] | None
    scale: Scale | None
    choices: dict[Any, str]  # value: plain name

    @property
    def title(self) -> str:
        return f"{self.label} {self.symbol}".strip()


class Settings(BaseModel):
    """Frozen, validated settings."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        fields = cls.model_fields
        for key, value in given.items() if isinstance(given, Mapping) else ():
            if key not in fields:
                raise ValueError(f"unknown key '{key}'. {suggestion(key, list(fields))}")
            extra: Any = fields[key].json_schema_extra
            if extra and extra["choices"] and str(value) not in extra["choices"]:
                raise ValueError(f"{key}: there is no '{value}'. {suggestion(str(value), list(extra['choices']))}")
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any], context: Any = None) -> Self:
        """Validates, raising an InputError that names the key, the range and the value given."""
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as failure:
            error = failure.errors()[0]
            place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
            cause = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
            if error["type"] not in ("value_error", "missing"):
                cause += f", not {error['input']!r:.60}"
            raise InputError(f"{place[1:]}: {cause}" if place else cause) from None

    def entries(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in type(self).model_fields}

    def replace(self, /, **changes: Any) -> Self:
        return self.parse(self.entries() | changes)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """pydantic's own would skip validation, and keep cached properties that the update makes stale."""
        return self.replace(**update or {})

    def changed(self) -> dict[str, Any]:
        """The entries that differ from their defaults."""
        fields = type(self).model_fields
        return {
            key: value for key, value in self.entries().items() if key not in fields or value != fields[key].default
        }

    def key_without(self, *ignored: str) -> str:
        """A hash of the other settings. Defaults are left out, so that it survives the addition of a setting."""
        entries = {key: value for key, value in self.changed().items() if key not in ignored}
        text = json.dumps([type(self).__name__, entries], sort_keys=True, default=_plain)
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()

    @cached_property
    def cache_key(self) -> str:
        """Equal for equal settings; the key of every cache."""
        return self.key_without()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self.cache_key == other.cache_key

    def __hash__(self) -> int:
        return hash(self.cache_key)

    def unused(self) -> dict[str, str]:
        """The settings that the others have switched off, each with the reason."""
        return {}


def _plain(value: Any) -> Any:
    """Stands in, in a hash, for what JSON cannot write: a part, one of numpy's numbers, or a file."""
    if isinstance(value, Settings):
        return value.cache_key
    return value.tolist() if hasattr(value, "tolist") else repr(value)


@cache
def specs(kind: type[Settings]) -> dict[str, Spec]:
    """The settings that `kind` declares with `setting`, its own before those it inherits."""
    found = {}
    for key in dict.fromkeys(key for base in kind.__mro__ for key in inspect.get_annotations(base)):
        if not (field := kind.model_fields.get(key)):
            continue
        extra: Any = field.json_schema_extra
        if not extra:
            continue
        of: Any = field.annotation
        values: tuple = ()
        if get_origin(of) in (Union, UnionType):
            of = next(part for part in get_args(of) if part is not NoneType)
            values = (None, True, False) if of is bool else ()
        elif get_origin(of) is Literal:
            values = get_args(of)
        limits = scale = None
        if of in (int, float):
            limits = (field.metadata[0].ge, field.metadata[1].le)
            scale = Scale(extra["slider"][0], extra["slider"][1], extra["log"], of is int)
        choices = extra["choices"] or dict(zip(values, extra["names"] or values))
        label, text = field.title or "", field.description or ""
        found[key] = Spec(key, of, label, text, extra["symbol"], limits, scale, choices)
    return found
