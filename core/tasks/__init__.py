"""The tasks and their measures. To add a task, write its file and list it here."""

from collections.abc import Iterable

from core.tasks.base import Task
from core.tasks.categories import Categorising
from core.tasks.forced_choice import ForcedChoice
from core.tasks.generalisation import Generalisation
from core.tasks.memory import MemoryContents, MemorySize
from core.tasks.parsing import Parsing
from core.tasks.production import Production
from core.tasks.segmentation import Segmentation
from core.tasks.sentence_finding import SentenceFinding
from core.tasks.shallow_parsing import ShallowParsing

# Where two tasks of a model give the same measure, the earlier one's counts.
TASKS: tuple[Task, ...] = (ForcedChoice(), MemorySize(), MemoryContents(), SentenceFinding(), Segmentation())
TASKS += (Categorising(), Generalisation(), Parsing(), ShallowParsing(), Production())
MEASURES = {measure.name: measure for task in TASKS for measure in task.measures}


def tasks_for(measures: Iterable[str]) -> tuple[Task, ...]:
    """The tasks that give any of these measures, so that a fit or a sweep runs no others."""
    wanted = set(measures)
    return tuple(task for task in TASKS if any(measure.name in wanted for measure in task.measures))
