"""What a table's columns are called on screen. Files keep the columns' own names, for scripts."""

from contextlib import suppress

from core.errors import InputError
from core.study.study import Study
from core.tasks import MEASURES

HEADINGS = {name: measure.headline or measure.label for name, measure in MEASURES.items()} | {
    "score": "Score",
    "guessed": "Guessed",
    "human": "People",
    "human_sem": "People's SEM",
    "published_r": "Published r",
    "people_for_80": "People for 80% power",
    "range_low": "Range from",
    "range_high": "Range to",
}
WORDS = {word: word.upper() for word in ("sem", "se", "sd", "rmse", "tp", "mi", "id", "mattr")} | {
    "fscore": "F",
    "f1": "F1",
    "human": "people",
    "noedge": "(no edges)",
}
SYMBOLS = ("r", "n", "d", "p", "t")  # which keep their case
BY_EXPERIMENT = {"r": "r", "published": "Published r", "rmse": "RMSE", "n": "n"}  # as in r_NAME


def heading(name: str) -> str:
    """For a column of any table."""
    words = name.split("_")
    text = " ".join(WORDS.get(word, word) for word in words).replace("log likelihood", "log-likelihood")
    text = text.replace("held out", "held-out").replace("second hand", "second-hand").replace("one word", "one-word")
    return HEADINGS.get(name) or (text if words[0] in SYMBOLS else text[:1].upper() + text[1:])


def headings_of(study: Study) -> dict[str, str]:
    """For the columns that are named after a study's experiments and the settings that its plans vary."""
    found: dict[str, str] = {}
    for plan in (plan for plan in (study.fit, study.sweep, study.search) if plan):
        with suppress(InputError):  # the plan names a model that has gone
            known = study.adjustable(getattr(plan, "model", ""))
            found |= {span.name: known[span.name].title for span in plan.ranges if span.name in known}
    for experiment in study.experiments:
        short = experiment.title.partition(":")[0] or experiment.name
        found |= {f"{prefix}_{experiment.name}": f"{text} ({short})" for prefix, text in BY_EXPERIMENT.items()}
    return found


def model_names(study: Study) -> dict[str, str]:
    """What figures call each model, by what tables call it. Models that would share a name keep their own."""
    captions = [model.caption for model in study.models]
    return {model.id: model.caption for model in study.models if captions.count(model.caption) == 1}
