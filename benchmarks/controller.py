"""Measure the controller, try it under faults, and print Markdown tables.

    python -m benchmarks.controller [--parts decisions repair cut kills crowd disk] [--quick]

It needs Linux. `decisions` needs wrk, `cut` needs root, nft, ip and openssl, and `disk` needs root;
the last two work in namespaces of their own. A guarantee that fails ends the run with an error.
"""

import os
import random
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import controller_faults as faults
from benchmarks.common import new_parser, print_table
from benchmarks.controller_cut import await_agents, enforcing, node_token, seconds_to_cut
from benchmarks.controller_load import CONNECTIONS, decisions, distrust
from benchmarks.controller_rig import (
    is_granted,
    make_certificate,
    plan_links,
    provider_site,
    serving,
    write_site,
)
from tests.policy.lab import Call, Lab

Row = list[object]


def repair(folder: Path, nodes: int, trials: int) -> Iterator[Row]:
    with serving(folder / "state.db", *write_site(folder, *provider_site(nodes))) as (_, client):
        for name, whole_node in (("One link", False), ("All of a node's pairs", True)):
            draw = random.Random(0)
            yield [
                nodes,
                name,
                *_spread([distrust(client, draw, whole_node) for _ in range(trials)]),
            ]


def cut(folder: Path, nodes: int, trials: int) -> Iterator[Row]:
    network, services = provider_site(nodes)
    addresses = {node["id"]: [node["address"]] for node in network["nodes"]}
    files, state = write_site(folder, network, services), folder / "state.db"
    with serving(state, *files) as (_, client):  # Its plan says which hosts the lab needs.
        link = plan_links(client)[0]
        [hop] = [
            h
            for h in client.get(f"/v1/next-hops/{link['source']}").json()["next_hops"]
            if h["node"] == link["target"]
        ]
    certificate, key = make_certificate(folder, "IP:10.9.9.9")
    options = "--host", "10.9.9.9", "--tls-cert", certificate, "--tls-key", key
    with ExitStack() as stack:
        lab = stack.enter_context(
            Lab({"controller": ["10.9.9.9"]} | {n: addresses[n] for n in link.values()})
        )
        lab.listen(hop["node"], hop["port"])
        server, client = stack.enter_context(
            serving(state, *files, *options, prefix=lab.prefix("controller"), ca=certificate)
        )
        stack.enter_context(lab.inside("controller"))
        for node in link.values():
            stack.enter_context(enforcing(lab, node, server.url, node_token(client, node), folder))
        times = []
        while len(times) < trials and is_granted(client, *link.values()):
            await_agents(client, *link.values())
            connection = lab.connect(Call(link["source"], hop["addresses"][0], hop["port"]))
            times.append(1000 * seconds_to_cut(client, link, connection))
            client.put("/v1/trust?wait=true", json=link | {"trust": 1})
    yield [nodes, *_spread(times)]


def kills(folder: Path, count: int) -> Iterator[Row]:
    yield [count, f"{faults.survive_kills(folder, count):,}", 0, 0]


def crowd(folder: Path, rounds: int) -> Iterator[Row]:
    with serving(folder / "state.db", *write_site(folder, *faults.small_site())) as (_, client):
        statuses = faults.survive_crowd(client, 32, rounds)
    yield [32, statuses.total(), *(statuses[status] for status in (201, 200, 409)), 0]


def disk(folder: Path) -> Iterator[Row]:
    files, small = write_site(folder, *faults.small_site()), folder / "small"
    small.mkdir()
    mount = f"mount -t tmpfs -o size=2m none {small} && echo mounted && read line"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", mount], **pipes) as holder:
        assert holder.stdout.readline(), "no file system could be mounted"
        root = Path(f"/proc/{holder.pid}/root")
        prefix = ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt"]
        seen = root / small.relative_to("/")
        (small / "state.db.token").symlink_to(seen / "state.db.token")

        @contextmanager
        def full() -> Iterator[None]:
            with (seen / "filler").open("wb", buffering=0) as filler, suppress(OSError):
                while filler.write(os.urandom(4096)):
                    pass
            yield
            (seen / "filler").unlink()

        with serving(small / "state.db", *files, prefix=prefix) as (_, client):
            link, admitted = plan_links(client)[0], faults.survive_full_disk(client, full)
        with serving(small / "state.db", *files, prefix=prefix) as (_, client):
            assert faults.check_books(client) == admitted and not is_granted(client, *link.values())
    yield ["507, and nothing booked", "507, and in force", "As acknowledged, and still revoked"]


def _spread(milliseconds: list[float]) -> Row:
    return [len(milliseconds), f"{median(milliseconds):.0f}", f"{max(milliseconds):.0f}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parts = ["decisions", "repair", "cut", "kills", "crowd", "disk"]
    given = new_parser(__doc__, parts, data=False).parse_args(arguments)
    quick, times = given.quick, ["Trials", "Median, ms", "Worst, ms"]
    tables = {
        "decisions": (
            f"Decisions at 300 nodes over {CONNECTIONS} connections; medians of rounds",
            [
                *("Call", "A second", "p99, ms", "CPU a call, us"),
                *("% of the route", "% of the shortcut", "% of time in repair"),
            ],
            partial(decisions, nodes=300, seconds=2 if quick else 5, rounds=1 if quick else 5),
        ),
        "repair": (
            "From the call that drops trust to the answer that the plan is repaired",
            ["Nodes", "Dropped", *times],
            partial(repair, nodes=300, trials=10 if quick else 100),
        ),
        "cut": (
            "From the call that drops trust to the last echo on an open connection, over TLS",
            ["Nodes", *times],
            partial(cut, nodes=300, trials=3 if quick else 20),
        ),
        "kills": (
            "SIGKILL under six concurrent writers",
            ["Kills", "Acknowledged changes", "Lost", "Leaked capacity"],
            partial(kills, count=3 if quick else 100),
        ),
        "crowd": (
            "Concurrent admissions, each sent by two clients",
            ["Clients", "Calls", "Booked", "Repeated", "Refused", "Overbooked"],
            partial(crowd, rounds=5 if quick else 50),
        ),
        "disk": ("A full disk", ["Admission", "Revocation", "After room and a SIGKILL"], disk),
    }
    for part in given.parts:
        title, columns, measure = tables[part]
        with TemporaryDirectory() as folder:
            print_table(title, columns, measure(Path(folder)))


if __name__ == "__main__":
    main()
