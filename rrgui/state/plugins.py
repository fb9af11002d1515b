"""The plug-ins of a window: it loads them in the background, and again whenever their files are saved."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from core.errors import InputError
from core.models.base import Model
from core.plugins.code import Code, FileCode
from core.plugins.entry import PluginModel
from core.plugins.loading import Family, carried_over, installed, installed_code, load_code
from core.plugins.missing import MissingModel
from core.wording import listing
from core.work import Work
from rrgui.state.session import Session

Use = Callable[[Family], object]


class Plugins(QObject):
    changed = Signal()  # `loaded` or `problems`

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.loader = session, session.workers.new("Loading the plug-in")
        self.loaded: dict[str, Family] = {}  # the newest of each name
        self.problems: dict[Path, str] = {}  # of the files whose last load failed
        self._files: dict[Path, dict[Path, object]] = {}  # how each was on disk, with those that it imports
        self._unused: dict[Path, Use] = {}  # for the files that were asked for, but have yet to load
        self._poll = QTimer(self, interval=400)  # editors save by renaming, which a file watcher loses track of
        self._poll.timeout.connect(self.follow_disk)
        self._poll.start()
        session.document.opened.connect(self._forget)

    @property
    def missing(self) -> list[MissingModel]:
        return [model for model in self.session.study.models if isinstance(model, MissingModel)]

    def _forget(self) -> None:
        self.loader.abandon()
        self.problems, self._files, self._unused = {}, {}, {}
        self.changed.emit()

    def load(self, path: Path, use: Use | None = None) -> None:
        """Runs a file's code. The study's entries take it up, or if it has none, `use` gets each model."""
        path = path.absolute()
        self._unused[path] = use or self._unused.get(path) or (lambda _: None)
        self._files.setdefault(path, _stamps([path]))
        self.loader.when_free(partial(self._start, path))

    def _start(self, path: Path) -> None:
        files = self._files
        files[path] = before = _stamps(files.get(path, [path]))

        def job(_: Work) -> list[Family]:
            code = FileCode.read(path)
            files[path] = {one: before.get(one, stamp) for one, stamp in _stamps(code.paths).items()}
            return load_code(code)

        self.problems[path] = f"{path.name} has not been loaded as it is now. Save it to try again."
        self.loader.submit(job, partial(self._file_loaded, path), partial(self._failed, path))

    def load_installed(self, name: str, use: Use | None = None) -> None:
        """Likewise for a model of an installed package."""
        self.loader.when_free(
            lambda: self.loader.submit(lambda _: load_code(installed_code(installed()[name])), partial(self._got, use))
        )

    def follow_disk(self) -> None:
        """Loads again any file that is in use and has been saved since."""
        in_use = [path for model in self.session.study.models if (path := file_of(model))]
        for path in dict.fromkeys([*in_use, *self._unused]):
            stamps = self._files.get(path, {path: None})
            if (now := _stamps(stamps)) != stamps and now[path]:
                self.loader.abandon()  # it may be stuck in a loop that this save mends
                self._start(path)
                return

    def _failed(self, path: Path, error: InputError) -> None:
        in_use = any(file_of(model) == path for model in self.session.study.models)
        self.problems[path] = f"{error}\n" + "The results are still those of the version before. " * in_use
        self.problems[path] += "Mend the file and save it."
        self.session.workers.failed.emit(error)
        self.changed.emit()

    def _file_loaded(self, path: Path, families: list[Family]) -> None:
        self.problems.pop(path, None)
        names = [family.declaration.name for family in families]
        if gone := [m.name for m in self.session.study.models if file_of(m) == path and m.name not in names]:
            if len(set(gone)) == len(families) == 1:  # it has been renamed
                self._take_up(gone[0], families[0])
            else:
                self._failed(path, InputError(f"{path.name} no longer has the model {listing(gone)}."))
        self._got(self._unused.pop(path, None), families)

    def _got(self, use: Use | None, families: list[Family]) -> None:
        wanted = {model.name for model in self.session.study.models}
        for family in families:
            self.loaded[name := family.declaration.name] = family
            self.session.attempt(partial(self._take_up, name, family))
        if use and not wanted & {family.declaration.name for family in families}:
            for family in families:
                self.session.attempt(partial(use, family))
        self.changed.emit()

    def _take_up(self, name: str, family: Family) -> None:
        """Puts this code under the entries that have this name. Undo brings back the code that they had."""
        document, code = self.session.document, family.source_code
        study, dropped, same = document.study, list[str](), not document.modified
        for old in study.models:
            if isinstance(old, MissingModel | PluginModel) and old.name == name and type(old) is not family:
                new, refused = carried_over(old, family)
                study, dropped = study.with_model(old.id, new), dropped + refused
                same = same and old.fingerprint == new.fingerprint and not refused
        if study is not document.study:
            document.saved = study if same else document.saved
            document.edit(study)
            remark = f" It does not take the values that {listing(dropped)} had; Undo brings them back." * bool(dropped)
            self.session.said.emit(f"Loaded {code.origin}.{remark}")


def file_of(model: Model) -> Path | None:
    """The file of a model's plug-in, if it is loaded and has one."""
    code: Code | None = model.source_code if isinstance(model, PluginModel) else None
    return code.path if isinstance(code, FileCode) else None


def _stamps(paths: Iterable[Path]) -> dict[Path, object]:
    """They change when a file is saved. One that is not there has None."""

    def stamp(path: Path) -> object:
        try:
            return (status := path.stat()).st_mtime_ns, status.st_size
        except OSError:
            return None

    return {path: stamp(path) for path in paths}
