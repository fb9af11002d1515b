"""Short ways to write a table of people's results, and to ask what was read."""

from core.inputs.attachment import Attachment
from core.people.reading import read_people
from core.people.settings import PeopleSettings


def _file(folder, text):
    (folder / "p.csv").write_text(text, encoding="utf-8", newline="")
    return Attachment.read(folder / "p.csv")


def people(folder, text, **settings):
    """As the window opens it, with its columns guessed."""
    return PeopleSettings.guessed(_file(folder, text)).replace(**settings)


def written(folder, text, **settings):
    """As a study gives it, with nothing guessed."""
    return PeopleSettings.parse({"file": _file(folder, text)} | settings)


def folder_of(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return PeopleSettings.guessed(Attachment.read(folder))


def scores(data):
    return {condition: list(group.scores.values()) for (_, condition), group in data.groups.items()}


def by_person(settings):
    return {who: score for group in read_people(settings).groups.values() for who, score in group.scores.items()}


def said(settings):
    return "\n".join(note.text for note in read_people(settings).notes)
