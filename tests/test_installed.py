"""The manual's page on Python runs from top to bottom, against a wheel that is installed outside the checkout."""

import os
import shutil
import subprocess
import sys

from tests.test_docs import PAGES, ROOT, examples

AFTERWARDS = """
import core, resources
assert all(module.__file__.startswith(SITE) for module in (rrgui, core, resources))
assert 0.001 <= found.best["A"] <= 0.5 and found.fitted.models[0].decay == found.best["decay"]
assert {"forgetful_rr", "rr"} <= set(table["model"])
from rrgui.panels.plugins import TEMPLATE
assert TEMPLATE.is_file()
"""


def test_the_page_on_python(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    for folder in ("core", "docs", "resources", "rrgui"):  # building leaves files behind
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / name, source)
    pip, offline = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"], ["--no-deps", "--no-index"]
    subprocess.run([*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, source], check=True)
    subprocess.run([*pip, "install", *offline, "--no-compile", "--target", site, *tmp_path.glob("*.whl")], check=True)
    work.mkdir()
    page = "".join(examples("python", PAGES[ROOT / "docs" / "python.md"]))
    (work / "page.py").write_text(f"{page}\nSITE = {str(site)!r}{AFTERWARDS}", encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    subprocess.run([sys.executable, "page.py"], cwd=work, env=environment, check=True)
    assert (work / "short-results" / "conditions.csv").is_file()
