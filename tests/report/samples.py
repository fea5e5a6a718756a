"""Inputs small enough to work out every figure by eye."""

from itertools import pairwise

import netcordon

SHOP = {"name": "shop", "steps": [{"type": "web"}, {"type": "app"}, {"type": "db"}]}
TRUST = {("w1", "a1"): 0.9, ("w1", "a2"): 0.7, ("a1", "d1"): 0.8, ("a2", "d2"): 0.95}


def line(names=("ber", "hub", "ham")):
    """Return two hosts with a switch between them."""
    return {
        "nodes": [{"id": name, "cpu": cpu} for name, cpu in zip(names, (10, 0, 10), strict=True)],
        "edges": [{"source": a, "target": b, "bandwidth": 10} for a, b in pairwise(names)],
    }


def stream(first="ber", last="ham"):
    """Return a slice across the line, one that stays on its first host, and two that follow."""

    def request(name, arrival, lifetime, *demands):
        nodes = [{"id": f"f{i}", "cpu": cpu, "hosts": [at]} for i, (at, cpu) in enumerate(demands)]
        edges = [{"source": "f0", "target": "f1", "bandwidth": 5}][: len(nodes) - 1]
        return {
            "id": name,
            "arrival": arrival,
            "lifetime": lifetime,
            "nodes": nodes,
            "edges": edges,
        }

    return [
        request("across", 0, 3, (first, 4), (last, 2)),
        request("local", 1, 9, (first, 4)),
        request("large", 2, 1, (first, 9)),
        request("late", 3, 0, (last, 1)),
    ]


def site(trust=TRUST):
    kinds = {"w": "web", "a": "app", "d": "db"}
    names = sorted({name for pair in trust for name in pair})
    return {
        "nodes": [{"id": name, "type": kinds[name[0]]} for name in names],
        "trust": [{"source": a, "target": b, "trust": value} for (a, b), value in trust.items()],
    }


def maintained():
    """Return the site after a3 has taken the place of a2, and the plan that follows it."""
    after = site({tuple(n.replace("a2", "a3") for n in pair): t for pair, t in TRUST.items()})
    old = netcordon.segment(site(), [SHOP])
    return after, netcordon.maintain(after, [SHOP], old, change_cost=0.1)
