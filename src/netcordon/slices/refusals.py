"""Why a request does not fit: proofs by narrowing down the hosts that each function could take."""

from functools import cached_property
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from netcordon.network.model import Flags, Floats, Indices
from netcordon.slices.demand import Demand
from netcordon.slices.draft import Draft
from netcordon.slices.requests import Cause

# More than the tolerance of the rules, so that a proof holds for anyone's placement.
_SLACK = 1 + 2e-9
_MOST_REVISIONS = 400
_FEW_HOSTS = 256
_NEARLY_ALL = 0.9


class Refusal(NamedTuple):
    cause: Cause
    reason: str


class _Proved(Exception):
    """Carries the Refusal out of the narrowing."""


class Resources:
    """The capacity that a proof is about: all of the network's, or what is free now."""

    def __init__(self, draft: Draft, is_empty: bool, slack: float = _SLACK) -> None:
        self._draft, self.is_empty = draft, is_empty
        self.network, self.colocate = draft.network, draft.options.colocate
        self.cpu: Floats
        self.bandwidth: Floats
        self.cpu, self.bandwidth = (
            part["capacity"] * slack - (0 if is_empty else part["used"])
            for part in (draft.state.nodes, draft.state.links)
        )

    @cached_property
    def stated(self) -> "Resources":
        """The same without the tolerance, for the figures in reasons."""
        return Resources(self._draft, self.is_empty, slack=1)

    @cached_property
    def strength(self) -> Floats:
        """The bandwidth of each node's links together."""
        both_ends = np.repeat(np.maximum(self.bandwidth, 0), 2)
        return np.bincount(self.network.links.ravel(), both_ends, len(self.cpu)).astype(np.float64)

    @cached_property
    def widest(self) -> Floats:
        """The bandwidth of each node's widest link; negative if it has none."""
        widest = np.full(len(self.cpu), -1.0)
        np.maximum.at(widest, self.network.links.ravel(), np.repeat(self.bandwidth, 2))
        return widest

    @property
    def most(self) -> str:
        return "the most" if self.is_empty else "the most free"


def narrow(demand: Demand, resources: Resources) -> Flags | Refusal:
    """Return the hosts that each function could still take, or the proof that one has none.

    No host of a valid placement is ever ruled out. The cost is O(functions x nodes), plus a
    bounded number of shortest-path searches if the request limits hosts, latency or trust.
    """
    try:
        domains = _hosts_with_cpu(demand, resources)
        if not resources.colocate:
            _require_links(demand, resources, domains)
        if demand.is_limited:
            _propagate(demand, resources, domains)
        if not resources.colocate:
            _require_distinct_hosts(demand, domains)
    except _Proved as proof:
        cause, reason = proof.args
        return Refusal(cause, f"impossible: {reason}" if resources.is_empty else reason)
    return domains


def _hosts_with_cpu(demand: Demand, resources: Resources) -> Flags:
    allowed = np.repeat([~resources.network.quarantined], len(demand.cpu), axis=0)
    for restricted, hosts in demand.choices.items():
        allowed[restricted] &= np.isin(np.arange(allowed.shape[1]), hosts)
    domains: Flags = allowed & (resources.cpu >= demand.cpu[:, None])
    if (function := _first_empty(domains)) is not None:
        node = demand.request.nodes[function]
        if not allowed[function].any():
            raise _Proved("hosts", f"node {node.id!r} has no allowed host that is not quarantined")
        raise _Proved(
            "cpu",
            f"node {node.id!r} needs {node.cpu:.10g} CPU; {resources.most} on any allowed host is"
            f" {_shown(resources.stated.cpu[allowed[function]].max(), node.cpu)}",
        )
    return domains


def _require_distinct_hosts(demand: Demand, domains: Flags) -> None:
    """Check Hall's condition on the functions with the fewest hosts."""
    order = np.argsort(domains.sum(axis=1), kind="stable")
    available = np.logical_or.accumulate(domains[order]).sum(axis=1)
    if len(short := np.flatnonzero(available <= np.arange(len(order)))):
        crowd = [repr(demand.request.nodes[f].id) for f in sorted(order[: short[0] + 1])]
        names = ", ".join(crowd[:5]) + (", ..." if len(crowd) > 5 else "")
        raise _Proved(
            "hosts",
            f"{len(crowd)} nodes ({names}) need a host each without colocation, and only"
            f" {available[short[0]]} can take any of them",
        )


def _require_links(demand: Demand, resources: Resources, domains: Flags) -> None:
    """Keep the hosts whose own links could carry a function's traffic."""
    links = demand.links[demand.links["source"] != demand.links["target"]]
    total, heaviest = np.zeros(len(domains)), np.full(len(domains), -1.0)
    for end in ("source", "target"):
        np.add.at(total, links[end], links["bandwidth"])
        np.maximum.at(heaviest, links[end], links["bandwidth"])
    for needed, offer, what in (
        (heaviest, attrgetter("widest"), "on one link"),
        (total, attrgetter("strength"), "over all its links"),
    ):
        fits = domains & (offer(resources) >= needed[:, None])
        if (function := _first_empty(fits)) is not None:
            need, best = needed[function], offer(resources.stated)[domains[function]].max()
            found = f"{resources.most} at any host that could take it is {_shown(best, need)}"
            raise _Proved(
                "bandwidth",
                f"node {demand.request.nodes[function].id!r} needs {need:.10g} Mbit/s {what};"
                f" {found if best > -1 else 'no host that could take it has a usable link'}",
            )
        domains &= fits


def _propagate(demand: Demand, resources: Resources, domains: Flags) -> None:
    """Keep the hosts that some host of each peer trusts and can reach."""
    peers: list[list[tuple[int, int]]] = [[] for _ in domains]
    for edge, (source, target) in enumerate(demand.links[["source", "target"]].tolist()):
        if source != target:
            peers[source].append((target, edge))
            peers[target].append((source, edge))
    sizes, waiting, revisions = domains.sum(axis=1), set(range(len(domains))), 0
    while waiting:
        # The function with the fewest hosts rules out the most.
        near = min(waiting, key=lambda function: (sizes[function], function))
        waiting.remove(near)
        for far, edge in peers[near]:
            if (revisions := revisions + 1) > _MOST_REVISIONS:
                return
            link, (*_, bandwidth, limit) = demand.request.edges[edge], demand.links[edge].item()
            name = f"link {link.source!r} - {link.target!r}"
            if (min_trust := demand.request.min_trust) is not None:
                _keep_trusted(resources, domains[near], domains[far], min_trust, name)
            _keep_reachable(resources, domains[near], domains[far], bandwidth, limit, name)
            if (left := np.count_nonzero(domains[far])) < sizes[far]:
                sizes[far] = left
                waiting.add(far)


def _keep_trusted(resources: Resources, near: Flags, far: Flags, least: float, name: str) -> None:
    pairs = resources.network.trust_pairs[resources.network.trust >= least]
    trusted = near & resources.colocate
    trusted[pairs[:, ::-1][near[pairs]]] = True
    far &= trusted
    if not far.any():
        raise _Proved(
            "trust", f"{name} needs trust {least:.10g}; no two hosts that fit it have that"
        )


def _keep_reachable(
    resources: Resources, near: Flags, far: Flags, bandwidth: float, limit: float, name: str
) -> None:
    wide = resources.bandwidth >= bandwidth
    latency = resources.network.latency if limit < inf else np.ones(len(wide))
    usable = wide & ~np.isnan(latency)
    if np.count_nonzero(near) <= max(_FEW_HOSTS, _NEARLY_ALL * len(near) if limit < inf else 0):
        delay = _delays(resources, resources.network.links[usable], latency[usable], near)
    else:  # So many origins rule out little, and a search from them covers the network.
        delay = np.full(len(far), 0.0 if resources.colocate else latency[usable].min(initial=inf))
    quickest = delay[far].min()
    far &= (delay <= limit * _SLACK) & (delay < inf)
    if far.any():
        return
    room = f"{bandwidth:.10g} Mbit/s{'' if resources.is_empty else ' free'}"
    if quickest == inf:
        known = " and a known latency" if limit < inf else ""
        raise _Proved("bandwidth", f"{name} has no path with {room}{known} between possible hosts")
    raise _Proved(
        "latency",
        f"{name} allows {limit:.10g} ms; the quickest path with {room} between possible hosts takes"
        f" at least {quickest:.10g}",
    )


def _delays(resources: Resources, links: Indices, latency: Floats, origins: Flags) -> Floats:
    """Return a lower bound on each node's delay from an origin that could be its peer's host."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = csr_array((latency, links.T.astype(np.int32)), shape=(len(origins), len(origins)))
    delay: Floats = dijkstra(graph, False, np.flatnonzero(origins), min_only=True)
    if not resources.colocate:  # Then even an origin is reached over a link.
        arriving = np.full(len(origins), inf)
        np.minimum.at(arriving, links.ravel(), (delay[links[:, ::-1]] + latency[:, None]).ravel())
        return arriving
    return delay


def _first_empty(domains: Flags) -> int | None:
    has_host = domains.any(axis=1)
    return None if has_host.all() else int(has_host.argmin())


def _shown(amount: float, need: float) -> str:
    """Return an amount that falls short of a need, without the rounding errors of running sums."""
    return f"{amount:.10g}" if amount > 1e-9 * need else "0"
