"""Fresh inputs of every kind at one size, as files in the current folder."""

import random
from pathlib import Path
from typing import NamedTuple

import networkx as nx

import netcordon
from netcordon.formats.csv_text import csv_lines
from netcordon.formats.files import write_files
from netcordon.formats.json_text import json_records
from netcordon.formats.services import write_services

_RATE_PER_NODE = 0.0016
_INVENTORY = ("id", "type", "cpu", "address")


class Size(NamedTuple):
    nodes: int
    requests: int
    ratings: int
    services: int

    def __str__(self) -> str:
        return "{:,} nodes, {:,} requests, {:,} ratings and {:,} services".format(*self)


def write_inputs(size: Size, seed: int) -> None:
    """Write all that needs no solver."""
    _write_networks(size, seed)
    _write_site(size, seed)
    requests = netcordon.generate_requests(
        size.requests, rate=_RATE_PER_NODE * size.nodes, seed=seed
    )
    netcordon.write_requests(requests, "requests.jsonl")
    draw = random.Random(seed)
    ratings = (
        (*draw.sample(range(size.nodes), 2), draw.randint(-10, 10), 1_700_000_000 + 60 * turn)
        for turn in range(size.ratings)
    )
    scenario = {
        "network": "network.json",
        "requests": {"generate": "poisson", "count": size.requests // 10},
    }
    experiment = {"scenarios": [scenario], "solvers": ["greedy", "nrm"], "seeds": 2}
    write_files(
        {
            Path("ratings.csv"): csv_lines(("source", "target", "rating", "time"), ratings),
            Path("experiment.json"): json_records(experiment),
        }
    )


def write_results() -> None:
    """Write placements, a plan, and the site and plan after its busiest provider is lost."""
    for network, out in (("network.json", "placed"), ("unmapped.json", "placed-unmapped")):
        netcordon.write_placements(netcordon.place(network, "requests.jsonl", solver="greedy"), out)
    plan = netcordon.segment("site.json", "services.yaml", effort=0.1)
    netcordon.write_plan(plan, "plan.json")
    site, ends = netcordon.read_network("site.json").to_document(), sum(plan.segments[0].links, ())
    busiest = max(plan.segments[0].nodes, key=ends.count)
    next(node for node in site["nodes"] if node["id"] == busiest)["quarantined"] = True
    netcordon.write_network(netcordon.read_network(site), "changed.json")
    netcordon.write_plan(netcordon.maintain("changed.json", "services.yaml", plan), "mended.json")


def _write_networks(size: Size, seed: int) -> None:
    network = netcordon.waxman(size.nodes, seed=seed)
    for name in ("network.json", "network.graphml"):
        netcordon.write_network(network, name)
    netcordon.write_network(network, "tables", "csv")
    graph = nx.node_link_graph(network.to_document(), edges="edges")
    nx.write_gml(graph, "network.gml")
    for node in graph.nodes.values():
        del node["x"], node["y"]
    netcordon.write_network(netcordon.read_network(graph), "unmapped.json")


def _write_site(size: Size, seed: int) -> None:
    site = netcordon.trust_network(size.nodes, seed)
    netcordon.write_network(site, "site.json")
    write_services([netcordon.video_service()], "services.yaml")
    catalog = [
        {"name": f"shop-{n}", "steps": [{"type": f"{kind}-{n}", "port": 80} for kind in "abc"]}
        for n in range(size.services)
    ]
    write_services(catalog, "catalog.yaml")
    hosts = ([node[column] for column in _INVENTORY] for node in site.to_document()["nodes"])
    write_files({Path("hosts.csv"): csv_lines(_INVENTORY, hosts)})
