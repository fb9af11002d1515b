"""Each case runs in a process of its own, so that its peak memory is its own."""

import json
import os
import subprocess
import sys

# A child inherits its parent's peak memory, so a small process stands between.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, text=True, check=True).stdout
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, output]))
"""


def process(*arguments, **variables):
    """The seconds, the peak megabytes (on Linux) and the output of a Python process."""
    command = [sys.executable, "-c", LAUNCHER, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=os.environ | variables))


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
