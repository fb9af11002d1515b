"""Export folders: results with the study that made them, or stimuli for a real experiment."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import InputError
from core.export.csvfile import write_csv
from core.export.drawing import FORMATS, rendered
from core.outputs.report import Report
from core.report.stimuli import stream_lines, stream_rows, trial_list
from core.running.participant import Participant
from core.saving import write_errors
from core.streams.audit import audit
from core.study.files import files_of, holds
from core.study.study import Study
from core.work import checkpoint

STUDY = "study.toml"


def _study_files(study: Study, folder: Path) -> dict[Path, bytes]:
    """Its inputs go in a folder of their own, where no result can take their name."""
    return files_of(study, folder / STUDY, inside="inputs")


def _taken(folder: Path, clash: Path) -> InputError:
    return InputError(f"{folder} already holds other results ({clash.name}); choose another folder")


def check_free(study: Study, folder: Path) -> None:
    """Refuses a folder that is read-only, or has results in it that are not this very study's."""
    with write_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: this is a file, not a folder")
        if not os.access(next(path for path in (folder, *folder.absolute().parents) if path.exists()), os.W_OK):
            raise PermissionError("the folder is read-only")
        files = _study_files(study, folder)
        if all(holds(path, data) for path, data in files.items()):
            return
        results = (path for format in ("csv", *FORMATS) for path in sorted(folder.glob(f"*.{format}")))
        if clash := next((path for path in (*files, *results) if path.exists()), None):
            raise _taken(folder, clash)


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """Files are written aside, and moved into `folder` only when all of them are complete."""
    with write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
        try:
            yield stage
            moves = {path: folder / path.relative_to(stage) for path in sorted(stage.rglob("*")) if path.is_file()}
            for path, target in moves.items():
                if target.exists() and not filecmp.cmp(path, target, shallow=False):
                    raise _taken(folder, target)
            for path, target in moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
        except InputError as error:
            raise InputError(str(error).replace(str(stage), str(folder))) from None
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            if not any(folder.iterdir()):
                folder.rmdir()


def export_all(
    study: Study, report: Report, folder: Path, figures: bool = True, steps: Iterable[Participant] = ()
) -> None:
    """Every table, every figure in three formats, the notes, the study; and the steps of these participants."""
    check_free(study, folder)
    drawn = report.figures if figures else {}
    effort = len(report.tables) + 3 * len(drawn)
    with _staged(folder) as stage:
        for path, data in _study_files(study, stage).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        if report.notes:
            (stage / "notes.txt").write_text("\n".join(map(str, report.notes)) + "\n", encoding="utf-8")
        for at, (name, sheet) in enumerate(report.tables.items()):
            checkpoint(at / effort)
            write_csv(stage / f"{name}.csv", sheet.make())
        for at, (name, sheet) in enumerate(drawn.items()):
            checkpoint((len(report.tables) + 3 * at) / effort)
            for format, data in zip(FORMATS, rendered(sheet.make(), *FORMATS)):
                (stage / f"{name}.{format}").write_bytes(data)
        for at, participant in enumerate(steps, 1):
            write_csv(stage / f"steps-{at}.csv", participant.trace().log())


def export_stimuli(participant: Participant, folder: Path) -> None:
    """What one participant hears and is asked."""
    material, key = participant.given()
    with write_errors(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; choose another folder")
    with _staged(folder) as stage:
        with (stage / "stream.txt").open("w", encoding="utf-8") as file:
            file.writelines(stream_lines(material.stream))
        write_csv(stage / "stream.csv", stream_rows(material.stream))
        if material.test:
            trials = trial_list(material, key)
            lines = (f"{word}\t{foil}\n" for word, foil in zip(trials["word"].tolist(), trials["foil"].tolist()))
            (stage / "test.txt").write_text("".join(lines), encoding="utf-8")
            write_csv(stage / "test.csv", trials)
            write_csv(stage / "audit.csv", audit(material)[0])
