"""Does long work for a script or a terminal."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from core.analyses import Analysis
from core.errors import InputError
from core.study.study import Study
from core.work import CORES, Work, executor

T = TypeVar("T")


class Runner(ExitStack):
    """An executor, with a progress bar for each job, and a folder for journals."""

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, progress: bool = True, journals: Any = None
    ) -> None:
        super().__init__()
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs: must be from 1 up, not {jobs}; leave it out to use every core")
        self._pool, self._slots = self.enter_context(executor(min(jobs or CORES, 256), scheduler))
        self._progress, self._keeps, self.journals = progress, bool(journals), list[Path]()
        self._folder = Path(journals or self.enter_context(tempfile.TemporaryDirectory())).expanduser()

    def do(self, name: str, job: Callable[[Work], T]) -> T:
        shape = "{l_bar}{bar}| {elapsed}<{remaining}"
        with tqdm(desc=name, total=1.0, delay=0.2, bar_format=shape, disable=not self._progress) as bar:
            done = Work(self._pool, self._slots, lambda share, _: bar.update(share - bar.n)).do(job)
            bar.update(1 - bar.n)
        return done

    def analyse(self, analysis: Analysis, study: Study, results: Any = None) -> Any:
        job = partial(analysis.run, study, journals=self._folder, recall=False, latest=lambda: results)
        found = self.do(analysis.doing, job)
        self.journals += found.journals if self._keeps else []
        return found
