"""Giving each thread, here or in a Dask worker, a process of its own to run tasks in.

A task that kills its process then fails alone. A process pool would fail every task in flight,
Dask would try it on worker after worker, and Dask's workers may not use `multiprocessing`.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from platform import node
from threading import Lock, get_ident

from netcordon.errors import InputError
from netcordon.experiments.running.digests import differences
from netcordon.experiments.running.outcomes import Outcome

# Tasks already fill the cores, and a sum's rounding must not depend on how many there are.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_EXIT_SECONDS = 5


class _Process:
    def __init__(self, batch: str) -> None:
        self.batch = batch
        self._environment: dict[str, str] | None = None
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "netcordon.experiments.running.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its children.
        )
        self._in_use = Lock()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def run(self, payload: bytes, environment: dict[str, str]) -> str:
        with self._in_use:
            if self.is_alive:
                with suppress(OSError, EOFError):
                    return self._exchange(payload, environment)
        self.end(patience=_EXIT_SECONDS)
        code = self._child.returncode
        how = (signal.strsignal(-code) or "a signal") if code < 0 else f"exit code {code}"
        return Outcome(error=f"its process died ({how})").encode()

    def end(self, patience: float = 0) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        if self.is_alive and sys.platform != "win32":
            with suppress(ProcessLookupError):  # With any program that the task started.
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()
        # Leaving the Popen closes its pipes, which fails if a task was only half sent.
        with self._in_use, suppress(OSError), self._child:
            self._child.wait()

    def _exchange(self, payload: bytes, environment: dict[str, str]) -> str:
        assert self._child.stdin
        self._environment = self._environment or json.loads(self._read_line())
        if found := differences(environment, self._environment):
            raise InputError(
                f"a worker on {node()} has {found}; install the same everywhere, leave it"
                " unchanged, and run again"
            )
        pickle.dump(payload, self._child.stdin)
        self._child.stdin.flush()
        return self._read_line()

    def _read_line(self) -> str:
        assert self._child.stdout
        if not (line := self._child.stdout.readline()).endswith(b"\n"):
            raise EOFError
        return line.decode()


_lock = Lock()
_by_thread: dict[int, _Process] = {}
_ended: set[str] = set()


def run_isolated(batch: str, environment: dict[str, str], payload: bytes) -> str:
    """Run a task in this thread's process for the batch, and return its encoded outcome."""
    with _lock:
        if batch in _ended:
            return Outcome(error="it was cancelled").encode()
        process = _by_thread.get(get_ident())
        if process is None or process.batch != batch or not process.is_alive:
            if process:
                process.end()
            process = _by_thread[get_ident()] = _Process(batch)
    return process.run(payload, environment)


def end_batch(batch: str) -> None:
    """End the batch's processes, with any tasks that they are running."""
    with _lock:
        _ended.add(batch)
        for thread, process in list(_by_thread.items()):
            if process.batch == batch:
                _by_thread.pop(thread).end()
