"""The study as a whole: its participants, its seed, and the conditions that it varies."""

from functools import partial
from itertools import count

from core.study.experiment import Experiment
from core.study.study import Study
from rrgui.panels.base import EditorPanel
from rrgui.panels.experiment import ExperimentEditor, first_values, variables
from rrgui.panels.form import Form
from rrgui.state.session import Session
from rrgui.widgets.controls import Message, button
from rrgui.widgets.layout import box, row


class StudyPanel(EditorPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = Form(
            Study, lambda key, value: session.edit(key, **{key: value}), ["participants", "seed", "title", "about"]
        )
        self.editors: list[ExperimentEditor] = []
        self.stack, self.citation = box(), Message()
        self.adding = button(
            "Add conditions",
            "Adds an experiment, which varies settings of the design, or has several phases.",
            partial(session.attempt, self.add),
        )
        self.hold(box(self.form, self.stack, row(self.adding, None), self.citation, None))

    def add(self) -> None:
        study = self.session.study
        name = next(str(n) for n in count(1) if str(n) not in {experiment.name for experiment in study.experiments})
        vary = next((key for key in ("sentence_length", "nouns") if key in variables(study)), "")
        added = Experiment.parse({"name": name, "vary": vary, "values": first_values(study, vary)})
        self.session.edit(experiments=[*study.experiments, added])

    def catch_up(self) -> None:
        study = self.session.study
        self.form.show_values(
            study,
            {"participants": "No effect: every model has its own number."}
            if all(m.participants for m in study.models)
            else None,
        )
        self.citation.say(study.citation)
        while len(self.editors) < len(study.experiments):
            self.editors.append(ExperimentEditor(self.session, len(self.editors)))
            self.stack.addWidget(self.editors[-1])
        for editor in self.editors:
            editor.setVisible(editor.at < len(study.experiments))
            if editor.at < len(study.experiments):
                editor.show_experiment()
