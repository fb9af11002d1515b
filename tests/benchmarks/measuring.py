"""Each case runs in a process of its own, so that its peak memory is its own."""

import os
import subprocess
import sys
import time


def process(*arguments, **variables):
    """The seconds, the peak megabytes and the output of a Python process."""
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], text=True, env=os.environ | variables, **pipes
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
        seconds, output = time.perf_counter() - start, child.stdout.read()
    if status:
        raise RuntimeError(f"{arguments} failed")
    return seconds, usage.ru_maxrss / 1024, output


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
