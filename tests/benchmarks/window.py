"""The real window: how long each action takes, and the longest that the window does not answer meanwhile."""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import duration, process

STARTUP = """
import gc, os, pathlib, tempfile
gc.disable()  # as the command does
from rrgui import app
application = app.QApplication([])
app.prepare(application)
window = app.open_window(home=pathlib.Path(tempfile.gettempdir()) / "rrgui-benchmark")
window.repaint()
os._exit(0)
"""


def measure():
    from tests.benchmarks.inputs import SIZES

    def case(*arguments, **variables):
        _, megabytes, output = process("-m", __name__, *arguments, OPENBLAS_NUM_THREADS="1", **variables)
        return json.loads(output) | {"peak memory": f"{megabytes:.0f} MB"}

    def rows(name, columns):
        return [(f"{name}: {action}", *(one[action] for one in columns)) for action in columns[0]]

    def first_use(**variables):
        with tempfile.TemporaryDirectory() as empty:
            return case("first_use", NUMBA_CACHE_DIR=empty, **variables)

    ours, theirs = (min(process("-c", code)[0] for _ in range(5)) for code in (STARTUP, "import pyqtgraph"))
    scalings = {}, {"QT_SCALE_FACTOR": "2"}
    table = [("Bundled studies: time (longest stall)", "1280 × 720", "at 2× scaling")]
    table.append(("Until the window shows", f"{duration(ours)}, {ours / theirs:.1f}× `import pyqtgraph`", ""))
    table += rows("first use", [first_use(**scaling) for scaling in scalings])
    for name in ("everyday", "rivals", "comparing", "chunking", "shaken"):
        table += rows(name, [case(name, **scaling) for scaling in scalings])
    yield table
    table = [("By size: time (longest stall)", *SIZES)]
    for name in ("frank2010", "explore", "corpus", "design", "grammar"):
        table += rows(name, [case(name, size) for size in range(3)])
    yield table


if __name__ == "__main__":
    from tests.benchmarks import scenes
    from tests.driver import Driver

    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(scenes.play(Driver.alone(Path(folder)), *sys.argv[1:])))
