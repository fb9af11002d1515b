"""The lapse rate that planning assumes. A model that never lapses would need almost nobody."""

from typing import NamedTuple

import numpy as np

from core.models.base import Model
from core.outputs.notes import Note
from core.running.results import Results
from core.study.planning import Power
from core.tasks.forced_choice import ACCURACY, ForcedChoice, Sitting
from core.wording import number

LOW_LAPSE = 0.05
LEVELS = 256  # of the lapse rate, where people differ in it
SET, OWN, FITTED, ASSUMED = "set for planning", "the model's own", "fitted to people", "assumed"


class Lapse(NamedTuple):
    """The mean and the SD of people's lapse rates, which have a beta distribution, and where the mean came from."""

    rate: float
    sd: float
    source: str

    def __str__(self) -> str:
        spread = f", SD {number(self.sd)}" if self.sd else " for everyone"
        return f"{number(self.rate)}{spread} ({self.source})"

    def levels(self) -> np.ndarray:
        """Equally likely lapse rates."""
        from scipy.special import betaincinv

        if not self.sd:
            return np.full(LEVELS, float(self.rate))
        weight = self.rate * (1 - self.rate) / self.sd**2 - 1
        return betaincinv(self.rate * weight, (1 - self.rate) * weight, (np.arange(LEVELS) + 0.5) / LEVELS)


# With it a perfect learner scores .75 on 30 pairs, SD .14: about what the people of Frank et al. (2010) did.
USUAL = Lapse(0.5, 0.24, ASSUMED)


def lapse_of(model: Model, plan: Power | None, results: Results | None) -> Lapse:
    """The plan's; or the model's own; or the one that fits the people in `results`; or the usual one."""
    if plan and plan.lapse is not None:
        found = Lapse(plan.lapse, 0.0, SET)
    else:
        found = Lapse(model.lapse, 0.0, OWN) if model.lapse else _fitted(model, results) if results else USUAL
    sd = plan.lapse_sd if plan and plan.lapse_sd is not None else found.sd
    return found._replace(sd=round(min(sd, 0.95 * (found.rate * (1 - found.rate)) ** 0.5), 3))  # a rate has bounds


def _fitted(model: Model, results: Results) -> Lapse:
    """Accuracy is linear in the lapse rate, so least squares on the means, and then on the variances, is direct."""
    rows = []
    for cell in results.of(model):
        if cell.did(ForcedChoice) and (group := results.group(cell.condition)):
            chance, trials = cell.chance[ACCURACY.name], Sitting(cell.observed).trials.shape[1]
            above = cell.measures[ACCURACY.name] - chance
            rows.append((np.nanmean(above), np.nanvar(above), chance, trials, group.mean, group.sd))
    above, variance, chance, trials, people, sd = np.reshape(rows, (-1, 6)).T
    if not above @ above > 1e-9:
        return USUAL
    kept = float(np.clip((people - chance) @ above / (above @ above), 0, 1))
    mean, there = chance + kept * above, ~np.isnan(sd)
    unexplained = (sd**2 - mean * (1 - mean) / trials - kept**2 * variance * (1 - 1 / trials))[there].sum()
    scale = ((above**2 + variance) * (1 - 1 / trials))[there].sum()
    return Lapse(round(1 - kept, 3), float(max(unexplained / scale, 0) ** 0.5) if scale else USUAL.sd, FITTED)


def assumption(models: list[Model], lapses: dict[str, Lapse]) -> str:
    if len(set(lapses.values())) == 1:
        return f"Lapse rate {lapses[models[0].id]}."
    return f"Lapse rates: {'; '.join(f'{model.caption} {lapses[model.id]}' for model in models)}."


def lapse_notes(lapses: dict[str, Lapse]) -> list[Note]:
    notes = []
    if any(lapse.source == ASSUMED for lapse in lapses.values()):
        text = (
            "The assumed lapse rate has a perfect learner get 75% of pairs right, about as people often do. "
            "Set your own, or open a pilot's results to have one fitted."
        )
        notes.append(Note(text, "info"))
    if any(lapse.rate < LOW_LAPSE and lapse.source != FITTED for lapse in lapses.values()):
        notes.append(Note("With hardly any lapses these are ideal learners: a real experiment will need more people."))
    elif any(not lapse.sd and lapse.source != FITTED for lapse in lapses.values()):
        notes.append(Note("Everyone is given the same lapse rate. Real people differ, so expect to need more.", "info"))
    return notes
