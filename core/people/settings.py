"""The `[people]` of a study: a table, and which of its columns hold what."""

from collections import Counter
from threading import Condition

from cachetools import LRUCache, cached

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment
from core.inputs.rows import Row, file_rows, heading
from core.settings import Settings, setting

COLUMNS = ("score", "participant", "condition", "experiment", "item", "foil", "length", "trials", "n", "sd")
USUAL = {
    "score": ("correct", "accuracy", "acc", "score", "mean", "proportioncorrect", "percentcorrect"),
    "participant": ("participant", "subject", "subid", "subj", "id", "participantid", "subjectid", "person"),
    "condition": ("condition", "cond", "group"),
    "experiment": ("experiment",),
    "item": ("item", "word", "target", "correctword"),
    "foil": ("foil",),
    "length": ("length",),
    "trials": ("trials", "ntrials"),
    "n": ("n",),
    "sd": ("sd",),
}


class PeopleSettings(Settings):
    """The `[people]` of a study."""

    file: Attachment
    score: str = setting("", "Score", "The column that holds 0 or 1 for a trial, or an accuracy.")
    participant: str = setting("", "Participant", "The column that tells people apart.")
    condition: str = setting("", "Condition", "The column with the value of the varied setting.")
    experiment: str = setting("", "Experiment", "The column with the experiment's name, if there are several.")
    item: str = setting("", "Item", "The column with the word that a trial tested.")
    foil: str = setting("", "Foil", "The column with a trial's foil, or with the foil's kind.")
    length: str = setting("", "Word length", "The column with the tested word's length in units.")
    trials: str = setting("", "Trials", "The column with the number of trials that the score is out of.")
    n: str = setting("", "Group size", "For a table of means, the column with the number of people.")
    sd: str = setting("", "SD", "For a table of means, the column with the standard deviation.")
    out_of: float = setting(1.0, "Out of", "A perfect score: 1, 100, or the number of trials.", 1, 1e6, slider=(1, 100))
    only: str = setting("", "Only rows with", "Keeps some rows, as in: sample = all")
    of_experiment: str = setting("", "All in experiment", "The experiment that the whole table belongs to.")
    sheet: str = setting("", "Sheet", "The workbook's sheet, if not the first.")
    encoding: str = setting("", "Encoding", "The text's encoding, such as mac-roman, if it is not UTF-8.")
    caption: str = setting("People", "Caption", "What figures call these people.")

    @classmethod
    def guessed(cls, file: Attachment, earlier: "PeopleSettings | None" = None) -> "PeopleSettings":
        """With the choices made for an `earlier` version of the file, or else the columns that have a usual name."""
        if earlier and earlier.file.name == file.name:
            return earlier.replace(file=file)
        names = {heading(name): name for name in cls(file=file).table()[0].cells}
        usual = {key: next((names[name] for name in USUAL[key] if name in names), "") for key in COLUMNS}
        return cls.parse({"file": file} | usual)

    def table(self) -> list[Row]:
        """The header and the rows under it. Anything above the header is a title."""
        rows = _rows(self.file, self.sheet, self.encoding)
        if len(rows) < 2:
            raise InputError(f"{self.file.name}: it needs a header and at least one row", "people")
        usual = Counter(row.filled for row in rows[:200]).most_common(1)[0][0]
        wide = [at for at, row in enumerate(rows[:200]) if row.filled >= usual]
        named = [at for at in wide if self.score and heading(self.score) in map(heading, rows[at].cells)]
        return rows[(named or wide)[0] :]


@cached(LRUCache(1), condition=Condition())
def _rows(file: Attachment, sheet: str, encoding: str) -> list[Row]:
    with error_context(section="people"):
        return file_rows(file, sheet, encoding)
