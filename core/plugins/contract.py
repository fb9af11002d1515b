"""What a user writes: a subclass of `Model`, with settings made by `setting`."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin

from core.errors import InputError

OPTIONAL = ("memory", "explain", "segment")
LATEST: dict[str, Any] = {}  # by name: the class last defined, or the plug-in last loaded, in this process


@dataclass(frozen=True)
class Setting:
    """One setting of a user's model, as it was declared."""

    default: Any
    label: str
    help: str
    low: float | None
    high: float | None
    symbol: str
    slider: tuple[float, float] | None
    log: bool
    choices: tuple[str, ...]
    type: Any = None


def setting(
    default: Any,
    label: str = "",
    help: str = "",
    low: float | None = None,
    high: float | None = None,
    *,
    symbol: str = "",
    slider: tuple[float, float] | None = None,
    log: bool = False,
    choices: Sequence[str] = (),
) -> Any:
    """Declare a setting of a model, which becomes a field in the window and a key in a study.

    Parameters
    ----------
    default : float, int, bool or str
        The value that it has unless another is given.
    label : str, optional
        Its name in the window and in figures. By default, that of the attribute.
    help : str, optional
        Its tooltip.
    low, high : float
        The limits of a number, which must have both.
    symbol : str, optional
        The letter that a paper gives it.
    slider : (float, float), optional
        The useful part of the range, which the slider, fits and sweeps cover. By default, all of it.
    log : bool, default=False
        Whether that part is covered on a logarithmic scale.
    choices : sequence of str, optional
        The values that a text may have.

    Returns
    -------
    Any
        A declaration, to assign in the body of a `Model`. On an instance the attribute is the plain value.

    Examples
    --------
    >>> class Leaky(rrgui.Model):
    ...     decay: float = rrgui.setting(0.01, "Decay", "The share lost after each sentence.", 0, 1)
    """
    return Setting(default, label, help, low, high, symbol, slider, log, tuple(choices))


class Model:
    """The base of a model of your own. Write `start`, `hear` and `score`; each participant is one instance.

    A sentence, a test item and a segment are each a tuple of units, as text: ``("pa", "bi", "ku")``.

    Three more methods are used if the class has them. None may change what the participant knows.

    ``memory(self)``
        A dict from segments to their counts or weights, for the memory bars, tables and best-path segmentation.
    ``explain(self, sentence)``
        A text on what `hear` has just done, for stepping. Its first line is the headline.
    ``segment(self, sentence)``
        The sentence cut into a list of words, asked once the whole stream has been heard.

    Parameters
    ----------
    **settings
        Any of the class's own settings, and those of every model, such as `label`, `lapse` and `participants`.

    Attributes
    ----------
    name : str
        What study files and tables call it. By default, the class's name in lower case.
    title : str
        What figures and menus call it. By default, the class's name.
    citation : str
        Where it comes from.
    stochastic : bool, default=True
        Set it to False if it draws no random number; each stream is then heard only once.

    Examples
    --------
    >>> class Rote(rrgui.Model):
    ...     prior: float = rrgui.setting(1.0, "Prior", "Added to every count.", 0, 10)
    ...     def start(self, rng): self.counts = {}
    ...     def hear(self, sentence): self.counts[sentence] = self.counts.get(sentence, 0) + 1
    ...     def score(self, item): return self.prior + self.counts.get(item, 0)
    >>> study = rrgui.load("frank2010").replace(models=[Rote(prior=0.5)])
    """

    name: ClassVar[str]
    title: ClassVar[str]
    citation: ClassVar[str] = ""
    stochastic: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        cls.name, cls.title = vars(cls).get("name", cls.__name__.lower()), vars(cls).get("title", cls.__name__)
        LATEST[cls.name] = cls

    def __init__(self, **settings: Any) -> None:
        from core.plugins.loading import from_class

        entry = from_class(type(self)).parse(settings)
        vars(self).update({key: getattr(entry, key) for key in (*declared(type(self)), *settings)})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={getattr(self, key)!r}' for key in declared(type(self)))})"

    def replace(self, **settings: Any) -> Self:
        """Return a copy with these settings changed."""
        from core.plugins.loading import entry_of

        return type(self)(**entry_of(self).changed() | settings)

    def start(self, rng: Random) -> None:
        """Become a new participant, who has heard nothing.

        Parameters
        ----------
        rng : random.Random
            This participant's own random numbers. Keep it, and draw from it.
        """

    def hear(self, sentence: tuple[str, ...]) -> None:
        """Learn from the units between two pauses."""
        raise NotImplementedError

    def score(self, item: tuple[str, ...]) -> float:
        """Return how familiar a test item is, from 0 up. The response rule turns scores into choices."""
        raise NotImplementedError


class Declaration(NamedTuple):
    """All that is known of a user's class without running its methods."""

    name: str
    title: str
    summary: str
    citation: str
    stochastic: bool
    settings: dict[str, Setting]
    methods: tuple[str, ...]  # the optional ones that it has


def declaration(cls: type[Model]) -> Declaration:
    """Refuses a class that cannot be a model."""
    if lacking := [name for name in ("hear", "score") if getattr(cls, name) is getattr(Model, name)]:
        raise InputError(f"{cls.__name__} has no method {' or '.join(lacking)}")
    if cls.__init__ is not Model.__init__:
        raise InputError(f"{cls.__name__} has an __init__: declare settings with rrgui.setting, and set up in start")
    if not all(isinstance(text, str) for text in (cls.name, cls.title, cls.citation)) or not cls.name.strip():
        raise InputError(f"{cls.__name__}: name, title and citation must be text, and are not for settings")
    summary = " ".join((cls.__doc__ or "A model of your own.").split())
    methods = tuple(name for name in OPTIONAL if callable(getattr(cls, name, None)))
    return Declaration(cls.name, cls.title, summary, cls.citation, bool(cls.stochastic), declared(cls), methods)


def declared(cls: type[Model]) -> dict[str, Setting]:
    """A class's settings, each with its type. A subclass can give one a new default by assigning a plain value."""
    found: dict[str, Setting] = {}
    for base in reversed(cls.__mro__):
        for key, value in vars(base).items():
            if isinstance(value, Setting):
                found[key] = _typed(value, inspect.get_annotations(base).get(key))
            elif key in found:
                found[key] = replace(found[key], default=value)
    return found


def _typed(given: Setting, annotation: Any) -> Setting:
    if get_origin(annotation) is Literal:
        return replace(given, type=str, choices=get_args(annotation))
    named = (kind for kind in (float, int, bool, str) if annotation in (kind, kind.__name__))
    return replace(given, type=next(named, float if isinstance(given.default, float) else type(given.default)))
