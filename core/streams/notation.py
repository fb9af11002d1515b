"""Reads a grammar in NLTK's notation, and refuses one that cannot be sampled."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from core.errors import InputError
from core.inputs.attachment import tidy
from core.streams.grammar import Grammar

MAX_SYMBOLS = 1000
MAX_RULES = 100_000
MAX_MEAN_LENGTH = 100
TOKEN = re.compile(
    r"""\s*(?:(?P<comment>\#.*)|(?P<arrow>->|→)|(?P<bar>\|)|\[(?P<weight>[^\]]*)\]"""
    r"""|(?P<word>'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”)|(?P<symbol>[\w/](?:(?!->)[\w/^<>-])*)|(?P<stray>\S))"""
)


@dataclass
class Production:
    line: int
    body: list[tuple[str, str]] = field(default_factory=list)  # ("word" or "symbol", its name)
    weight: float | None = None


def _fault(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}", line=line)


@lru_cache(8)
def parse_grammar(text: str) -> Grammar:
    rules, start = _read(tidy(text))
    for rule in (rule for alternatives in rules.values() for rule in alternatives):
        for kind, name in rule.body:
            if kind == "symbol" and name not in rules:
                raise _fault(rule.line, f"{name} has no rule. If it is a word, put it in quotes: '{name}'")
    weighted = {name: _normalised(name, alternatives) for name, alternatives in rules.items()}
    symbols, words = {start: 0}, set()
    for name in (reached := [start]):
        for kind, part in (item for rule, _ in weighted[name] for item in rule.body):
            if kind == "word":
                words.add(part)
            elif part not in symbols:
                symbols[part] = len(symbols)
                reached.append(part)
    units = {word: unit for unit, word in enumerate(sorted(words))}
    bodies = tuple(
        tuple(tuple(units[n] if kind == "word" else ~symbols[n] for kind, n in rule.body) for rule, _ in weighted[name])
        for name in symbols
    )
    weights = tuple(tuple(weight for _, weight in weighted[name]) for name in symbols)
    places = [(name, rules[name][0].line) for name in symbols]
    return Grammar(tuple(units), bodies, weights, _mean_length(bodies, weights, places))


def _read(text: str) -> tuple[dict[str, list[Production]], str]:
    rules: dict[str, list[Production]] = {}
    head, start, start_line, count, continued = "", "", 0, 0, False
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip().removesuffix("\\")
        if line.startswith("%start"):
            start, start_line = line.removeprefix("%start").strip(), number
            continue
        tokens = [(m.lastgroup or "", m[m.lastgroup or 0]) for m in TOKEN.finditer(line) if m.lastgroup != "comment"]
        kinds = [kind for kind, _ in tokens[:2]]
        if kinds == ["symbol", "arrow"]:
            head, tokens = tokens[0][1], [("bar", "|"), *tokens[2:]]
        elif tokens and not (head and (continued or kinds[0] == "bar")):
            raise _fault(number, "a rule starts with a symbol and an arrow, as in S -> NP VP")
        continued = raw.rstrip().endswith("\\")
        for kind, value in tokens:
            if kind == "bar":
                rules.setdefault(head, []).append(Production(number))
                count += 1
            else:
                _extend(rules[head][-1], kind, value, number)
        if len(rules) > MAX_SYMBOLS or count > MAX_RULES:
            raise _fault(number, f"the limit is {MAX_SYMBOLS:,} symbols and {MAX_RULES:,} alternatives")
    if not rules:
        raise InputError("the grammar has no rules; write one, such as S -> 'dogs' 'bark'")
    if start and start not in rules:
        raise _fault(start_line, f"the start symbol {start} has no rule")
    return rules, start or next(iter(rules))


def _extend(rule: Production, kind: str, value: str, line: int) -> None:
    if kind in ("stray", "arrow"):
        raise _fault(line, f"this {value} is never closed" if value in "'\"[" else f"unexpected {value}")
    if rule.weight is not None:
        raise _fault(line, "a weight ends its alternative; is a | missing?")
    if kind == "weight":
        if not re.fullmatch(r"\s*(\d+[.,]?\d*|[.,]\d+)(e-\d+|e\+?\d\d?)?\s*", value, re.IGNORECASE) or len(value) > 40:
            raise _fault(line, f"the weight [{value}] is not a number from 0 up")
        rule.weight = float(value.replace(",", "."))
    elif kind == "word":
        rule.body += [(kind, word) for word in value[1:-1].split()]
    else:
        rule.body.append((kind, value))


def _normalised(name: str, rules: list[Production]) -> list[tuple[Production, float]]:
    """Alternatives without a weight share what the others leave of 1; if they leave nothing, each weighs 1."""
    given = [rule.weight for rule in rules if rule.weight is not None]
    rest = (1 - sum(given)) / max(len(rules) - len(given), 1) if sum(given) < 1 - 1e-9 else 1.0
    weights = [rest if rule.weight is None else rule.weight for rule in rules]
    total = math.fsum(weights)
    if not total:
        raise _fault(rules[0].line, f"every alternative of {name} has weight 0")
    return [(rule, weight / total) for rule, weight in zip(rules, weights) if weight]


def _mean_length(bodies: tuple, weights: tuple, places: list[tuple[str, int]]) -> float:
    """The expected words in a sentence, which is finite only if a symbol on average begets less than itself."""
    begets, words = np.zeros((len(bodies), len(bodies))), np.zeros(len(bodies))
    for head, (alternatives, chances) in enumerate(zip(bodies, weights)):
        for body, chance in zip(alternatives, chances):
            for symbol in body:
                if symbol < 0:
                    begets[head, ~symbol] += chance
                else:
                    words[head] += chance
    # The slight damping keeps a grammar that is exactly on the edge solvable, with an enormous answer.
    system = np.eye(len(bodies)) * (1 + 1e-12) - begets
    expansions, lengths = np.linalg.solve(system, np.stack((np.ones(len(bodies)), words), axis=1)).T
    if expansions.min() <= 0 or expansions[0] > 100 * MAX_MEAN_LENGTH:
        values, vectors = np.linalg.eig(begets)
        right = np.abs(vectors[:, values.real.argmax()])
        values, vectors = np.linalg.eig(begets.T)
        name, line = places[int(np.argmax(right * np.abs(vectors[:, values.real.argmax()])))]
        raise _fault(line, f"{name} may never end: give its alternatives that do not lead back to {name} more weight")
    if not 0.01 <= lengths[0] <= MAX_MEAN_LENGTH:
        raise _fault(places[0][1], f"sentences average {lengths[0]:.0f} words; from 1 to {MAX_MEAN_LENGTH} are allowed")
    return float(lengths[0])
