"""A trust drop end to end, in network namespaces: from the call, by agents, to a connection."""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from socket import socket
from time import monotonic, sleep

import httpx

from benchmarks.controller_rig import Data, until
from netcordon.controller import agent
from tests.policy.lab import Lab, echoes

_SILENCE = 0.3


@contextmanager
def enforcing(
    lab: Lab, node: str, url: str, token: str, folder: Path
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the agent on a host as a bare one would: a copied file, with no packages in reach."""
    copy = folder / f"agent-{node}.py"
    copy.write_bytes(Path(agent.__file__).read_bytes())
    options = ["--controller", url, "--node", node, "--ca", folder / "certificate.pem"]
    command = [sys.executable, "-I", "-S", copy, *options, "--state-dir", folder / node]
    (token_file := folder / f"{node}.token").write_text(token)
    command += ["--token-file", token_file]
    with (
        (folder / f"{node}.log").open("a") as log,
        subprocess.Popen([*lab.prefix(node), *command], stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def node_token(client: httpx.Client, node: str) -> str:
    return client.post("/v1/tokens", json={"role": "node", "node": node}).json()["token"]


def await_agents(client: httpx.Client, *nodes: str) -> None:
    def current() -> set[str]:
        return {host["node"] for host in client.get("/v1/hosts").json() if host["current"]}

    until(lambda: current().issuperset(nodes))


def seconds_to_cut(client: httpx.Client, link: Data, connection: socket) -> float:
    """Drop the trust of a busy connection's link, and return when its last echo came."""

    def last_echo() -> float:
        last = deadline = monotonic()
        while last < deadline + 30 and echoes(connection, _SILENCE):
            last = monotonic()
            sleep(0.001)
        return last

    assert echoes(connection), "the plan's link does not pass"
    with ThreadPoolExecutor(1) as pool:
        started = monotonic()
        echoing = pool.submit(last_echo)
        client.put("/v1/trust", json=link | {"trust": 0}).raise_for_status()
        await_agents(client, link["source"], link["target"])
        seconds = echoing.result() - started
    assert not echoes(connection, _SILENCE, b"still there?"), "the connection was not cut"
    return seconds
