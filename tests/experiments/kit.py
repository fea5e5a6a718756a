"""A tiny experiment, and solvers that misbehave on cue."""

import time

TINY = {
    "network": {"generate": "waxman", "nodes": 8},
    "requests": {"generate": "poisson", "count": 10, "size": "2..3"},
}

FIRST_FIT = """
import os, signal, time
from pathlib import Path

def fit(draft):
    for function in range(len(draft.request.nodes)):
        any(draft.assign(function, host) for host in range(len(draft.network.ids)))

def raises(draft):
    return 1 / draft.options.seed and fit(draft)

def dies(draft):
    os.kill(os.getpid(), signal.SIGKILL)

def cheats(draft):
    draft.state.nodes["capacity"] = draft.network.cpu[:] = 1e9
    fit(draft)

def waits(draft):
    '''At seed 2, say which process is its parent, and stay until the gate opens.'''
    gate = Path(os.environ["GATE"])
    while draft.options.seed == 2 and not (gate / "open").exists():
        (gate / f"{os.getppid()}-{os.getpid()}.waiting").touch()
        time.sleep(0.02)
    fit(draft)
"""


def eventually(find):
    """Return what `find` gives, once it gives something."""
    for _ in range(6000):
        if found := find():
            return found
        time.sleep(0.02)
    raise TimeoutError(find)


def waiting_processes(gate):
    """Return the ids of the parent of the solver `waits`, and of its own process."""
    return map(int, eventually(lambda: next(gate.glob("*.waiting"), None)).stem.split("-"))


def has_ended(process_id):
    import psutil

    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def untimed(rows):
    return [{key: value for key, value in row.items() if key != "solve_seconds"} for row in rows]
