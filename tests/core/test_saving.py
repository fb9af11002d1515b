"""Saving keeps what the user's file had: its comments, its permissions, its link and its unused keys."""

import os
import stat
import sys
import tomllib
from pathlib import Path

import pytest

from core.errors import InputError
from core.study.files import bundled, load, save, with_needed_files

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither modes nor, for most users, links")
COMMENTED = """# Ann's pilot
title = "No # comment"
seed = 3  # her lucky number

# as in the paper
[stream]
types = 4  # four words

# the favourite
[[models]]
name = "rr"
A = 0.02  # fitted in May

[[models]]
name = "parser"  # the rival
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "s.toml").write_text(COMMENTED)
    return tmp_path / "s.toml"


def test_comments_stay_beside_their_keys(path):
    study = load(path)
    study = study.replace(seed=4, models=[study.models[0].replace(A=0.5), study.models[1]])
    save(study, path)
    text = path.read_text()
    assert load(path) == study and text.startswith("# Ann's pilot\n")
    for kept in ("seed = 4  # her lucky", "# as in the paper\n[stream]\ntypes = 4  # four", "A = 0.5  # fitted in May"):
        assert kept in text
    assert "# the favourite\n[[models]]" in text
    save(study, path)
    assert path.read_text() == text


@pytest.mark.parametrize("order", [[1, 0], [1], [0], [0, 2, 1]])
def test_comments_follow_their_model_and_none_is_lost(path, order):
    study = load(path)
    models = [*study.models, {"name": "tracx"}]
    save(study := study.replace(models=[models[at] for at in order]), path)
    text = path.read_text()
    assert load(path) == study and text.count("#") == COMMENTED.count("#")
    assert ('# the favourite\n[[models]]\nname = "rr"' in text) == (0 in order)
    assert ('"parser"  # the rival' in text, "0.02  # fitted" in text) == (1 in order, 0 in order)


@pytest.mark.parametrize(
    "text",
    [
        'stream.types = 4 # one\nmodels = [{name = "rr"}] # two',
        '[[models]] # one\nname = "rr"\n[test] # two\n[[models]]\nname = "parser"',
        'stream = {types = 4} # one\nabout = """\n# no\n""" # two\n[[models]]\nname = \'rr\'',
    ],
)
def test_any_layout_keeps_its_meaning_and_comments(path, text):
    path.write_text(text)
    study = load(path)
    save(study := study.replace(seed=9, stream=study.stream.replace(types=5)), path)
    assert load(path) == study and path.read_text().count("# one") == path.read_text().count("# two") == 1


@pytest.mark.parametrize("source", bundled().values(), ids=bundled())
def test_a_bundled_study_with_a_comment_is_saved_whole(tmp_path, source):
    save(study := load(source), tmp_path / "s.toml", "# mine\n" + source.read_text("utf-8"))
    assert load(tmp_path / "s.toml") == study and (tmp_path / "s.toml").read_text("utf-8").startswith("# mine\n")


@posix
def test_the_mode_and_a_symbolic_link_stay(path, tmp_path):
    path.chmod(0o600)
    (link := tmp_path / "link.toml").symlink_to(path)
    save(load(link).replace(seed=9), link)
    assert link.is_symlink() and load(path).seed == 9 and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_read_only_study_is_not_replaced(path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with pytest.raises(InputError, match="read-only"):
        save(load(path).replace(seed=9), path)
    assert path.read_text() == COMMENTED


def test_an_unused_file_keeps_its_key_and_is_read_only_once_it_is_needed(tmp_path, monkeypatch):
    (folder := tmp_path / "study").mkdir()
    for file, text in ((tmp_path / "far.txt", "x y"), (folder / "a.txt", "a b"), (folder / "b.txt", "b a")):
        file.write_text(text)
    experiment = '[[experiments]]\nname = "1"\nvary = "file"\nvalues = ["a.txt", "b.txt"]\nstream.file = "none.txt"'
    (path := folder / "s.toml").write_text(f'[stream]\nfile = "../far.txt"\n[[models]]\nname = "rr"\n{experiment}')
    read, original = set(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.add(path.name) or original(path))
    study = load(path)
    assert save(study, path) == [] and read == {"s.toml", "a.txt", "b.txt"}
    assert tomllib.loads(path.read_text())["stream"]["file"] == "../far.txt"
    assert with_needed_files(load(path).replace(experiments=[])).stream.file.text() == "x y"
