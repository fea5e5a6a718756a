import numpy as np
import pytest

from netcordon import InputError
from netcordon.experiments.running import tasks
from netcordon.experiments.running.parcels import File, Parcel
from netcordon.experiments.running.tasks import Task, run_tasks

WORK = """
import os, sys
from scale import SCALE

def train(start, data):
    print("noise on standard output", sys.stdin.read())
    with start.on_disk() as path:
        return {"weights": path.read_bytes() + b"\\xff", "curve": SCALE * data.open()}

def once(marker):
    if not os.path.exists(marker):
        open(marker, "w").close()
        os._exit(7)
    return "recovered"

def unsendable():
    return object()
"""


def test_any_task_runs_once_and_again_only_after_a_change_or_a_failure(tmp_path):
    work, store = tmp_path / "work.py", tmp_path / "store"
    work.write_text(WORK)
    (tmp_path / "scale.py").write_text("SCALE = 2")
    train = Task(f"{work}:train", {"start": File("a.bin", b"w"), "data": Parcel(np.arange(2))})
    once = Task(f"{work}:once", {"marker": str(tmp_path / "marker")})
    seen = []

    batch = [once, train, train, Task(f"{work}:unsendable")]
    first = run_tasks(batch, store=store, jobs=1, progress=lambda *counts: seen.append(counts))
    assert first[0].error == "its process died (exit code 7)"
    assert first[1].value == first[2].value == {"weights": b"w\xff", "curve": [0, 2]}
    assert "returns JSON data" in first[3].error
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]

    second = run_tasks([once, train], store=store, jobs=1)
    assert [(each.value, each.is_reused) for each in second] == [
        ("recovered", False),
        (first[1].value, True),
    ]

    (tmp_path / "scale.py").write_text("SCALE = 3")
    assert run_tasks([train], store=store)[0].value["curve"] == [0, 3]


def test_other_netcordon_code_neither_reuses_results_nor_runs(tmp_path, monkeypatch):
    task = Task("textwrap:dedent", {"text": " a"})
    run_tasks([task], store=tmp_path)
    assert run_tasks([task], store=tmp_path)[0].is_reused

    other = tasks.environment() | {"netcordon code": "edited"}
    monkeypatch.setattr(tasks, "environment", lambda: other)
    with pytest.raises(InputError, match=r"has netcordon code \w+, not edited"):
        run_tasks([task], store=tmp_path)


def test_jobs_must_be_positive():
    with pytest.raises(InputError, match="jobs must be at least 1"):
        run_tasks([], jobs=0)
