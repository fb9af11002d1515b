"""The study's models, and the settings of the watched one."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtWidgets import QInputDialog, QMenu

from core.models import FAMILIES
from core.models.base import Model
from rrgui.panels.base import EditorPanel
from rrgui.panels.form import Forms
from rrgui.state.session import Session
from rrgui.widgets.controls import Dropdown, button, literal, tip
from rrgui.widgets.layout import box, holding, row


class ModelPanel(EditorPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.forms = Forms(self._edit)
        self.models = Dropdown("Model", lambda label: session.watch(model=label))
        menu = QMenu(self)
        self.change_menu, self.add_menu = menu.addMenu("Change to"), menu.addMenu("Add")
        for family in FAMILIES:
            for submenu, act in ((self.change_menu, self.change), (self.add_menu, self.add)):
                for label, settings in (family.variants or {"": {}}).items():
                    name = f"{family.title}: {label}" if label else family.title
                    entry = {"label": label} | settings
                    submenu.addAction(literal(name), partial(self._with_new, act, family, entry))
        menu.addAction("Duplicate", lambda: session.attempt(lambda: self.add(self.model)))
        menu.addAction("Rename…", self._ask_name)
        self.remove_action = menu.addAction("Remove", self.remove)
        manage = button("Change or add", "Change, add, duplicate, rename or remove a model.")
        manage.setMenu(menu)
        self.reset = button(
            "Reset to published", "Goes back to the published values.", lambda: self._put(self.model.published())
        )
        self.buttons = holding(row(manage, self.reset))
        self.hold(box(self.models, self.forms, None, spacing=4))

    @property
    def model(self) -> Model:
        return self.session.watched.model

    def _with_new(self, act: Callable[[Model], None], family: type[Model], entry: dict[str, Any]) -> None:
        self.session.attempt(lambda: act(family.parse(entry)))

    def _put(self, model: Model, gesture: object = None) -> None:
        self.session.document.edit(self.session.study.with_model(self.model.id, model), gesture)

    def _edit(self, key: str, value: Any) -> None:
        self._put(self.model.replace(**{key: value}), key)

    def _named_apart(self, model: Model, others: list[Model]) -> Model:
        taken = {other.id for other in others}
        if model.id not in taken:
            return model
        return model.replace(label=next(label for n in count(2) if (label := f"{model.caption} {n}") not in taken))

    def add(self, model: Model) -> None:
        models = list(self.session.study.models)
        model = self._named_apart(model, models)
        self.session.edit(models=[*models, model])
        self.session.watch(model=model.id)

    def change(self, model: Model) -> None:
        if type(model) is type(self.model):
            model = model.replace(**{key: getattr(self.model, key) for key in model.protocol})
        self._put(self._named_apart(model, [other for other in self.session.study.models if other is not self.model]))

    def remove(self) -> None:
        self.session.edit(models=[model for model in self.session.study.models if model is not self.model])

    def _ask_name(self) -> None:
        label, agreed = QInputDialog.getText(
            self, "Rename", "The model's name in tables and figures:", text=self.model.id
        )
        if agreed:
            self.session.attempt(lambda: self._edit("label", label.strip()))

    def catch_up(self) -> None:
        model, models, preview = self.model, self.session.study.models, self.session.preview
        self.models.offer({m.id: m.title if m.label in m.title else f"{m.label} – {m.title}" for m in models}, model.id)
        self.models.setToolTip(tip(f"{model.summary} {model.citation}"))
        self.remove_action.setEnabled(len(models) > 1)
        self.reset.setEnabled(model != model.published())
        self.forms.show_values(model, model.ineffective(preview.material) if preview else None)
