"""The real window: how long each action takes, and the longest that the window does not answer meanwhile."""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import duration, process

STARTUP = """
import os, pathlib, tempfile
from rrgui import app
application = app.QApplication([])
app.prepare(application)
window = app.open_window(home=pathlib.Path(tempfile.gettempdir()) / "rrgui-benchmark")
window.repaint()
os._exit(0)
"""


def measure():
    from tests.benchmarks.inputs import SIZES

    def case(*arguments):
        _, megabytes, output = process("-m", __name__, *arguments, OPENBLAS_NUM_THREADS="1")
        return json.loads(output) | {"Peak memory": f"{megabytes:.0f} MB"}

    yield "In the window: time (longest stall)", *SIZES
    ours, theirs = (min(process("-c", code)[0] for _ in range(5)) for code in (STARTUP, "import pyqtgraph"))
    yield "Start-up", "", f"{duration(ours)}, {ours / theirs:.1f}× `import pyqtgraph`", ""
    for name in ("frank2010", "explore", "rivals", "chunking"):
        yield from ((f"{name}: {action}", "", result, "") for action, result in case(name).items())
    for name in ("corpus", "design", "grammar"):
        found = [case(name, size) for size in range(3)]
        yield from ((f"{name}: {action}", *(one[action] for one in found)) for action in found[0])


if __name__ == "__main__":
    from tests.benchmarks import scenes
    from tests.driver import Driver

    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(scenes.play(Driver.alone(Path(folder)), *sys.argv[1:])))
