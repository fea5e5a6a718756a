"""Generated networks and services of many kinds, so that one model serves them all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from netcordon.network.model import Network
from netcordon.network.trust_networks import SPARE_TYPE, TYPES, trust_network
from netcordon.segments.samples import video_service
from netcordon.segments.services import Service, Step, Threshold, build_catalog

# What is learnt is local, so small networks teach what large ones need.
_SIZES = ((7, 15), (15, 30), (30, 90))
_SIZE_SHARES = (0.78, 0.09, 0.13)
_TYPICAL_GFLOPS, _TYPICAL_MBITS = 80, 70
_VIDEO = build_catalog({"services": [video_service()]}).services[0]


class Scenario(NamedTuple):
    network: Network
    services: tuple[Service, ...]
    earlier: "Scenario | None" = None
    """If the task is to maintain a plan, what that plan was made for."""


def generate_scenarios(seed: int, is_held_out: bool = False) -> Iterator[Scenario]:
    """Yield scenarios without end. Their networks' seeds are far above any that people choose."""
    for position in count():
        rng = np.random.default_rng([seed, is_held_out, position])
        scenario = Scenario(_network(rng), _services(rng))
        yield _changed(scenario, rng) if rng.random() < 0.15 else scenario


def _network(rng: np.random.Generator) -> Network:
    nodes = int(rng.integers(*_SIZES[rng.choice(len(_SIZES), p=_SIZE_SHARES)]))
    network = trust_network(nodes, int(rng.integers(2**40, 2**62)))
    if (kind := rng.random()) < 0.06 and nodes < 60:  # An inventory, where all trust all.
        pairs = np.column_stack(np.triu_indices(nodes, 1))
        trust = rng.uniform(rng.uniform(0.4, 1), 1, len(pairs))
        network = replace(network, trust_pairs=pairs, trust=trust)
    elif kind > 0.92:
        is_known = rng.random(len(network.trust)) < 0.6
        pairs, trust = network.trust_pairs[is_known], network.trust[is_known]
        network = replace(network, trust_pairs=pairs, trust=trust)
    if rng.random() < 0.12:  # Wired, as a tree.
        children = np.arange(1, nodes)
        links = np.column_stack([rng.integers(children) // 4, children])
        bandwidth = rng.uniform(0.5, 1.5, nodes - 1) * rng.choice([250, 1000, 10_000])
        latency = rng.uniform(0, rng.choice([2, 60]), nodes - 1)
        network = replace(network, graph={}, links=links, bandwidth=bandwidth, latency=latency)
    return network


def _services(rng: np.random.Generator) -> tuple[Service, ...]:
    if (kind := rng.random()) < 0.55:
        return (replace(_VIDEO, max_latency=4000 * rng.lognormal(0, 0.15)),)
    return tuple(_service(name, rng) for name in range(1 if kind < 0.85 else rng.integers(2, 4)))


def _service(name: int, rng: np.random.Generator) -> Service:
    length = rng.choice([1, 2, 3, 4, 5, 6], p=[0.04, 0.2, 0.3, 0.3, 0.11, 0.05])
    types = np.resize(rng.permutation([*TYPES, SPARE_TYPE]), length).tolist()
    work, payload = rng.uniform(2, 25, length), rng.uniform(0.5, 16, length)
    threshold = Threshold()
    if rng.random() < 0.25:
        threshold = Threshold(rng.uniform(0.3, 0.75), rng.uniform(0.05, 0.25))
    lone = 1000 * (work.sum() / _TYPICAL_GFLOPS + payload[:-1].sum() / _TYPICAL_MBITS)
    steps = zip(types, work.tolist(), payload.tolist(), strict=True)
    service = Service(
        name,
        tuple(Step(*each, threshold=threshold) for each in steps),
        max_latency=float(lone * rng.lognormal(1.6, 0.6)),
        min_trust=float(rng.choice([0.5, 0.5, 0.5, 0.2, 0.7])),
        alpha=(rng.uniform(0, 5), rng.uniform(1, 6), 1.0) if rng.random() < 0.15 else _VIDEO.alpha,
        weight=float(rng.choice([1, 1, 2, 4])),
        max_fanout=int(rng.integers(1, 5)) if rng.random() < 0.2 else None,
    )
    if rng.random() < 0.12:
        untimed = tuple(Step(step.type, threshold=threshold) for step in service.steps)
        service = replace(service, steps=untimed, max_latency=None)
    return service


def _changed(scenario: Scenario, rng: np.random.Generator) -> Scenario:
    """Return the scenario after it lost some providers, or after a service gained a step."""
    network, (first, *others), _ = scenario
    if len(first.steps) > 1 and rng.random() < 0.25:
        before = (replace(first, steps=first.steps[:-1]), *others)
        return scenario._replace(earlier=Scenario(network, before))
    is_lost = np.zeros(len(network.ids), np.bool_)
    is_lost[rng.integers(len(is_lost), size=1 + len(is_lost) // 25)] = True
    return Scenario(replace(network, quarantined=is_lost), scenario.services, scenario)
