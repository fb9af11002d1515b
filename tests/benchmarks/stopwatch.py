"""Times an action in the window, and the longest that the window does not answer meanwhile."""

import random
import time
from functools import partial
from statistics import median

from PySide6.QtCore import Qt, QTimer

from tests.benchmarks.measuring import duration


class Stopwatch:
    def __init__(self, driver):
        self.driver, self.window, self.found, self.beats = driver, driver.window, {}, []
        self.heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.heart.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self.heart.start()

    def _record(self, name, result):
        self.driver.wait(0.03)
        self.found[name] = f"{result} ({1000 * max(b - a for a, b in zip(self.beats, self.beats[1:])):.0f})"

    def _first_pass(self):
        """Until the results are drawn, but for tasks that wait for the user to stop."""
        session = self.driver.session
        others = [worker for worker in session.workers.all if worker is not session.runner]
        self.driver.until(lambda: session.current and session.results.finished and not any(w.busy for w in others))

    def drag(self, name, slider, values):
        self.time(name, *(partial(slider.setValue, value) for value in values), wait=self._first_pass)

    def time(self, name, *actions, wait=None):
        """The median, from each action until all is done and drawn."""
        self.driver.settle()
        self.beats, seconds = [time.perf_counter()], []
        for action in actions:
            start = time.perf_counter()
            action()
            (wait or self.driver.settle)()
            self.driver.wait(0)
            seconds.append(time.perf_counter() - start)
            self.driver.wait(0.03)  # or two actions would count as one stall
        self._record(name, duration(median(seconds)))

    def start_up(self, name):
        """From the window's first picture. It must be the first thing timed."""
        self.driver.until(self.window.windowHandle().isExposed)
        self.beats = [start := time.perf_counter()]
        self.driver.settle()
        self._record(name, duration(time.perf_counter() - start))

    def scrub(self, name):
        scrubber = self.window.step.transport.scrubber
        notches = random.Random(1).sample(range(scrubber.maximum()), 15)
        self.time(name, *(lambda notch=notch: scrubber.setValue(notch) for notch in notches))

    def play(self, name):
        step, frames = self.window.step, []
        self.driver.settle()
        step.transport.go(0)
        step.transport.skip.setChecked(False)
        step.transport.faster(120)
        draw = step.strip.draw
        step.strip.draw = lambda *arguments: (frames.append(step.shown_step), draw(*arguments))
        self.beats = [time.perf_counter()]
        step.transport.toggle()
        self.driver.wait(2)
        step.transport.pause()
        del step.strip.draw
        self._record(name, f"{len(set(frames)) / 2:.0f} frames/s")
