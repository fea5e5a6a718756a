"""The paper's nine-node networks, and the two changes that befall a plan on them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from netcordon.network.model import Network
from netcordon.network.trust_networks import SPARE_TYPE, TYPES, trust_network
from netcordon.segments.options import Options
from netcordon.segments.problem import Problem
from netcordon.segments.samples import video_service
from netcordon.segments.services import Service, Step, build_catalog

NODES = 9
TRUST_UPDATE, SERVICE_UPGRADE = CHANGES = ("trust update", "service upgrade")

VIDEO = build_catalog({"services": [video_service()]}).services[0]
UPGRADED = replace(
    VIDEO, steps=(*VIDEO.steps[:-1], replace(VIDEO.steps[-1], payload=16), Step(SPARE_TYPE, 10))
)


def paper_problem(network: Network, service: Service = VIDEO, seed: int = 0) -> Problem:
    return Problem(network, [service], Options(seed, paper=True))


def without(network: Network, node: int) -> Network:
    return replace(network, quarantined=np.arange(len(network.ids)) == node)


def middle_nodes(network: Network) -> list[int]:
    return [node for node, each in enumerate(network.attributes) if each["type"] == TYPES[1]]


def network_seeds() -> Iterator[int]:
    """Yield the seeds of the networks that can serve before and after either change."""
    for seed in count():
        network = trust_network(NODES, seed)
        problems = [paper_problem(without(network, node)) for node in middle_nodes(network)]
        if not any(each.reasons for each in (*problems, paper_problem(network, UPGRADED))):
            yield seed
