import shutil
import sys

import pytest

from netcordon import InputError
from netcordon.experiments.running.code import Code

FILES = {
    "lab/__init__.py": "",
    "lab/solver.py": "from . import near\ndef f():\n    import far\n    return near.X + far.X",
    "lab/near.py": "from .nearer import X",
    "lab/nearer.py": "X = 1",
    "far.py": "import numpy\nX = 2",
    "unrelated.py": "",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_code_takes_along_what_it_imports_and_leaves_nothing_loaded(tmp_path):
    code = Code("lab.solver:f", write(tmp_path / "home", FILES))
    shutil.rmtree(tmp_path / "home")
    with code.loaded() as function:
        assert function() == 3
    assert not {"lab", "lab.near", "far"} & sys.modules.keys()


@pytest.mark.parametrize("name", FILES)
def test_the_digest_follows_just_the_files_in_use(tmp_path, name):
    before = Code("lab.solver:f", write(tmp_path, FILES)).digest
    write(tmp_path, {name: FILES[name] + "\nY = 0"})
    assert (Code("lab.solver:f", tmp_path).digest == before) == (name == "unrelated.py")


def test_files_of_one_name_stay_apart(tmp_path):
    write(tmp_path, {f"{each}/solve.py": f"def solve(): return {each!r}" for each in "ab"})
    for each in "ab":
        with Code(f"{each}/solve.py", tmp_path).loaded() as function:
            assert function() == each


def test_a_module_on_the_path_travels_too(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path / "home", FILES))
    code = Code("lab.solver:f")
    shutil.rmtree(tmp_path / "home")
    with code.loaded() as function:
        assert function() == 3


def test_an_installed_package_must_be_the_same_where_it_runs(tmp_path, monkeypatch):
    folder = write(tmp_path / "site-packages", FILES)
    monkeypatch.syspath_prepend(folder)
    code = Code("lab.solver:f")
    write(folder, {"lab/nearer.py": "X = 5"})
    with pytest.raises(InputError, match="another version"), code.loaded():
        pass


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("mine.py:solv", "did you mean 'solve'"),
        ("mine.py", "has no 'mine'; it has solve"),
        ("mine.py:X", "not a function"),
        ("min.py:solve", "did you mean 'mine.py'"),
        ("nowhere_at_all:solve", "no module 'nowhere_at_all'"),
        ("random.py:solve", "rename it"),
        ("broken.py:solve", "not valid Python"),
        ("quits.py:solve", "cannot be imported .SystemExit"),
        (":solve", "not a module"),
        (lambda draft: None, "top level"),
    ],
)
def test_bad_code_is_explained(tmp_path, given, message):
    files = {"mine.py": "X = 1\ndef solve(): pass", "random.py": "", "broken.py": "def ("}
    write(tmp_path, files | {"quits.py": "raise SystemExit"})
    with pytest.raises(InputError, match=message), Code(given, tmp_path).loaded():
        pass
