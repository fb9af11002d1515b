"""Records the README's animation and screenshot from the real window: `make animation`."""

import tempfile
from pathlib import Path

from PIL import Image

from core.export.clip import write_clip
from tests.driver import Driver

DOCS = Path(__file__).parents[1] / "docs"


def record(ui):
    frames, transport = [], ui.window.step.transport

    def picture(path=ui.folder / "frame.png"):
        ui.window.grab().save(str(path))
        return Image.open(path).convert("RGB")

    def shoot(pause, milliseconds):
        ui.wait(pause)
        frames.append((picture(), milliseconds))

    ui.settle()
    for changes in [1] * 6 + [4] * 26:
        transport.jump(changes)
        shoot(0.4, 500 if changes == 1 else 150)
    ui.open("chunking-recursive")
    ui.settle()
    ends = ui.window.step.trace.landmarks["trial"]
    trial = next(
        t
        for t in range(5000, len(ends))
        if ends[t] - ends[t - 1] == 7 and ends[t] in ui.window.step.trace.landmarks["success"]
    )
    transport.go(ends[trial - 1] + 1)
    shoot(0.6, 600)
    for left in reversed(range(6)):
        transport.move_by(1)
        shoot(0.04, 90)
        shoot(0.03, 90)
        shoot(0.8, 650 if left else 2200)
    ui.open("frank2010", "results")
    ui.settle()
    ui.wait(0.3)
    picture(DOCS / "results.png")
    return frames


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        driver = Driver.alone(Path(folder))
        write_clip(DOCS / "animation.gif", record(driver))
        driver.close()
