"""A plain model of the placement rules, and the small problems that solvers are tried on."""

from collections import Counter
from itertools import combinations, pairwise, permutations, product
from math import inf

import networkx as nx
from hypothesis import strategies as st

SLACK = 1 + 1e-9


def network(cpu, links=(), trust=(), quarantined=()):
    """Build a network from {id: cpu}, (a, b, bandwidth[, latency]) and (a, b, trust)."""
    return {
        "nodes": [{"id": n, "cpu": c, "quarantined": n in quarantined} for n, c in cpu.items()],
        "edges": [_fields("source target bandwidth latency", link) for link in links],
        "trust": [_fields("source target trust", pair) for pair in trust],
    }


def request(cpu, links=(), hosts=None, **others):
    """Build a request from {id: cpu}, (a, b, bandwidth[, max_latency]) and {id: allowed hosts}."""
    nodes = [_fields("id cpu hosts", (n, c, (hosts or {}).get(n))) for n, c in cpu.items()]
    edges = [_fields("source target bandwidth max_latency", link) for link in links]
    document = {"id": 0, "arrival": 0, "lifetime": 1, "nodes": nodes, "edges": edges}
    return document | {key: value for key, value in others.items() if value is not None}


def _fields(names, values):
    return {k: v for k, v in zip(names.split(), values, strict=False) if v is not None}


def _often_none(values):
    return st.sampled_from([None] * len(values) * 2 + values)


@st.composite
def networks(draw, most=5):
    ids = draw(st.permutations([0, 7, -3, 10**12, "ber", "ham", "é", "9"]))
    ids = ids[: draw(st.sampled_from([1, 2, *range(3, most + 1), *range(4, most + 1)]))]
    capacity = st.sampled_from([3, 1, 2, 2.5, 0.3, 0])
    latency = st.sampled_from([1, 0.1, 0.2, 2, 0, None])
    pairs = list(combinations(ids, 2))
    return network(
        {node: draw(capacity) for node in ids},
        [(a, b, draw(capacity), draw(latency)) for a, b in pairs if draw(st.integers(0, 4)) < 3],
        [(a, b, value) for a, b in pairs if (value := draw(st.sampled_from([1, 0.5, 0, -1]))) >= 0],
        [node for node in ids if draw(st.integers(0, 11)) == 5],
    )


@st.composite
def requests(draw, physical, most=3):
    """Requests may be disconnected, and have self-loops and parallel links."""
    names = ["upf", 4, "amf", 0, -1][: draw(st.integers(1, most))]
    amount, name = st.sampled_from([1, 0.1, 0.1, 0.2, 1.5, 0]), st.sampled_from(names)
    is_timed = any("latency" in link for link in physical["edges"])
    limit = _often_none([0, 0.3, 1, 2.2]) if is_timed else st.none()
    hosts = st.lists(st.sampled_from([n["id"] for n in physical["nodes"]]), min_size=1, max_size=3)
    return request(
        {node: draw(amount) for node in names},
        draw(st.lists(st.tuples(name, name, amount, limit), max_size=most + 1)),
        draw(st.dictionaries(name, hosts, max_size=2)),
        min_trust=draw(_often_none([0, 0.5, 1])),
    )


@st.composite
def problems(draw):
    """A network, one request, and whether to colocate: small enough for `least_cost`."""
    physical = draw(networks())
    return physical, draw(requests(physical)), draw(st.booleans())


@st.composite
def streams(draw):
    """The same with several requests, out of order and with ties in time."""
    physical, time = draw(networks(8)), st.sampled_from([1, 0, 0.1, 0.2, 0.3, 2, 5])
    stream = [
        each | {"id": f"s{n}" if n % 2 else 100 * n, "arrival": draw(time), "lifetime": draw(time)}
        for n, each in enumerate(draw(st.lists(requests(physical, 4), min_size=2, max_size=6)))
    ]
    return physical, stream, draw(st.booleans())


def least_cost(physical, wanted, colocate):
    """Return the least bandwidth x hops on the empty network by trying everything, or infinity."""
    cpu = {node["id"]: node["cpu"] for node in physical["nodes"] if not node["quarantined"]}
    graph = nx.Graph((link["source"], link["target"], link) for link in physical["edges"])
    graph.add_nodes_from(cpu)
    graph = nx.Graph(graph.subgraph(cpu))
    trust = {frozenset((t["source"], t["target"])): t["trust"] for t in physical["trust"]}
    nodes, best = wanted["nodes"], inf

    def paths(link, a, b):
        if a != b and trust.get(frozenset((a, b)), -1) < wanted.get("min_trust", -1):
            return
        for path in nx.all_simple_paths(graph, a, b):
            delay = sum(graph.edges[hop].get("latency", inf) for hop in pairwise(path))
            if delay <= link.get("max_latency", inf) * SLACK:
                yield Counter({frozenset(hop): link["bandwidth"] for hop in pairwise(path)})

    def route(options, load):
        nonlocal best
        fits = all(used <= graph.edges[hop]["bandwidth"] * SLACK for hop, used in load.items())
        if fits and load.total() < best:
            if not options:
                best = load.total()
            for path in options[0] if options else ():
                route(options[1:], load + path)

    for hosts in product(cpu, repeat=len(nodes)) if colocate else permutations(cpu, len(nodes)):
        on, used = {}, Counter()
        for node, host in zip(nodes, hosts, strict=True):
            on[node["id"]] = host
            used[host] += node["cpu"] if host in node.get("hosts", cpu) else inf
        if all(used[host] <= cpu[host] * SLACK for host in used):
            ends = [(link, on[link["source"]], on[link["target"]]) for link in wanted["edges"]]
            route([list(paths(*each)) for each in ends], Counter())
    return best


def measure(physical, stream, placements):
    """Return a run's metrics, recounting everything at each arrival."""
    active, total = [], Counter()
    for placement in sorted(placements, key=lambda each: each.request.arrival):
        wanted = placement.request
        if placement.accepted:
            cpu = sum(node.cpu for node in wanted.nodes)
            total["revenue"] += wanted.lifetime * (cpu + sum(e.bandwidth for e in wanted.edges))
            hops = zip(wanted.edges, placement.paths, strict=True)
            total["cost"] += wanted.lifetime * (
                cpu + sum(e.bandwidth * len(p[1:]) for e, p in hops)
            )
        active = [p for p in active if p.request.arrival + p.request.lifetime > wanted.arrival]
        active += [placement] * placement.accepted
        total["active"] += len(active)
        for kind in ("hosted", "transit"):
            lost = Counter(
                node
                for p in active
                for node in set(p.hosts.values()).union(*p.paths if kind == "transit" else ())
            )
            total[f"mean_{kind}"] += lost.total() / len(physical["nodes"])
            total[f"worst_{kind}"] += max(lost.values(), default=0)
    kinds = ("mean_hosted", "worst_hosted", "mean_transit", "worst_transit")
    return {
        "acceptance": sum(each.accepted for each in placements) / len(stream),
        "revenue": total["revenue"],
        "revenue_to_cost": total["revenue"] / (total["cost"] or 1),
    } | {kind: total[kind] / (total["active"] or 1) for kind in kinds}
