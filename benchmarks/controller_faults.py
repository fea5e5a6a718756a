"""Kills, crowds and a full disk. Each trial asserts what must hold, and returns what it counted."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from itertools import count, pairwise
from math import isclose
from pathlib import Path

import httpx

import netcordon
from benchmarks.controller_rig import Data, is_granted, plan_links, serving, until, write_site

_WRITERS = 6


def small_site() -> tuple[Data, list[Data]]:
    """Return six hosts of each of two types on a switch, and a service over them."""
    callers, callees = ([f"{kind}{number}" for number in range(_WRITERS)] for kind in "ab")
    hosts = [{"id": name, "type": name[0], "cpu": 40} for name in callers + callees]
    network = {
        "nodes": [{"id": "switch", "cpu": 0}, *hosts],
        "edges": [{"source": host["id"], "target": "switch", "bandwidth": 60} for host in hosts],
        "trust": [{"source": a, "target": b, "trust": 0.9} for a in callers for b in callees],
    }
    return network, [{"name": "web", "steps": [{"type": "a"}, {"type": "b"}]}]


def slice_request(name: str) -> Data:
    draw = random.Random(name).uniform
    nodes = [{"id": function, "cpu": draw(1, 9)} for function in ("upf", "amf")]
    return {
        "id": name,
        "nodes": nodes,
        "edges": [{"source": "upf", "target": "amf", "bandwidth": draw(1, 9)}],
    }


def check_books(client: httpx.Client) -> set[str]:
    """Assert that the listed slices and the free capacity add up, and return the slices' ids."""
    until(lambda: not client.get("/v1/status").json()["repairing"])
    network, slices = client.get("/v1/network").json(), client.get("/v1/slices").json()
    netcordon.verify_segments(
        network, client.get("/v1/services").json(), client.get("/v1/plan").json()
    )
    held = Counter[frozenset[str]]()
    for each in (each for each in slices if each["accepted"]):
        for node, wanted in zip(each["nodes"], each["request"]["nodes"], strict=True):
            held[frozenset([node["host"]])] += wanted["cpu"]
        for link, wanted in zip(each["edges"], each["request"]["edges"], strict=True):
            held.update(dict.fromkeys(map(frozenset, pairwise(link["path"])), wanted["bandwidth"]))
    free = _amounts(client.get("/v1/capacity").json())
    for resource, total in _amounts(network).items():
        assert held[resource] <= total * (1 + 1e-9), f"{set(resource)} is overbooked"
        assert isclose(free[resource] + held[resource], total), f"{set(resource)} has leaked"
    return {each["id"] for each in slices}


def check_release(client: httpx.Client) -> None:
    """Release every slice, and assert that all capacity comes back exactly."""
    for name in check_books(client):
        client.delete(f"/v1/slices/{name}").raise_for_status()
    assert _amounts(client.get("/v1/capacity").json()) == _amounts(client.get("/v1/network").json())


def _amounts(network: Data) -> dict[frozenset[str], float]:
    return {frozenset([node["id"]]): node["cpu"] for node in network["nodes"]} | {
        frozenset([link["source"], link["target"]]): link["bandwidth"] for link in network["edges"]
    }


class _Writer:
    """Changes things that no other writer touches, and so knows what each must now be."""

    def __init__(self, number: int) -> None:
        self.acknowledged = 0
        self._node, self._pair = f"a{number}", {"source": f"a{number}", "target": f"b{number}"}
        self._random, self._numbers = random.Random(number), count()
        self._known: dict[str, object] = {"trust": 0.9, "quarantined": False}
        self._in_flight: tuple[str, object] = ("", None)

    def write(self, client: httpx.Client) -> None:
        """Write until the controller dies."""
        with suppress(httpx.TransportError):
            while True:
                self._in_flight = key, value = self._choose()
                if self._send(client, key, value).is_success:
                    self._known[key] = value
                    self.acknowledged += 1

    def check(self, client: httpx.Client, slices: set[str]) -> None:
        """Assert that all is as acknowledged. The one unanswered call may have gone either way."""
        found: dict[str, object] = {name: True for name in slices if name.startswith(self._node)}
        found["trust"] = client.get("/v1/trust", params=self._pair).json()["trust"]
        found["quarantined"] = client.get(f"/v1/nodes/{self._node}").json().get("quarantined")
        for key in {*found, *self._known}:
            now = found.get(key) or False
            assert now == self._known.get(key, False) or (key, now) == self._in_flight, key
        self._known = {key: value or False for key, value in found.items()}

    def _choose(self) -> tuple[str, object]:
        active = [key for key, value in self._known.items() if value and key.startswith(self._node)]
        return self._random.choice(
            [
                ("trust", self._random.uniform(0.1, 1)),
                ("quarantined", self._random.random() < 0.3),
                (f"{self._node}-{next(self._numbers)}", True),
                (f"{self._node}-{next(self._numbers)}", True),
                *((name, False) for name in active[:1]),
            ]
        )

    def _send(self, client: httpx.Client, key: str, value: object) -> httpx.Response:
        if key == "trust":
            return client.put("/v1/trust", json=self._pair | {key: value}).raise_for_status()
        if key == "quarantined":
            return client.patch(f"/v1/nodes/{self._node}", json={key: value}).raise_for_status()
        if value:
            return client.post("/v1/slices", json=slice_request(key))
        return client.delete(f"/v1/slices/{key}").raise_for_status()


def survive_kills(folder: Path, kills: int) -> int:
    """SIGKILL a controller under concurrent writes, and return how many were acknowledged."""
    files, writers = write_site(folder, *small_site()), [*map(_Writer, range(_WRITERS))]

    def acknowledged() -> int:
        return sum(writer.acknowledged for writer in writers)

    for left in range(kills, -1, -1):
        with serving(folder / "state.db", *files) as (server, client):
            slices = check_books(client)
            for writer in writers:
                writer.check(client, slices)
            if not left:
                check_release(client)
                break
            with ThreadPoolExecutor(_WRITERS) as pool:
                goal = acknowledged() + random.Random(left).randint(20, 100)
                writing = [pool.submit(writer.write, client) for writer in writers]
                try:  # By count, so that a busy machine does not leave nothing to lose.
                    until(lambda goal=goal: acknowledged() >= goal)
                finally:
                    server.kill()
            for each in writing:
                each.result()
    return acknowledged()


def survive_crowd(client: httpx.Client, clients: int, rounds: int) -> Counter[int]:
    """Have clients compete for too little capacity, two for each slice. Return their statuses."""

    def compete(number: int) -> Iterator[tuple[str, int]]:
        for name in (f"{number // 2}-{turn}" for turn in range(rounds)):
            yield name, client.post("/v1/slices", json=slice_request(name)).status_code

    with ThreadPoolExecutor(clients) as pool:
        answers = [each for own in pool.map(list, map(compete, range(clients))) for each in own]
    booked = [name for name, status in answers if status == 201]
    assert sorted(booked) == sorted(check_books(client)), "a slice was lost or booked twice"
    check_release(client)
    return Counter(status for _, status in answers)


def survive_full_disk(
    client: httpx.Client, full: Callable[[], AbstractContextManager[None]]
) -> set[str]:
    """Write until the disk refuses, revoke a link, and make room. Return the slices admitted."""
    link, admitted = plan_links(client)[0], set[str]()
    with full():
        for name in map(str, range(1000)):
            answer = client.post(
                "/v1/slices", json={"id": name, "nodes": [{"id": 0, "cpu": 0.1}], "edges": []}
            )
            if answer.status_code != 201:
                break
            admitted.add(name)
        assert answer.status_code == 507, answer.text
        revocation = client.put("/v1/trust", json=link | {"trust": 0})
        assert revocation.status_code == 507 and "in force" in revocation.text, revocation.text
        assert not is_granted(client, link["source"], link["target"])
        assert client.get("/health").status_code == 503
    until(lambda: client.get("/health").is_success)
    assert check_books(client) == admitted
    return admitted
