"""Reading, building, saving and showing a study."""

import os
import pickle
import subprocess
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

from core.plugins.code import EndOfDefinitions
from core.plugins.processes import python
from core.study import files
from core.study.study import Study
from resources import FIRST
from rrgui import system

StudyLike = Study | str | PathLike[str]


def load(name: str | PathLike[str]) -> Study:
    """Read a study. This never runs a plug-in's code.

    Parameters
    ----------
    name : str or path
        A study's file, or one of `rrgui.studies()`.

    Returns
    -------
    Study
        Frozen settings, named as in the file. ``replace(**keys)`` gives a changed copy, of a study or of any part.

    Examples
    --------
    >>> study = rrgui.load("frank2010")
    >>> study = study.replace(seed=2, stream=study.stream.replace(languages=20))
    """
    return files.load(files.locate(os.path.expanduser(name)))


def as_study(given: StudyLike) -> Study:
    return given if isinstance(given, Study) else load(given)


def study(**keys: Any) -> Study:
    """Build a study.

    Parameters
    ----------
    **keys
        Those of a study file, with a dict for each table. Files are found from the working directory. The model is
        R&R unless `models` is given.

    Returns
    -------
    Study

    Examples
    --------
    >>> rrgui.study(stream={"tokens": 300}, experiments=[{"name": "1", "vary": "sentence_length", "values": [2, 8]}])
    """
    return Study.parse({"models": [{"name": "rr"}]} | keys)


def studies() -> dict[str, str]:
    """List the bundled studies.

    Returns
    -------
    dict of str to str
        The title of each, by the name that `rrgui.load` takes.
    """
    return {name: files.title_of(path) for name, path in files.bundled().items()}


def save(study: Study, path: str | PathLike[str]) -> None:
    """Write a study as a TOML file, with copies of its data beside it.

    Parameters
    ----------
    study : Study
        Of a plug-in, it records the name and the fingerprint, never the code.
    path : str or path
        A file that is there is replaced, and its comments are kept.
    """
    EndOfDefinitions.if_loading()
    files.save(study, Path(path).expanduser())


def show(study: StudyLike = FIRST[0]) -> "subprocess.Popen[bytes]":
    """Open the window on a study, in a process of its own, so that a notebook stays free.

    Parameters
    ----------
    study : Study, str or path
        Its models may be classes of this notebook or script. To bring edits back, save in the window and load.

    Returns
    -------
    subprocess.Popen
        The window's process. Its ``wait()`` returns when the window closes.

    Examples
    --------
    >>> rrgui.show(rrgui.load("frank2010").replace(models=[Rote()]))
    """
    EndOfDefinitions.if_loading()
    system.check()
    given = study if isinstance(study, Study) else str(files.locate(os.path.expanduser(study)))
    with tempfile.TemporaryFile() as file:
        pickle.dump(given, file)
        file.seek(0)
        return subprocess.Popen(python("rrgui.app", "launch_given"), stdin=file)
