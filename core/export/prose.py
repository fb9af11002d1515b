"""Settings, numbers and lists as running text."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from core.models.base import Model
from core.settings import Settings, Spec, specs
from core.wording import shortened

MOST_LISTED = 24  # values of one setting
MOST_QUOTED = 600  # characters of one text


class References(list[str]):
    """The sources that have been cited, in order."""

    def cite(self, source: str) -> str:
        """Its mark in the text, if there is a source."""
        if source and source not in self:
            self.append(source)
        return f" [{self.index(source) + 1}]" if source else ""


def joined(parts: Sequence[str]) -> str:
    """As in: a, b and c."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def sentence(text: str) -> str:
    text = " ".join(text.split())
    return text if text.endswith((".", "?", "!")) else f"{text}."


def in_sentence(label: str) -> str:
    """Without the capital that a label starts with, unless its first word is an abbreviation or a name."""
    return (
        label[0].lower() + label[1:] if re.match(r"(?!Pearson|Zipf|Luce|Bayes)[A-Z]([a-z]+\b| [a-z])", label) else label
    )


def spread(numbers: Iterable[float]) -> str:
    """One number, or the least and the greatest."""
    ordered = sorted(numbers)
    return "–".join(f"{end:,.0f}" for end in sorted({ordered[0], ordered[-1]}))


def written(value: Any, spec: Spec | None = None) -> str:
    """A setting's value, with all its digits, and by its plain name if it has one."""
    if isinstance(value, list | tuple):
        more = f" … ({len(value):,} in all)" * (len(value) > MOST_LISTED)
        return ", ".join(map(written, value[:MOST_LISTED])) + more
    if spec and value in spec.choices:
        return in_sentence(str(spec.choices[value]))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, int):
        return f"{value:,}"
    return f"“{shortened(value, MOST_QUOTED)}”" if isinstance(value, str) else "a file"


def name_of(spec: Spec) -> str:
    return f"{in_sentence(spec.label)} {spec.symbol}".strip()


def phrases(settings: Settings, without: Collection[str] = (), zeros: bool = True) -> list[str]:
    """Each declared setting that is in use, as `name = value`. Without `zeros`, those that are off by default go."""
    found, unused, changed = [], settings.unused(), settings.changed()
    for key, spec in specs(type(settings)).items():
        value = getattr(settings, key)
        if key in without or key in unused or value in (None, "", ()) or not (zeros or value or key in changed):
            continue
        meaning = re.search(r"[;.] 0 ([a-z]+s [^.;]+)", spec.help) if value == 0 else None
        found.append(f"{name_of(spec)} = {written(value, spec)}" + (f", which {meaning[1]}" if meaning else ""))
    return found


def bracketed(parts: Sequence[str]) -> str:
    return f" ({'; '.join(parts)})" if parts else ""


def by_model(models: Sequence[Model], texts: Sequence[str]) -> str:
    """One text if it holds for all; or else each with its models, and the commonest last, for the others."""
    *rare, usual = sorted(dict.fromkeys(texts), key=texts.count)
    groups = [f"{text} for {joined([m.caption for m, own in zip(models, texts) if own == text])}" for text in rare]
    rest = [model.caption for model, own in zip(models, texts) if own == usual]
    return f"{', '.join(groups)}, and {usual} for {'the others' if rest[1:] else rest[0]}" if rare else usual
