"""A study's streams, tests and experiments, as sentences of its methods."""

from collections.abc import Sequence

from core.export.prose import bracketed, joined, name_of, phrases, spread, written
from core.settings import specs
from core.streams.design import Design
from core.streams.language import Language
from core.streams.material import Generated, Source
from core.streams.testing import TestSettings
from core.streams.versions import phase_names
from core.study.experiment import Experiment
from core.study.study import Study
from core.wording import counted

UNSAID = ("encoding", "languages")  # the first changes no stream, and the second is said with the sample
Pair = tuple[Source, TestSettings]


def design_sentences(study: Study, tested: bool) -> list[str]:
    """What all conditions share, and then what each experiment adds. `tested` says whether there was a test."""
    designs = [condition.design for condition in study.conditions]
    pairs = [pair for design in designs for pair in _pairs(design)]
    stream = _shared([_of_stream(source) for source, _ in pairs])
    test = _shared([_of_test(source, testing, tested) for source, testing in pairs])
    source, found = pairs[0][0], []
    ignored = [s for key, s in specs(type(source)).items() if all(key in model.ignores for model in study.models)]
    said = stream + test + _listed(designs)
    stream = [phrase for phrase in stream if not any(phrase.startswith(f"{name_of(spec)} =") for spec in ignored)]
    if isinstance(source, Generated):
        kind = "a designed language" if isinstance(source, Language) else "a grammar"
        found.append(f"Streams were generated from {kind}{bracketed(stream)}")
    elif len({source for source, _ in pairs}) == 1 and not designs[0].phases:
        units = len(designs[0].material(0).stream)
        found.append(f"The stream, of {counted(units, 'unit')}, was read from a file{bracketed(stream)}")
    else:
        found.append(f"The streams were read from files{bracketed(stream)}")
    if tested:
        found.append(f"Learning was assessed with a forced-choice test{bracketed(_listed(designs) + test)}")
    elif test:
        found.append(f"Part of the stream was held out for scoring{bracketed(test)}")
    return found + [_experiment(study, one, tested, said) for one in study.experiments]


def _pairs(design: Design) -> list[Pair]:
    return [pair for version in range(len(design.versions) or 1) for pair in design.settings(version)]


def _of_stream(source: Source) -> list[str]:
    if isinstance(source, Generated):
        return phrases(source, UNSAID, zeros=False)
    return phrases(source, {*UNSAID, *source.entries().keys() - source.changed().keys()})  # how its file is read


def _of_test(source: Source, testing: TestSettings, tested: bool) -> list[str]:
    made = tested and not testing.typed and isinstance(source, Language)
    return phrases(testing, UNSAID if made else set(specs(TestSettings)) - {"held_out"}, zeros=False)


def _listed(designs: Sequence[Design]) -> list[str]:
    """The size of their tests, if all are the user's own lists."""
    if not all(testing.typed for design in designs for _, testing in _pairs(design)):
        return []
    tests = [test for design in designs for at in range(design.n_versions) if (test := design.material(at).test)]
    if not tests:
        return []
    alternatives = spread(size for test in tests for size in set((test.pairs >= 0).sum(axis=1).tolist()))
    return [f"listed trials = {spread(len(test.pairs) for test in tests)}", f"alternatives = {alternatives}"]


def _shared(lists: Sequence[list[str]]) -> list[str]:
    return [phrase for phrase in lists[0] if all(phrase in other for other in lists)]


def _own(pairs: Sequence[Pair], tested: bool, said: list[str]) -> list[str]:
    """What holds for all of these, and has not been said."""
    shared = _shared([_of_stream(source) + _of_test(source, testing, tested) for source, testing in pairs])
    return [phrase for phrase in shared if phrase not in said]


def _experiment(study: Study, experiment: Experiment, tested: bool, said: list[str]) -> str:
    designs = [condition.design for condition in study.conditions if condition.experiment == experiment.name]
    first, own = designs[0], _own([pair for design in designs for pair in _pairs(design)], tested, said)
    own += [phrase for phrase in _listed(designs) if phrase not in said]
    said, versions, clauses, factors = said + own, range(len(first.versions) or 1), [], []
    for factor in experiment.factors:
        section, key = factor.path
        spec = specs(type(first.testing if section == "test" else first.source)).get(key)
        levels = [
            f"{name}: {written(value)}" if factor.labels and isinstance(value, int | float) else name
            for name, value in zip(factor.names, factor.values)
        ]
        factors.append(f"{name_of(spec) if spec else f'the {section} {key}'} ({', '.join(levels)})")
    if factors:
        clauses.append(f"{'crossed' if len(factors) > 1 else 'varied'} {joined(factors)}")
    if experiment.phases:
        clauses.append(f"presented the phases {joined(_phases(experiment, designs, tested, said))} in turn")
    if first.versions:
        kinds = [_own([pair for design in designs for pair in design.settings(v)], tested, said) for v in versions]
        details = [f"{at}: {', '.join(kind)}" for at, kind in enumerate(kinds, 1) if kind]
        clauses.append(f"rotated participants through {counted(len(kinds), 'version')}{bracketed(details)}")
    if not clauses:
        return f"One condition was “{experiment.title or experiment.name}”{bracketed(own)}"
    name = "The experiment" if len(study.experiments) == 1 else f"Experiment {_quoted(experiment.name)}"
    return f"{name}{bracketed(own)} {', and '.join(clauses)}"


def _phases(experiment: Experiment, designs: Sequence[Design], tested: bool, said: list[str]) -> list[str]:
    found, several = [], len({phase.language for phase in experiment.phases}) > 1
    for at, (name, phase) in enumerate(zip(phase_names(experiment.phases), experiment.phases)):
        heard = [design for design in designs if at < len(design.phases)]
        pairs = [design.settings(version)[at] for design in heard for version in range(len(design.versions) or 1)]
        own = [f"language {phase.language}"] * several + (_own(pairs, tested, said) if pairs else [])
        own += ["no pause before it"] * (at > 0 and not phase.pause)
        if tested and phase.tested:
            own.append("then its test" if phase.tested is True else f"then the test of {joined(phase.tested)}")
        found.append(name + bracketed(own))
    return found


def _quoted(name: str) -> str:
    return name if name.isdigit() else f"“{name}”"
