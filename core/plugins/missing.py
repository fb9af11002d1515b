"""What stands in a study for a model whose plug-in has not been loaded."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from core.errors import InputError
from core.models.base import Model
from core.models.learner import Learner
from core.models.trace import Probe, Trace
from core.streams.material import Material


class MissingModel(Model):
    """It keeps every key of the entry, so that saving loses none, and does no task."""

    model_config = ConfigDict(extra="allow")

    title: ClassVar[str] = "Plug-in not loaded"
    summary: ClassVar[str] = "Its code has not been loaded, so it cannot run."
    citation: ClassVar[str] = ""
    offers: ClassVar[frozenset[str]] = frozenset()
    stochastic: ClassVar[bool] = False

    plugin: str = ""
    fingerprint: str = ""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Only the plug-in can say which keys it has."""
        return given

    def entries(self) -> dict[str, Any]:
        return super().entries() | (self.model_extra or {})

    @property
    def caption(self) -> str:
        return self.id

    @property
    def unavailable(self) -> str:
        which = " ".join(
            filter(None, [self.plugin or self.name, self.fingerprint and f"(fingerprint {self.fingerprint})"])
        )
        return f"The model '{self.id}' needs the plug-in {which}, which is not loaded."

    def unused(self) -> dict[str, str]:
        """Every plug-in scores test items."""
        return {}

    def published(self) -> Self:
        return self

    def cost(self, material: Material) -> float:
        return 1e-6

    def learn(self, material: Material, key: np.uint64) -> Learner:
        raise InputError(self.unavailable, "models")

    def trace(self, material: Material, key: np.uint64, probe: Probe | None = None) -> Trace:
        raise InputError(self.unavailable, "models")
