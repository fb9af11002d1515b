"""The names that columns usually have."""

import re
from collections.abc import Iterable

from core.inputs.rows import heading

# Patterns for a whole name, as `heading` writes it; the likeliest come first.
USUAL = {
    "score": "correct accuracy acc score mean (proportion|prop|percent|is|n|num)correct corr meanacc(uracy)? sc0",
    "participant": "participant subject subid subj id participant(private)?id subj(ect)?(id|nr|number) person "
    "participant(publicid|number|code) responseid prolific(p?id) workerid ppt? pid sub runid",
    "condition": "condition cond group",
    "experiment": "experiment",
    "item": "item word target correctword",
    "foil": "itemfoil foil foil(type|kind)",
    "length": "wordlength length",
    "trials": "n?trials",
    "n": "n",
    "sd": "sd",
    "response": "(participant|subject)?resp(onse)? chosen(word|item)? choice selected buttonpressed key(press(ed)?|s)?",
    "answer": "(correct|corr|right|expected)(ans(wer)?|resp(onse)?|key|position|button|choice) cresp expected answer",
    "trial": "trial(number|num|no|nr|n|index|id)?",
}
# Experiment builders put a part's name first, as in key_resp.corr and Test.ACC.
ENDINGS = {"score": "corr|acc", "response": "keys|resp|response", "answer": "cresp"}
PATTERNS = {key: list(map(re.compile, patterns.split())) for key, patterns in USUAL.items()}


def usual(key: str, names: Iterable[str]) -> list[str]:
    """Those of the names that suggest the role `key`, the likeliest first."""
    names = list(names)
    whole = [name for pattern in PATTERNS[key] for name in names if pattern.fullmatch(heading(name))]
    return list(dict.fromkeys(whole + by_ending(key, names)))


def by_ending(key: str, names: Iterable[str]) -> list[str]:
    """PsychoPy writes key_resp.corr again under its loop's name, as trials.key_resp.corr; that copy is left out."""
    found = [name for name in names if key in ENDINGS and re.search(rf".[._]({ENDINGS[key]})$", name, re.IGNORECASE)]
    known = set(found)
    return [name for name in found if name.partition(".")[2] not in known]


def response_beside(score: str, names: Iterable[str]) -> list[str]:
    """The columns that may hold the responses which the column `score` marks: key_resp.keys for key_resp.corr."""
    found = [name for name in usual("response", names) if name != score]
    return [name for name in found if "." in name and name.rpartition(".")[0] == score.rpartition(".")[0]] or found
