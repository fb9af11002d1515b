"""`python -m tests.benchmarks [kernels] [commands] [window]` prints Markdown tables."""

import importlib
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

for group in sys.argv[1:] or ("window", "commands", "kernels"):
    for number, cells in enumerate(importlib.import_module(f"tests.benchmarks.{group}").measure()):
        print("|", " | ".join(cells), "|", flush=True)
        if number == 0:
            print("|---" * len(cells) + "|")
    print()
