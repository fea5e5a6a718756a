from filelock import FileLock, Timeout
from numba import njit
from numba.core import event

from netcordon.compiled import on_first_compile
from netcordon.experiments.running import compiling
from netcordon.experiments.running.compiling import CompileTurns


def is_free(lock):
    try:
        with FileLock(lock, timeout=0):
            return True
    except Timeout:
        return False


def test_others_wait_just_while_a_kernel_compiles(tmp_path):
    lock, seen = tmp_path / "lock", []
    with (
        event.install_listener("numba:compiler_lock", CompileTurns(lock)),
        on_first_compile(lambda: seen.append(is_free(lock))),
    ):
        njit(lambda: 1)()
        seen.append(is_free(lock))
    assert seen == [False, True]


def test_only_compiling_within_a_period_is_taken_off(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "perf_counter", iter([0, 50, 61, 64, 70]).__next__)
    turns = CompileTurns(tmp_path / "lock")
    for _ in range(2):
        turns.on_start(None)
        turns.on_end(None)
    assert turns.net_of_compiling(10) == 7
