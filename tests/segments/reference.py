"""Random small cases, and their best plans by listing every chain of every plan."""

import random
from itertools import combinations, product
from math import isclose, log

import netcordon
from netcordon.formats.plans import read_plan
from netcordon.segments.options import Options
from netcordon.segments.plans import edits_between
from netcordon.segments.problem import Problem

RADIO = {"radio": {"bandwidth_mhz": 10, "path_loss": 3.5, "noise_w": 1e-9}}


def random_case(seed, nodes=8, services=2, density=0.7):
    """Return a radio or a wired network, and services that may repeat types and compete."""
    rng, ids = random.Random(seed), [f"n{i}" for i in range(nodes)]
    network = {
        "graph": RADIO if rng.random() < 0.5 else {},
        "nodes": [
            {"id": name, "type": "abc"[i % 3], "cpu": rng.uniform(30, 130), "power": 30}
            | {"x": rng.uniform(0, 500), "y": rng.uniform(0, 500)}
            for i, name in enumerate(ids)
        ],
        "edges": [
            {"source": a, "target": b, "bandwidth": rng.choice([50, 400]), "latency": rng.random()}
            for (i, a), (j, b) in combinations(enumerate(ids), 2)
            if j == i + 1 or rng.random() < 0.2
        ],
        "trust": [
            {"source": a, "target": b, "trust": rng.uniform(0.4, 1)}
            for a, b in combinations(ids, 2)
            if rng.random() < density
        ],
    }
    return network, [random_service(rng, f"s{i}") for i in range(services)]


def random_service(rng, name):
    types, limit = rng.choices("abc", k=rng.choice([1, 2, 2, 3, 3])), rng.choice([0, 2, 3, 6, 40])
    timing = {"work": 5, "payload": 2} if limit else {}
    return {
        "name": name,
        "steps": [{"type": kind} | timing for kind in types],
        "max_latency": 50 * limit * len(types) or None,
        "max_fanout": rng.choice([None, None, 1, 2]),
        "weight": rng.choice([1, 1, 2, 3]),
        "alpha": rng.choice([[1, 5, 1], [1, 5, 1], [1, 0, 1], [0, 0.2, 0]]),
    }


def problem_of(network, services):
    catalog = netcordon.read_services(services)
    return Problem(netcordon.read_network(network), catalog.services, Options())


def standing(services, plan):
    """Return the weight that a plan serves, and then its objective."""
    pairs = zip(services, plan.segments, strict=True)
    served = [(each.get("weight", 1), segment) for each, segment in pairs if segment.chains]
    return sum(w for w, _ in served), sum(w * log(segment.utility) for w, segment in served)


def every_segment(network, service):
    """Yield each valid segment, as data, with its utility."""
    kinds = [step["type"] for step in service["steps"]]
    trusted = {frozenset((p["source"], p["target"])) for p in network["trust"] if p["trust"] >= 0.5}
    choices = [
        [None] + [i for i, kind in enumerate(kinds) if kind == node["type"]]
        for node in network["nodes"]
    ]
    ids, read = [node["id"] for node in network["nodes"]], netcordon.read_network(network)
    catalog = netcordon.read_services([service])
    for roles in product(*choices):
        steps = [[n for n, r in zip(ids, roles, strict=True) if r == i] for i in range(len(kinds))]
        if not all(steps):
            continue
        links = [
            {"source": a, "target": b}
            for i in range(len(steps) - 1)
            for a, b in product(steps[i], steps[i + 1])
            if {a, b} in trusted
        ]
        for count in range(len(links) + 1):
            for chosen in combinations(links, count):
                data = {"service": service["name"], "steps": steps, "links": list(chosen)}
                try:
                    [found] = netcordon.verify_segments(read, catalog, {"segments": [data]})
                except netcordon.Violation:
                    continue
                yield data, found["utility"]


def best_standing(network, services, worth=lambda data, utility: log(utility)):
    """Return the greatest weight served, and the greatest weighted `worth` with it."""
    best = {frozenset(): (0, 0.0)}
    for service in services:
        earlier, weight = dict(best), service["weight"]
        for data, utility in every_segment(network, service):
            nodes = frozenset(node for step in data["steps"] for node in step)
            gain = weight * worth(data, utility)
            for used, (served, objective) in earlier.items():
                if not used & nodes:
                    found = served + weight, objective + gain
                    best[used | nodes] = max(best.get(used | nodes, found), found)
    return max(best.values())


def edit_count(old, data):
    """Return the edits from a plan of one service to this segment."""
    return len(edits_between(old, read_plan({"segments": [data]})))


def assert_level(found, best):
    assert found[0] == best[0] and isclose(found[1], best[1], abs_tol=1e-7), (found, best)
