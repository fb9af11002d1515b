"""The phases of one experiment: what is heard in each, and which tests follow it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from core.streams.corpus import Corpus
from core.streams.language import Language
from core.streams.material import Source
from core.streams.versions import Phase, phase_names
from core.study.experiment import Experiment, written
from rrgui.panels.fields import Line
from rrgui.panels.form import rows
from rrgui.panels.numbers import typed_number
from rrgui.widgets.controls import Dropdown, Tick, button, tip
from rrgui.widgets.dialogs import ask_files
from rrgui.widgets.layout import configured, row

Edit = Callable[[Callable[[Experiment], Experiment]], None]  # applies a change, or says why it cannot


def with_phase_added(experiment: Experiment) -> Experiment:
    """One phase alone would be no change, so the first press makes two."""
    phases = experiment.phases or (Phase(),)
    return experiment.replace(phases=[*phases, phases[-1].replace(name="", tested=True)])


def _languages_so_far(experiment: Experiment, at: int) -> tuple[str, ...]:
    """The name of the first phase with each language or file, up to this one."""
    names: dict[str, str] = {}
    for name, phase in zip(experiment.phase_names, experiment.phases[: at + 1]):
        names.setdefault(repr([phase.language, phase.stream.get("words"), phase.stream.get("file")]), name)
    return tuple(names.values())


def _with_phases(experiment: Experiment, phases: dict[int, Phase]) -> Experiment:
    """From the phases that stay, by their old places. Lists of tests follow a renaming or a removal."""
    names = {experiment.phase_names[at]: name for at, name in zip(phases, phase_names(phases.values()))}
    kept = [
        p if isinstance(p.tested, bool) else p.replace(tested=[names[n] for n in p.tested if n in names] or True)
        for p in phases.values()
    ]
    return experiment.replace(phases=kept)


class PhaseEditor(QWidget):
    def __init__(self, edit: Edit, at: int) -> None:
        super().__init__()
        self.edit, self.at = edit, at
        self.name = Line("Phase's name", lambda name: self._set(name=name))
        self.tokens = Line("Phase's word tokens", lambda text: self._own("tokens", text and typed_number(text, True)))
        self.words = Line(
            "Phase's words", lambda text: self._own("words", text and list(map(str.strip, text.split(","))))
        )
        configured(
            self.words, placeholderText="As under Stream", toolTip=tip("With commas between: pa bi ku, ti bu do")
        )
        self.language = Dropdown("Phase's language", lambda number: self._set(language=number))
        self.file = button("", "Chooses the stream that is heard in this phase.", self._ask)
        self.pause = Tick("Pause before this phase", lambda pause: self._set(pause=pause))
        self.tested = Dropdown("Test after this phase", lambda tested: self._set(tested=tested))
        self.rows, self.remove = rows(), button("Remove", "Removes this phase.", self._remove)
        self.rows.addRow("Phase", row((self.name, 1), self.remove))
        fields = self.tokens, self.words, self.language, self.file, self.pause, self.tested
        for label, field in zip(("Word tokens", "Words", "Words", "Stream", "Pause before", "Then"), fields):
            self.rows.addRow(label, field)
        self.rows.setContentsMargins(0, 8, 0, 0)
        self.setLayout(self.rows)

    def _change(self, change: Callable[[Phase], Phase], experiment: Experiment) -> Experiment:
        phases = {at: change(phase) if at == self.at else phase for at, phase in enumerate(experiment.phases)}
        return _with_phases(experiment, phases)

    def _set(self, **changes: Any) -> None:
        self.edit(partial(self._change, lambda phase: phase.replace(**changes)))

    def _own(self, key: str, value: Any) -> None:
        """An empty value gives the key back to the study's stream."""

        def change(phase: Phase) -> Phase:
            return phase.replace(stream={k: v for k, v in (phase.stream | {key: value}).items() if v != ""})

        self.edit(partial(self._change, change))

    def _ask(self) -> None:
        if paths := ask_files(self, "The stream of this phase"):
            self._own("file", str(paths[0]) if len(paths) == 1 else list(map(str, paths)))

    def _remove(self) -> None:
        def change(experiment: Experiment) -> Experiment:
            phases = {at: phase for at, phase in enumerate(experiment.phases) if at != self.at}
            if phases:
                phases[max(phases)] = (last := phases[max(phases)]).replace(tested=last.tested or True)
            return _with_phases(experiment, {} if list(phases.values()) == [Phase()] else phases)

        self.edit(change)

    def show_phase(self, experiment: Experiment, source: Source) -> None:
        phase, designed = experiment.phases[self.at], source if isinstance(source, Language) else None
        typed = bool(designed and (designed.words or "words" in phase.stream))
        self.name.setPlaceholderText(experiment.phase_names[self.at])
        self.name.show_value(phase.name)
        self.tokens.setPlaceholderText("As under Stream")
        self.tokens.show_value(phase.stream.get("tokens", ""))
        self.words.show_value(", ".join(phase.stream.get("words", ())))
        numbers = range(1, max(self.at + 1, phase.language) + 1)
        self.language.offer({number: f"Generated language {number}" for number in numbers}, phase.language)
        self.file.setText(written(phase.stream.get("file", "As under Stream…")).replace("&", "&&"))
        self.pause.show_value(phase.pause)
        tests: dict[Any, str] = {False: "No test", True: "Test its words"}
        if len(everything := _languages_so_far(experiment, self.at)) > 1:
            tests[everything] = "Test each language so far"
        if not isinstance(phase.tested, bool):
            tests.setdefault(phase.tested, f"Test {', '.join(phase.tested)}")
        self.tested.offer(tests, phase.tested)
        shown = {
            self.tokens: bool(designed and not designed.counts),
            self.words: typed,
            self.language: bool(designed and not typed and self.at),
            self.file: isinstance(source, Corpus) and bool(source.file),
            self.pause: self.at > 0,
        }
        for field, visible in shown.items():
            self.rows.setRowVisible(field, visible)
