"""Compiles the models before they are asked for, in a process of the lowest priority that fills numba's cache."""

import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import numba

from core.errors import InputError
from core.jit.compiling import CACHE
from core.models import FAMILIES
from core.report import report
from core.running.participant import Participant
from core.running.run import run
from core.study.files import bundled, load
from core.study.study import Study
from core.work import Threads, Work
from rrgui.installation import ROOT

# The priority is lowered before the imports, which take seconds.
CHILD = """
import os, sys
if hasattr(os, "nice"):
    os.nice(19)
if sys.argv[1] not in sys.path:
    sys.path.insert(0, sys.argv[1])
from rrgui.warming import main
main()
"""


def marker() -> Path:
    """A file that exists once the cache is full. Its name changes with whatever makes numba compile again."""
    sources = [(str(path), path.stat().st_mtime) for path in sorted((ROOT / "core").rglob("*.py"))]
    return Path(
        CACHE, f"warm-{hashlib.sha256(repr((sources, numba.__version__, sys.version)).encode()).hexdigest()[:12]}"
    )


def start() -> subprocess.Popen | None:
    """The process ends when this one does. There is none if the cache is full or cannot be written."""
    with suppress(OSError):
        os.makedirs(CACHE, exist_ok=True)
        if os.access(CACHE, os.W_OK) and not marker().exists():
            return subprocess.Popen(
                [sys.executable, "-P", "-c", CHILD, str(ROOT), str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0)
                | getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
    return None


def small_studies() -> Iterator[Study]:
    """Each bundled study's models in its first and last conditions; then every other model on the first study."""
    studies = [load(path) for path in bundled().values()]
    pairs = [(study, model) for study in studies for model in study.models]
    used = {type(model) for _, model in pairs}
    pairs += [(studies[0], family.parse({})) for family in FAMILIES if family not in used]
    seen = set()
    for (study, model), at in product(pairs, (0, -1)):
        design = study.conditions[at].design
        if (key := (model.learning_key, type(design.source), *design.source.changed())) not in seen:
            seen.add(key)
            with suppress(InputError):
                yield Study(stream=design.source, test=study.test, models=(model.replace(participants=2),))


def exercise(study: Study, work: Work) -> None:
    """Does what the window does on opening a study."""
    watched = Participant(study.models[0], study.conditions[0], 1)
    trace = watched.trace()
    for step in (0, trace.steps // 2, trace.steps):
        trace.frame(step)
    report(run(study, work), watched)


def _end_with_parent() -> None:
    """Notices however the parent ends: its end of standard input then closes."""
    if sys.platform == "win32":  # where a read that waits on a pipe would hold up the loading of libraries
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(sys.argv[2])), _winapi.INFINITE)
    else:
        os.read(0, 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    done = marker()
    with Threads(1) as threads:
        for study in small_studies():
            with suppress(InputError):  # a model that has no use for this stream
                exercise(study, Work(threads, 1))
    done.touch()
