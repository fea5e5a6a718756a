"""Decisions under load from wrk, beside an empty endpoint and beside repairs."""

import json
import random
import re
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event
from time import perf_counter
from typing import NamedTuple

import httpx

from benchmarks.controller_rig import (
    Process,
    plan_links,
    provider_site,
    question,
    serving,
    write_site,
)

_LONG_EFFORT = 100
CONNECTIONS = 16
# A FastAPI route that reads no token and no body, on the controller's server and its settings.
_EMPTY_ROUTE = """
import fastapi, uvicorn
from netcordon.controller.server import Listener, favour_decisions

app = fastapi.FastAPI(openapi_url=None)

@app.post("/access/v1/evaluation")
async def empty():
    return fastapi.Response()

favour_decisions()
listener = Listener(port=0)
print(listener.url(bound := listener.bind()), flush=True)
uvicorn.Server(listener.config(app)).run([bound])
"""
# A decision skips FastAPI's routing, so a stricter baseline does too. This is `serve` itself, with
# the same checks of the token and the body, and an endpoint that does nothing.
_EMPTY_SHORTCUT = """
import fastapi
from netcordon.cli import main
from netcordon.controller.web import access

access.evaluate = lambda *_: fastapi.Response()
main()
"""
_WRK_SCRIPT = """
local bodies, requests, turn = {%s}, {}, 0
local headers = {["Content-Type"] = "application/json", ["Authorization"] = "%s"}
function init()
  for i, body in ipairs(bodies) do requests[i] = wrk.format("POST", nil, headers, body) end
end
function request()
  turn = turn %% #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.requests * 1e6 / summary.duration, latency:percentile(99) / 1000,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class Load(NamedTuple):
    rate: float
    p99: float
    cpu: float
    """The microseconds of the server's main thread for each call."""


def _load(server: Process, script: Path, seconds: int) -> Load:
    def nanoseconds() -> int:
        return int(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[0])

    command, before = (
        ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script],
        nanoseconds(),
    )
    output = subprocess.check_output([*command, f"{server.url}/access/v1/evaluation"], text=True)
    calls, rate, p99, errors = map(float, output.split()[-4:])
    assert not errors, output
    return Load(rate, p99, (nanoseconds() - before) / calls / 1000)


def distrust(client: httpx.Client, draw: random.Random, whole_node: bool) -> float:
    """Drop some trust and restore it. Return the ms from the drop until the plan was repaired."""
    link = draw.choice(plan_links(client))
    if whole_node:
        change = partial(client.patch, f"/v1/nodes/{draw.choice([*link.values()])}?wait=true")
        drop, back = {"max_trust": 0}, {"max_trust": None}
    else:
        change = partial(client.put, "/v1/trust?wait=true")
        drop, back = (
            link | {"trust": 0},
            link | {"trust": client.get("/v1/trust", params=link).json()["trust"]},
        )
    started = perf_counter()
    outcome = change(json=drop).json()
    milliseconds = 1000 * (perf_counter() - started)
    assert outcome["repaired"] and outcome["edits"] and not outcome["unserved"], outcome
    change(json=back).raise_for_status()
    return milliseconds


def _repair_seconds(client: httpx.Client) -> float:
    return float(
        re.findall(r'repair_seconds_total\{job="segments"\} (.+)', client.get("/metrics").text)[0]
    )


def _while_repairing(client: httpx.Client, measure: Callable[[], Load]) -> tuple[Load, float]:
    """Return a measure taken under one repair after another, and the share of time in them."""
    done, draw = Event(), random.Random(0)

    def churn() -> None:
        while not done.is_set():
            distrust(client, draw, whole_node=True)

    with ThreadPoolExecutor(1) as pool:
        before, started, churning = _repair_seconds(client), perf_counter(), pool.submit(churn)
        try:
            load = measure()
        finally:
            done.set()
        churning.result()
    return load, (_repair_seconds(client) - before) / (perf_counter() - started)


def _decider(
    server: Process, client: httpx.Client, script: Path, seconds: int
) -> Callable[..., Load]:
    """Return a measure of a server under questions, of which half are granted."""
    pairs = [(link["source"], link["target"]) for link in plan_links(client)]
    questions = [question(*pair[::way], min_trust=0.5) for pair in pairs for way in (1, -1)]
    bodies = ", ".join(f"[[{json.dumps(each)}]]" for each in questions)
    script.write_text(_WRK_SCRIPT % (bodies, client.headers["Authorization"]))
    return lambda target=server: _load(target, script, seconds)


def decisions(folder: Path, nodes: int, seconds: int, rounds: int) -> Iterator[list[object]]:
    files, plan = write_site(folder, *provider_site(nodes)), folder / "plan.json"
    with (
        Process("-c", _EMPTY_ROUTE) as route,
        serving(folder / "empty.db", *files, program=("-c", _EMPTY_SHORTCUT)) as empty,
        serving(folder / "a.db", *files) as (server, client),
    ):
        plan.write_text(client.get("/v1/plan").text)
        options = "--plan", plan, "--effort", _LONG_EFFORT
        with serving(folder / "b.db", *files, *options) as (thorough, its_client):
            decide = _decider(server, client, folder / "a.lua", seconds)
            decide_there = _decider(thorough, its_client, folder / "b.lua", seconds)
            idle = _decider(*empty, folder / "empty.lua", seconds)
            measures = {
                "An empty FastAPI route": lambda: (decide(route), 0),
                "An empty shortcut, behind the checks of token and body": lambda: (idle(), 0),
                "Decisions": lambda: (decide(), 0),
                f"Decisions, in long repairs (--effort {_LONG_EFFORT})": partial(
                    _while_repairing, its_client, decide_there
                ),
                "Decisions, as nodes are distrusted without a pause": partial(
                    _while_repairing, client, decide
                ),
            }
            # In turns, so that other work on the machine falls on all alike.
            turns = [[measure() for measure in measures.values()] for _ in range(rounds)]
    for position, name in enumerate(measures):
        loads, shares = zip(*(turn[position] for turn in turns), strict=True)
        rate, p99, cpu = map(median, zip(*loads, strict=True))
        ratios = [
            median(turn[position][0].rate / turn[baseline][0].rate for turn in turns)
            for baseline in (0, 1)
        ]
        yield [
            name,
            f"{rate:,.0f}",
            f"{p99:.1f}",
            f"{cpu:.0f}",
            *(f"{100 * share:.0f}" for share in (*ratios, median(shares))),
        ]
