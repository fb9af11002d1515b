"""Built-in models and plug-ins, by name or from a file."""

from os import PathLike
from pathlib import Path
from typing import Any

from core.errors import InputError, error_context
from core.models import MODELS
from core.models.base import Model as Entry
from core.plugins import loading
from core.plugins.check import check
from core.plugins.code import EndOfDefinitions
from core.plugins.contract import LATEST, Model
from core.plugins.entry import PluginModel
from core.wording import suggestion


def model(name: str, /, **settings: Any) -> Entry:
    """Make a model, for a study's `models`.

    Parameters
    ----------
    name : str
        One of `rrgui.models()`.
    **settings
        Its keys, as in a study file.

    Returns
    -------
    model
        Frozen settings. Each is an attribute, and ``replace(**settings)`` gives a changed copy.

    Examples
    --------
    >>> rrgui.model("rr", A=0.02, label="Retentive").A
    0.02
    """
    if not (family := MODELS.get(name) or loading.load_named(name)):
        raise InputError(f"there is no model '{name}'. {suggestion(name, models())}")
    with error_context(name):
        return family.parse(settings)


def models() -> list[str]:
    """List the names that `rrgui.model` takes.

    Returns
    -------
    list of str
        The built-in models, then those defined or loaded in this process, then those of installed packages.
    """
    return list(dict.fromkeys([*MODELS, *LATEST, *loading.installed()]))


def load_plugin(path: str | PathLike[str]) -> list[str]:
    """Run a Python file in a helper process, so that its models can be named.

    Parameters
    ----------
    path : str or path
        A file with one or more subclasses of `rrgui.Model`. Load only code that you trust.

    Returns
    -------
    list of str
        The names of its models, for `rrgui.model` and for studies.

    Examples
    --------
    >>> rrgui.load_plugin("rote.py")
    ['rote']
    >>> rrgui.model("rote", prior=2)
    """
    return [family.declaration.name for family in loading.load_file(Path(path).expanduser())]


def check_model(candidate: Model | type[Model] | Entry | str) -> list[str]:
    """Check a model of your own against the contract, on a few small streams.

    Parameters
    ----------
    candidate : subclass or instance of Model, or str
        The model, or its name.

    Returns
    -------
    list of str
        What was found to hold.

    Raises
    ------
    InputError
        At the first thing that does not, with the file and line if an error has one.

    Examples
    --------
    >>> rrgui.check_model(Rote)[1]
    'A participant depends on its own random numbers alone.'
    """
    EndOfDefinitions.if_loading()
    entry = model(candidate) if isinstance(candidate, str) else candidate
    entry = loading.entry_of(entry) if loading.is_users(entry) else entry
    if not isinstance(entry, PluginModel):
        raise InputError("only a subclass of rrgui.Model can be checked")
    return check(entry)
