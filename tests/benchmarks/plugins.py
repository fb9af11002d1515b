"""What it costs to run a model as a plug-in, and to import rrgui: `python -m tests.benchmarks.plugins`."""

import random
import subprocess
import sys
import time
from statistics import median

import psutil

import rrgui
from core.running.run import run
from core.tasks import TASKS, tasks_for
from tests.helpers import do, sentences_of
from tests.plugins import RR, defined

PARTICIPANTS = 256


def cpu_seconds():
    """Of this process and its helpers."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def timed(job):
    before = cpu_seconds()
    job()
    return cpu_seconds() - before


def main():
    model = defined(RR)()
    study = rrgui.study(models=[model], participants=PARTICIPANTS)
    materials = [study.conditions[0].design.material(language) for language in range(16)]
    streams = [list(map(tuple, sentences_of(material.stream))) for material in materials]
    items = [[tuple(text.split()) for text in one.spell(one.items.tuples())] for one in materials]

    def plain():
        for who in range(PARTICIPANTS):
            model.start(random.Random(who))
            for sentence in streams[who % 16]:
                model.hear(sentence)
            list(map(model.score, items[who % 16]))

    for name, tasks in (("the test", tasks_for(["accuracy"])), ("every task", TASKS)):

        def wrapped(tasks=tasks):
            do(lambda work: run(study, work, tasks=tasks)).cells[0].mean()

        wrapped()
        pairs = [(timed(plain), timed(wrapped)) for _ in range(5)]
        each, more = median(alone for alone, _ in pairs) / PARTICIPANTS, median(b / a for a, b in pairs) - 1
        print(f"R&R in plain Python, {1000 * each:.2f} ms a participant; as a plug-in, with {name}: {more:+.0%}")
    code = "import time; began = time.process_time(); import rrgui; print(time.process_time() - began)"
    seconds = median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))
    print(f"import rrgui: {1000 * seconds:.1f} ms")


if __name__ == "__main__":
    main()
