"""Tries a user's model against the contract, on a few small streams."""

from core.errors import InputError, error_context
from core.jit import derive_seed
from core.plugins import participants
from core.plugins.entry import PluginModel
from core.plugins.processes import call
from core.settings import specs
from core.streams.corpus import Corpus
from core.streams.design import Design
from core.streams.language import Language
from core.streams.testing import TestSettings

SEEDS = [int(derive_seed("check", number)) for number in range(3)]


def _designs() -> dict[str, Design]:
    sources = {
        "a stream with pauses": (Language(tokens=240, sentence_length=2), TestSettings()),
        "a stream without pauses": (Language(tokens=48, sentence_length=48), TestSettings()),
        "one-unit sentences and unheard units": (Corpus(text="a\nb\na", format="spaced"), TestSettings(pairs="a, x y")),
    }
    return {name: Design(source, testing, 1, "check") for name, (source, testing) in sources.items()}


def check(model: PluginModel) -> list[str]:
    """What was found to hold. The first thing that does not is an InputError."""
    designs = _designs()
    lessons = {name: model.lesson(design.material(0)) for name, design in designs.items()}
    for name, lesson in lessons.items():
        with error_context(f"With {name}"):
            _check_lesson(model, lesson)
    usual = next(iter(designs.values())).material(0)
    for key in model.declaration.settings:
        spec = specs(type(model))[key]
        ends = (spec.scale.low, spec.scale.high) if spec.scale else (False, True) if spec.type is bool else ()
        for value in spec.choices or ends:
            with error_context(f"With {key} = {value!r}"):
                call(model.source_code, participants.learn, [(model.replace(**{key: value}).lesson(usual), SEEDS[:1])])
    return [
        f"It gives valid answers on {', on '.join(designs)}.",
        "A participant depends on its own random numbers alone.",
        "Asking changes neither its learning nor its other answers.",
        "It runs with each setting at both ends of its slider.",
    ]


def _check_lesson(model: PluginModel, lesson: participants.Lesson) -> None:
    code = model.source_code
    (forwards,) = call(code, participants.learn, [(lesson, SEEDS)], fresh=True)
    (backwards,) = call(code, participants.learn, [(lesson, SEEDS[::-1])], fresh=True)
    if forwards != backwards[::-1]:
        raise InputError(
            "the same participant answered differently the second time. Set up all that changes in start, on self, "
            "and draw every random number from its rng"
        )
    if not model.stochastic and any(other != forwards[0] for other in forwards):
        raise InputError("it says stochastic = False, but participants who hear the same stream differ")
    if call(code, participants.survey, lesson, SEEDS[0], range(1, len(lesson.heard.sentences()) + 1))[1]:
        raise InputError(
            "asking it for scores or its memory changed what it went on to learn. Only hear may change the "
            "participant or draw a random number; looking a key up in a defaultdict adds that key"
        )
    ((turned,),) = call(code, participants.learn, [(lesson._replace(items=lesson.items[::-1]), SEEDS[:1])])
    if turned.scores[::-1] != forwards[0].scores:
        raise InputError("an item's score depends on which items were scored before it")
