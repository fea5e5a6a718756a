"""The controller's start, restart and main calls, on the files of `breadth_inputs`."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx

import netcordon
from benchmarks.controller_load import distrust
from benchmarks.controller_rig import plan_links, question, serving

_CALLS = 15
_SLICES = 100

Figures = dict[str, tuple[float, float]]
"""Each row's seconds, and the server's peak megabytes so far."""


class _Server:
    def __init__(self, pid: int, client: httpx.Client, figures: Figures) -> None:
        self.pid, self.client, self.figures = pid, client, figures

    def record(self, name: str, seconds: float) -> None:
        [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        self.figures[name] = seconds, int(peak) * 1024 / 1e6

    def time(self, name: str, call: Callable[..., httpx.Response], items: Iterable[object]) -> None:
        """Record the median time of a call, made once with each item."""
        times = []
        for item in items:
            started = perf_counter()
            call(item).raise_for_status()
            times.append(perf_counter() - started)
        self.record(name, median(times))


@contextmanager
def _started(name: str, figures: Figures, state: str, *files: str) -> Iterator[_Server]:
    started = perf_counter()
    with serving(Path(state), *files) as (process, client):
        client.get("/health").raise_for_status()
        server = _Server(process.process.pid, client, figures)
        server.record(name, perf_counter() - started)
        yield server


def measure_controller() -> Figures:
    figures: Figures = {}
    site, physical = ("site.db", "site.json", "services.yaml"), ("slices.db", "network.json")
    with _started("First start, which makes a plan", figures, *site) as server:
        _segment_calls(server)
    with _started("Restart", figures, *site):
        pass
    with _started("First start, for slices alone", figures, *physical) as server:
        _slice_calls(server)
    with _started("Restart, with the slices admitted", figures, *physical):
        pass
    return figures


def _segment_calls(server: _Server) -> None:
    client, draw = server.client, random.Random(0)
    links = draw.choices(plan_links(client), k=_CALLS)
    server.time(
        "`POST /access/v1/evaluation`",
        lambda link: client.post("/access/v1/evaluation", json=question(*link.values())),
        links,
    )
    server.time("`GET /v1/rules/ID`", lambda link: client.get(f"/v1/rules/{link['source']}"), links)
    for path in ("/v1/plan", "/v1/network"):
        server.time(f"`GET {path}`", client.get, [path] * 3)
    server.time(
        "`POST /v1/reports`",
        lambda link: client.post("/v1/reports", json=link | {"outcome": "good"}),
        links,
    )
    for name, whole_node in (("`PUT /v1/trust`", False), ("`PATCH /v1/nodes/ID`", True)):
        milliseconds = median(distrust(client, draw, whole_node) for _ in range(3))
        server.record(f"{name}, until repaired", milliseconds / 1000)


def _slice_calls(server: _Server) -> None:
    client = server.client
    requests = netcordon.read_requests("requests.jsonl").requests[:_SLICES]
    bodies = [{k: r.to_document()[k] for k in ("id", "nodes", "edges")} for r in requests]
    times = []
    for body in bodies:
        started = perf_counter()
        answer = client.post("/v1/slices", json=body)
        times.append(perf_counter() - started)
        assert answer.status_code in (201, 409), answer.text
    server.record("`POST /v1/slices`", median(times))
    server.time("`GET /v1/slices`", client.get, ["/v1/slices"] * 3)
    admitted = [f"/v1/slices/{each['id']}" for each in client.get("/v1/slices").json()]
    server.time("`DELETE /v1/slices/ID`", client.delete, admitted[::5])
