"""The `[compare]` of a study."""

from typing import ClassVar, Self

from pydantic import Field

from core.settings import Settings, setting
from core.study.plans import Range


class Freed(Settings):
    """The learning settings of one model that a comparison fits. A bare key stands for its slider's whole range."""

    model: str  # its label
    ranges: tuple[Range | str, ...] = Field(min_length=1, max_length=12)


class Compare(Settings):
    """Fits every model of the study to its people, and ranks them."""

    key: ClassVar[str] = "compare"

    free: tuple[Freed, ...] = ()  # lapse and sharpness are always fitted
    folds: int = setting(5, "Folds", "Each fold of the people is held out of the fit in turn.", 2, 20, slider=(2, 10))
    evaluations: int = setting(
        100,
        "Evaluations",
        "How many learning settings each search tries. There is a search for each fold, and one for everybody.",
        20,
        100_000,
        slider=(20, 2000),
        log=True,
    )

    def unused(self) -> dict[str, str]:
        return {} if self.free else {"evaluations": "no learning setting is freed"}

    def freed(self, model: str) -> tuple[Range | str, ...]:
        return next((entry.ranges for entry in self.free if entry.model == model), ())

    def with_freed(self, model: str, ranges: list[Range]) -> Self:
        others = [entry for entry in self.free if entry.model != model]
        return self.replace(free=others + [{"model": model, "ranges": ranges}] * bool(ranges))

    def renamed(self, old: str, new: str) -> Self:
        return self.replace(free=[entry.replace(model=new) if entry.model == old else entry for entry in self.free])
