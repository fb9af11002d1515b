"""The code of a plug-in, as it was at one moment, in a form that can be sent to another process or computer."""

import ast
import hashlib
import importlib
import importlib.util
import linecache
import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from core.errors import InputError
from core.plugins.contract import Model

MAIN = "rrgui_plugin"  # the name of a plug-in's own module, whatever its file is called
OURS = ("core", "resources", "rrgui")
MAX_BYTES, MAX_FILES = 10_000_000, 1000


class EndOfDefinitions(BaseException):
    """Stops a script that is being loaded as a plug-in, at the line where it would start to run studies."""

    armed = False

    @classmethod
    def if_loading(cls) -> None:
        if cls.armed:
            raise cls


def digest(parts: Iterable[bytes]) -> str:
    """A short hash of some sources, the same whichever line ends they were saved with."""
    return hashlib.sha256(b"\0".join(part.replace(b"\r\n", b"\n") for part in parts)).hexdigest()[:16]


@dataclass(frozen=True)
class Code(ABC):
    """Making one runs nothing; only `load` does."""

    origin: str  # the name of its file or package, which a study records
    fingerprint: str  # of its source, likewise
    key: str  # of all that its results depend on

    @abstractmethod
    def load(self) -> list[type[Model]]:
        """Runs the code, and returns its models."""

    @abstractmethod
    def owns(self, filename: str) -> bool:
        """Whether this file, in a traceback, is the user's."""

    def line(self, filename: str, number: int) -> str:
        return linecache.getline(filename, number)


@dataclass(frozen=True)
class FileCode(Code):
    """A Python file, and the modules beside it that it imports."""

    path: Path
    modules: dict[str, tuple[str, bytes]] = field(compare=False, repr=False)  # the path and the source of each

    @classmethod
    def read(cls, path: Path) -> "FileCode":
        path = path.absolute()
        modules, waiting = dict[str, tuple[str, bytes]](), [(MAIN, path)]
        while waiting:
            name, file = waiting.pop()
            if name not in modules:
                modules[name] = (str(file), source := _read(file))
                waiting += [found for top in _imported(source) for found in _beside(path.parent, top)]
            if len(modules) > MAX_FILES:
                raise InputError(f"{path.name}: it imports more than the limit of {MAX_FILES:,} files beside it")
        fingerprint = digest(part for name in sorted(modules) for part in (name.encode(), modules[name][1]))
        return cls(path.name, fingerprint, fingerprint, path, modules)

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path, _ in self.modules.values()]

    def load(self) -> list[type[Model]]:
        sys.meta_path.insert(0, self)
        module = sys.modules[MAIN] = importlib.util.module_from_spec(ModuleSpec(MAIN, None))
        EndOfDefinitions.armed = True
        with suppress(EndOfDefinitions):
            self.exec_module(module)
        EndOfDefinitions.armed = False
        classes = [one for one in vars(module).values() if isinstance(one, type) and issubclass(one, Model)]
        own = [one for one in classes if one.__module__ == MAIN] or [one for one in classes if one is not Model]
        unfinished = [one for one in own if one.hear is Model.hear or one.score is Model.score]
        return [one for one in dict.fromkeys(own) if not (one in unfinished and one.__subclasses__())]

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """With the next two methods, it lets `import` find the modules here instead of on disk."""
        loader: Any = self
        found = self.modules.get(name)
        return ModuleSpec(name, loader, is_package=found[0].endswith("__init__.py")) if found else None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__, source = self.modules[module.__name__]
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))

    def owns(self, filename: str) -> bool:
        return filename in dict(self.modules.values())

    def line(self, filename: str, number: int) -> str:
        lines = dict(self.modules.values())[filename].splitlines()
        return b"".join(lines[number - 1 : number]).decode(errors="replace")


@dataclass(frozen=True)
class InstalledCode(Code):
    """A class that an installed package offers through an entry point."""

    module: str
    attribute: str

    def load(self) -> list[type[Model]]:
        found = getattr(importlib.import_module(self.module), self.attribute)
        if not (isinstance(found, type) and issubclass(found, Model)):
            raise InputError(f"{self.module}:{self.attribute} is not a subclass of rrgui.Model")
        return [found]

    def owns(self, filename: str) -> bool:
        top = self.module.partition(".")[0]
        return top in Path(filename).with_suffix("").parts


@dataclass(frozen=True)
class ClassCode(Code):
    """A class that was defined in a notebook or a script, pickled with whatever it refers to."""

    pickled: bytes = field(compare=False, repr=False)
    files: frozenset[str] = field(repr=False)  # that its functions come from

    def load(self) -> list[type[Model]]:
        return [pickle.loads(self.pickled)]

    def owns(self, filename: str) -> bool:
        return filename in self.files


def with_cache(function: Any, parameters: dict[str, Any]) -> Any:
    """Unpickles a function that was decorated with `functools.lru_cache`."""
    return lru_cache(**parameters)(function)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name}: a plug-in may have at most {MAX_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror})") from None


def _imported(source: bytes) -> Iterator[str]:
    """The top-level names that a source imports. Running it will report any mistake in it."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _beside(folder: Path, top: str) -> Iterator[tuple[str, Path]]:
    """The module of this name in a folder, or all those of the package."""
    if top in sys.stdlib_module_names or top in OURS:
        return
    if (folder / top / "__init__.py").is_file():
        for file in (folder / top).rglob("*.py"):
            yield ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"), file
    elif (folder / f"{top}.py").is_file():
        yield top, folder / f"{top}.py"
