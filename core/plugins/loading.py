"""Where plug-ins come from, and how the entries of a study find theirs. Only the `load_` functions run code."""

import importlib.util
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, TypeGuard

from core.errors import InputError, error_context
from core.models.base import Model
from core.plugins import contract
from core.plugins.code import Code, FileCode, InstalledCode, digest
from core.plugins.contract import LATEST, declaration, declared
from core.plugins.entry import FAMILIES, PluginModel, family
from core.plugins.missing import MissingModel
from core.plugins.participants import describe
from core.plugins.processes import call

ENTRY_POINTS = "rrgui.models"
RECORDED = ("plugin", "fingerprint")  # the keys by which a study names the code of a model
Family = type[PluginModel]


def load_code(code: Code) -> list[Family]:
    """Runs a plug-in's code in a helper process. From then on, its models can be named."""
    found = [family(code, one) for one in call(code, describe)]
    LATEST.update({one.declaration.name: one for one in found})
    return found


def load_file(path: Path) -> list[Family]:
    """The models of a Python file."""
    return load_code(FileCode.read(path))


def installed() -> dict[str, EntryPoint]:
    """The models that installed packages offer, by name."""
    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def installed_code(point: EntryPoint) -> InstalledCode:
    """Its fingerprint covers every Python file of the package."""
    package = point.dist.name if point.dist else point.module
    if not (spec := importlib.util.find_spec(point.module.partition(".")[0])):
        raise InputError(f"{package}: its entry point names {point.module}, which is not installed")
    folders = spec.submodule_search_locations
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))] if folders else [spec.origin]
    fingerprint = digest(Path(file).read_bytes() for file in files if file)
    return InstalledCode(package, fingerprint, fingerprint, point.module, point.attr or "")


def load_named(name: str) -> Family | None:
    """The plug-in last defined or loaded under this name, or else the installed one."""
    if found := _latest(name):
        return found
    if not (point := installed().get(name)):
        return None
    (found,) = load_code(installed_code(point))
    if found.declaration.name != name:
        raise InputError(f"{found.source_code.origin}: its entry point '{name}' must have the name of its model")
    return found


def from_class(cls: type[contract.Model]) -> Family:
    """A class of this process, as it is now."""
    from core.plugins.snapshot import snapshot

    described = declaration(cls)
    return family(snapshot(cls), described)


def is_users(given: Any) -> TypeGuard[contract.Model | type[contract.Model]]:
    """Whether it is a user's class, or an instance of one."""
    return issubclass(given if isinstance(given, type) else type(given), contract.Model)


def entry_of(model: contract.Model | type[contract.Model]) -> PluginModel:
    """The entry of a study for an instance of a user's class, or for the class with its defaults."""
    if isinstance(model, type):
        return from_class(model).parse({})
    keys = {*declared(type(model)), *PluginModel.model_fields} - {"name", *RECORDED}
    return from_class(type(model)).parse({key: value for key, value in vars(model).items() if key in keys})


def _latest(name: str) -> Family | None:
    found = LATEST.get(name)
    return from_class(found) if found and issubclass(found, contract.Model) else found


def parse_entry(entry: Mapping[str, Any]) -> Model | None:
    """A study's entry with the very code that it names, if this process has it; or else a stand-in.

    None if nothing says that it is a plug-in's.
    """
    name, origin, fingerprint = (str(entry.get(key, "")) for key in ("name", *RECORDED))
    known = [one for (_, its_name), one in list(FAMILIES.items()) if its_name == name and fingerprint]
    with suppress(InputError):  # a class that is still unfinished
        known += filter(None, [_latest(name)])
    for one in reversed(known):
        code = one.source_code
        if fingerprint == code.fingerprint or (not fingerprint and Path(origin).name in ("", code.origin)):
            return one.parse({key: value for key, value in entry.items() if key not in RECORDED})
    return MissingModel.parse(entry) if origin or fingerprint or name in LATEST or name in installed() else None


def carried_over(old: Model, new: Family) -> tuple[PluginModel, list[str]]:
    """An entry under other code; and those of its keys that this code has no place for.

    A setting that was at its default takes the new default.
    """
    found, refused = new.parse({}), []
    for key, value in old.changed().items():
        try:
            found = found if key in ("name", *RECORDED) else found.replace(**{key: value})
        except InputError:
            refused.append(key)
    return found, refused


def completed(missing: MissingModel) -> PluginModel:
    """A stand-in's entry under the plug-in that now has its name, whichever version that is."""
    if not (found := load_named(missing.name)):
        file = Path(missing.plugin).name if missing.plugin.endswith(".py") else "FILE.py"
        remedy = f"If you trust its code, run with --plugin {file}, or call rrgui.load_plugin({file!r}) first."
        raise InputError(f"{missing.unavailable} {remedy}", "models")
    with error_context(missing.id):
        return found.parse({key: value for key, value in missing.entries().items() if key not in RECORDED})
