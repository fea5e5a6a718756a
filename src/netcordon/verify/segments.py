"""Check a segmentation plan against every rule, and measure it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from statistics import NormalDist
from typing import Any

from netcordon.errors import InputError, Violation
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.plans import PlanLike, read_plan
from netcordon.formats.services import ServicesLike, read_services
from netcordon.network.model import Network
from netcordon.segments.plans import MEASURES, Plan, Segment
from netcordon.segments.services import Catalog, Service
from netcordon.validation import suggest
from netcordon.verify.segment_rules import Chains, Trust, checked_chains, trust_table
from netcordon.verify.transfers import transfers

_LOG_BASE_CAP = 0.9
_LEAST_LATENCY_SHARE = 1e-9
_ROUNDING = 1e-9


def verify_segments(
    network: NetworkLike, services: ServicesLike, plan: PlanLike, *, paper: bool = False
) -> list[dict[str, Any]]:
    """Return the measures of each segment of anyone's plan, or raise a Violation at a broken rule.

    Malformed input raises an InputError. Chains are counted and never listed, so time follows the
    number of links, plus one shortest-path search for each sender on a wired network. With `paper`,
    the rules are the LEGD paper's: no floor on trust, and a limit on the mean latency alone.

    >>> network = {
    ...     "nodes": [{"id": "a", "type": "proxy"}, {"id": "b", "type": "app"}],
    ...     "trust": [{"source": "a", "target": "b", "trust": 0.5}],
    ... }
    >>> service = {"name": "web", "steps": [{"type": "proxy"}, {"type": "app"}]}
    >>> web = {"service": "web", "steps": [["a"], ["b"]], "links": [{"source": "a", "target": "b"}]}
    >>> verify_segments(network, [service], {"segments": [web]})
    [{'service': 'web', 'utility': 3.0, 'chains': 1, 'success': 0.5, 'imbalance': 0.0}]
    """
    network, catalog, plan = read_network(network), read_services(services), read_plan(plan)
    by_name = {str(service.name): service for service in catalog.services}
    _require_one_segment_each(plan, by_name)
    _require_disjoint(plan)

    trust, results = trust_table(network), []
    for segment in plan.segments:
        service = by_name[str(segment.service)]
        try:
            measures = _measure(network, trust, service, segment, paper)
            _require_as_reported(segment, measures)
        except Violation as fault:
            raise Violation(f"{plan.source}: service {service.name!r}: {fault}") from None
        results.append({"service": service.name, **measures})
    return results


def with_measures(network: Network, catalog: Catalog, plan: Plan) -> Plan:
    """Return a valid plan with every measure, which one made elsewhere may lack."""
    measures = zip(plan.segments, verify_segments(network, catalog, plan), strict=True)
    return replace(plan, segments=tuple(replace(segment, **found) for segment, found in measures))


def _require_one_segment_each(plan: Plan, services: dict[str, Service]) -> None:
    waiting = dict(services)
    for segment in plan.segments:
        where = f"{plan.source}: service {segment.service!r}"
        if (name := str(segment.service)) not in services:
            raise Violation(f"{where} is not among the services{suggest(name, services)}")
        if not waiting.pop(name, None):
            raise Violation(f"{where} has more than one segment")
    if missing := [service.name for service in waiting.values()]:
        raise Violation(f"{plan.source}: service {missing[0]!r} has no segment")


def _require_disjoint(plan: Plan) -> None:
    roles: dict[str, str] = {}
    for segment in plan.segments:
        for step, nodes in enumerate(segment.steps):
            role = f"steps[{step}] of {segment.service!r}"
            for node in nodes:
                if first := roles.get(str(node)):
                    raise Violation(
                        f"{plan.source}: node {node!r} is in {first}, and in {role} too"
                    )
                roles[str(node)] = role


def _require_as_reported(segment: Segment, measures: dict[str, Any]) -> None:
    for name in MEASURES:
        told, found = getattr(segment, name), measures.get(name)
        if told is None or found is None:
            continue
        if not math.isclose(told, found, rel_tol=1e-6, abs_tol=1e-9):
            raise Violation(f"the plan gives {name} as {told:.9g}, but it is {found:.9g}")


def _measure(
    network: Network, trust: Trust, service: Service, segment: Segment, paper: bool
) -> dict[str, Any]:
    if segment.reason and not segment.nodes and not segment.links:
        return {"utility": 0, "chains": 0}
    service = replace(service, min_trust=0) if paper else service
    chains = checked_chains(network, trust, service, segment)
    count, success = chains.count, _success(trust, service, chains)
    imbalance = math.fsum(
        chains.load(node) / count * _mean_gap(trust[node].values()) for node in chains.following
    ) / len(chains.steps)

    speed, times = 0.0, {}
    if service.max_latency is not None:
        mean, worst, slowest = _latencies(network, service, chains)
        path = " -> ".join(repr(network.ids[node]) for node in slowest)
        limited, time = ("the mean chain", mean) if paper else (f"the chain {path}", worst)
        if not time <= service.max_latency * (1 + _ROUNDING):
            raise Violation(
                f"{limited} takes {time:,.10g} ms, over max_latency {service.max_latency:,.10g}"
            )
        times = {"latency": mean, "worst_latency": worst}
        if success > 0:
            share = max(mean / service.max_latency, _LEAST_LATENCY_SHARE)
            speed = math.log(share) / math.log(min(success, _LOG_BASE_CAP))
    on_speed, on_chains, on_balance = service.alpha
    return {
        "utility": success * (on_speed * speed + on_chains * count + on_balance * (1 - imbalance)),
        "chains": count,
        "success": success,
        **times,
        "imbalance": imbalance,
    }


def _success(trust: Trust, service: Service, chains: Chains) -> float:
    """Return the mean, over chains, of the chance that every hop is trusted enough."""
    onward = dict.fromkeys(chains.steps[-1], 1.0)
    for step, nodes in reversed(list(zip(service.steps, chains.steps[:-1], strict=False))):
        passes = NormalDist(step.threshold.mean, step.threshold.sd).cdf
        for a in nodes:
            onward[a] = math.fsum(passes(trust[a][b]) * onward[b] for b in chains.following[a])
    return math.fsum(onward[node] for node in chains.steps[0]) / chains.count


def _mean_gap(values: Iterable[float]) -> float:
    """Return the mean absolute difference over all pairs, without visiting each.

    >>> _mean_gap([0, 3, 6])
    4.0
    """
    ordered = sorted(values)
    count = len(ordered)
    # The gap above the k lowest values lies between k * (count - k) pairs.
    total = math.fsum((ordered[k] - ordered[k - 1]) * k * (count - k) for k in range(1, count))
    return total / max(1, math.comb(count, 2))


def _latencies(
    network: Network, service: Service, chains: Chains
) -> tuple[float, float, list[int]]:
    """Return the mean and the worst latency of the chains in ms, and the slowest chain."""
    count, mean = chains.count, 0.0
    latest: dict[int, float] = dict.fromkeys(chains.steps[0], 0.0)
    previous: dict[int, int] = {}
    for step, nodes in zip(service.steps, chains.steps, strict=True):
        for node in nodes:
            seconds = chains.load(node) * (step.work or 0) / _cpu(network, node)
            latest[node] += seconds
            mean += chains.load(node) / count * seconds
        if nodes is chains.steps[-1]:
            break
        following = {node: chains.following[node] for node in nodes}
        for a, b, shared, fixed in transfers(network, following, step.payload or 0):
            seconds = chains.load(a) * shared + fixed
            mean += chains.arriving[a] * chains.leaving[b] / count * seconds
            if latest[a] + seconds > latest.get(b, -1):
                latest[b], previous[b] = latest[a] + seconds, a

    slowest = [max(chains.steps[-1], key=latest.__getitem__)]
    while slowest[0] in previous:
        slowest.insert(0, previous[slowest[0]])
    return 1000 * mean, 1000 * latest[slowest[-1]], slowest


def _cpu(network: Network, node: int) -> float:
    if math.isnan(cpu := float(network.cpu[node])):
        raise InputError(
            f"{network.source}: node {network.ids[node]!r} has no 'cpu'; add it, in GFLOPS,"
            " or give --cpu"
        )
    if cpu == 0:
        raise Violation(f"node {network.ids[node]!r} has a cpu of 0, so it can do no work")
    return cpu
