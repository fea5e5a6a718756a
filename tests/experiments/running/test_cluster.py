"""A real scheduler and real workers, each a process on loopback in a folder of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import netcordon
from netcordon import InputError
from netcordon.experiments.running import cluster, digests
from netcordon.experiments.running.tasks import Task, run_tasks
from tests.experiments.kit import (
    FIRST_FIT,
    TINY,
    eventually,
    has_ended,
    untimed,
    waiting_processes,
)

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
TASK = Task("textwrap:dedent", {"text": " a"})


@pytest.fixture
def dask(tmp_path, monkeypatch):
    monkeypatch.setenv("GATE", str(tmp_path))
    processes = []

    def start(program, *arguments, **variables):
        folder = tmp_path / f"machine-{len(processes)}"
        folder.mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
        with (folder / "log").open("w") as log:
            processes.append(
                subprocess.Popen(command, cwd=folder, env=os.environ | variables, stderr=log)
            )
        return processes[-1], folder

    def add_workers(count, **variables):
        options = "--no-nanny", "--nthreads", "1", "--local-directory", "."
        started = [start("worker", address, *options, **variables) for _ in range(count)]
        eventually(lambda: all("Registered to" in (at / "log").read_text() for _, at in started))
        return {worker.pid: worker for worker, _ in started}

    try:
        scheduler, folder = start("scheduler", "--port", "0", "--scheduler-file", "file")
        eventually(lambda: (folder / "file").exists() and (folder / "file").read_text()[-1:] == "}")
        address = json.loads((folder / "file").read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, add_workers=add_workers)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_results(dask, tmp_path):
    workers = dask.add_workers(2)
    home = tmp_path / "home"
    home.mkdir()
    (home / "mine.py").write_text(FIRST_FIT)
    netcordon.write_network(netcordon.waxman(8), home / "network.json")
    experiment = {
        "scenarios": [TINY, TINY | {"network": "network.json"}],
        "solvers": ["search", "mine.py:waits", {"solver": "mine.py:dies", "seeds": [0]}],
        "seeds": 3,
    }
    experiment["solvers"][2]["scenarios"] = ["network"]
    (home / "experiment.json").write_text(json.dumps(experiment))

    def hide_the_inputs(done, total):
        if not done:
            home.rename(tmp_path / "hidden")

    with ThreadPoolExecutor() as thread:
        options = {"cluster": dask.address, "progress": hide_the_inputs}
        remote = thread.submit(netcordon.compare, home / "experiment.json", **options)
        try:
            worker, child = waiting_processes(tmp_path)
            workers.pop(worker).kill()
            assert eventually(lambda: has_ended(child))
        finally:
            (tmp_path / "open").touch()
    local = netcordon.compare(tmp_path / "hidden" / "experiment.json", jobs=1)

    assert untimed(remote.result().rows) == untimed(local.rows)
    assert [row["solver"] for row in local.rows if row["error"]] == ["dies"]
    assert [worker.poll() for worker in workers.values()] == [None]


def test_an_unfit_cluster_is_explained(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0)
    with pytest.raises(InputError, match="has had no workers"):
        run_tasks([TASK], cluster=dask.address)

    copy = tmp_path / "other" / "netcordon"
    shutil.copytree(digests.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "heap.py").write_text("# Edited.")
    dask.add_workers(1, PYTHONPATH=str(copy.parent))
    with pytest.raises(InputError, match=r"worker tcp://127.0.0.1:\d+ has netcordon code"):
        run_tasks([TASK], cluster=dask.address)


def test_a_lost_scheduler_is_explained(dask, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    count_slots = cluster.ClusterPool.slots

    def then_lose_it(pool):
        slots = count_slots(pool)
        dask.scheduler.kill()
        return slots

    monkeypatch.setattr(cluster.ClusterPool, "slots", then_lose_it)
    with pytest.raises(InputError, match="lost the Dask scheduler"):
        run_tasks([TASK], cluster=dask.address)


def test_an_address_with_no_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, but not listening.
        with pytest.raises(InputError, match="no Dask scheduler answers at"):
            run_tasks([TASK], cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    with pytest.raises(InputError, match="needs a scheduler's address"):
        run_tasks([TASK], cluster="")


def test_missing_dask_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"dask\[distributed\]"):
        run_tasks([TASK], cluster="")
