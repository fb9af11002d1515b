"""Looking into memory, which only a simulated participant allows."""

from core.models.cohort import Cohort
from core.tasks.base import Measure, Record, Task

MEMORY_SIZE = Measure("memory_size", "Memory size", headline="Memory size", over_time="Memory size")


class MemorySize(Task):
    name = needs = "memory_size"
    measures = (MEMORY_SIZE,)

    def record(self, cohort: Cohort) -> Record:
        return Record({MEMORY_SIZE.name: cohort.memory_sizes()})


class MemoryContents(Task):
    """Keeps, as ("memory", language), the sum of the memories of those who heard each language."""

    name = needs = "memory"

    def record(self, cohort: Cohort) -> Record:
        memories = zip(cohort.audiences, cohort.memories())
        return Record(totals={("memory", audience.language): memory.detached() for audience, memory in memories})
