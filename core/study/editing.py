"""What else has to change in a study when it gets another stream."""

from typing import Any

import numpy as np

from core.streams.corpus import Corpus
from core.streams.material import Source
from core.streams.testing import TestSettings
from core.study.experiment import FILE_KEYS, Condition
from core.study.study import Study


def with_stream(study: Study, source: Source, watched: Condition) -> tuple[Study, str]:
    """The study with this stream, and what to tell the user of the consequences.

    If each condition has its own file, a file takes the place of the watched one's. Otherwise the conditions that
    belong to the old stream go, and the people in them; and a file's own test replaces the listed pairs.
    """
    experiments = list(study.experiments)
    for at, experiment in enumerate(experiments):
        factors = list(experiment.factors if experiment.name == watched.experiment else ())
        own = next((k for k, factor in enumerate(factors) if factor.path == ("stream", "file")), None)
        if own is not None and isinstance(source, Corpus) and source.file:
            files = dict(zip(factors[own].names, factors[own].values)) | {watched.levels[own]: source.file}
            factors[own] = factors[own]._replace(values=tuple(files.values()))
            experiments[at] = experiment.with_factors(factors)
            remark = f"The condition “{watched.caption}” now hears {source.file.name}."
            return study.replace(experiments=experiments), remark
    changes, remarks = dict[str, Any](stream=source), []
    if experiments and (type(source) is not type(study.stream) or study.overridden("stream") & set(FILE_KEYS)):
        changes |= {"experiments": (), "people": None}
        remarks.append("The old conditions and their people were removed; Undo brings them back.")
    if isinstance(source, Corpus) and source.understood_as == "frank" and source.make(np.uint64(0)).test:
        changes["test"] = TestSettings()
    study = study.replace(**changes)
    if kept := [name for name, there in (("test pairs", study.test.typed), ("people", study.people)) if there]:
        remarks.append(f"The {' and '.join(kept)} were kept: remove them if they belong to the old stream.")
    return study, " ".join(remarks)
