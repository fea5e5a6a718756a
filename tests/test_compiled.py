import os
import subprocess
import sys

from netcordon.compiled import can_cache, kernel

CALLEE = """
from netcordon.compiled import inner

@inner
def answer():
    return {}
"""
CALLER = """
from callee import answer
from netcordon.compiled import kernel, on_first_compile

@kernel
def ask():
    return answer()

with on_first_compile(lambda: print("compiling")):
    print(ask())
"""


def test_a_kernel_is_compiled_once_and_again_when_its_callee_changes(tmp_path):
    def run(answer):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, env=variables, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(2)] == [["compiling", "1"], ["1"], ["compiling", "2"]]


def test_a_subpackages_kernel_is_compiled_again_when_its_packages_kernels_change(tmp_path):
    callee, caller = tmp_path / "kernels/callee.py", tmp_path / "sub/kernels/caller.py"
    variables = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(callee.parent)}

    def run(answer):
        callee.write_text(CALLEE.format(answer))
        command = [sys.executable, "-B", caller]
        return subprocess.check_output(command, env=os.environ | variables, text=True).split()

    callee.parent.mkdir()
    caller.parent.mkdir(parents=True)
    caller.write_text(CALLER)
    assert [run(1), run(2)] == [["compiling", "1"], ["compiling", "2"]]


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    assert can_cache()
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", refuse)

    def double(value):
        return 2 * value

    assert kernel(double)(2) == 4
    assert not can_cache()
