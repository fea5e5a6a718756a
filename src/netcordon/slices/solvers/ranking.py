"""The literature's baselines: rank the nodes of both graphs, then match best to best.

Only the choice of hosts is theirs. Links go through the same router as every other solver's.
"""

from collections.abc import Callable

import numpy as np

from netcordon.network.model import Floats, Indices
from netcordon.slices.draft import Draft
from netcordon.slices.refusals import Refusal

Rank = Callable[[Floats, Indices, Floats], Floats]
"""Scores a graph's nodes, given their CPU, its links' ends and their bandwidth."""

_DAMPING = 0.85
_TOLERANCE = 1e-5


def grc(draft: Draft) -> Refusal | None:
    """Global resource capacity (Gong et al., INFOCOM 2014)."""
    return _match(draft, global_resource_capacity)


def nrm(draft: Draft) -> Refusal | None:
    """The node ranking metric (Zhang et al., IEEE IoT Journal 2018)."""
    return _match(draft, lambda cpu, ends, bandwidth: cpu * _adjacent(len(cpu), ends, bandwidth))


def random(draft: Draft) -> Refusal | None:
    """Any open host, with equal chances."""
    return _match(draft, lambda cpu, ends, bandwidth: draft.rng.random(len(cpu)))


def global_resource_capacity(cpu: Floats, ends: Indices, bandwidth: Floats) -> Floats:
    """Return PageRank with restarts in proportion to CPU, and steps in proportion to bandwidth."""
    share: Floats = cpu / (cpu.sum() or 1)
    tails, heads = ends.ravel(), ends[:, ::-1].ravel()
    total = _adjacent(len(cpu), ends, bandwidth)
    step = _DAMPING * np.repeat(bandwidth, 2) / np.where(total > 0, total, 1)[tails]
    rank = share
    while True:
        earlier = rank
        rank = (1 - _DAMPING) * share + np.bincount(heads, step * rank[tails], len(cpu))
        if np.linalg.norm(rank - earlier) < _TOLERANCE:
            return rank


def _adjacent(count: int, ends: Indices, bandwidth: Floats) -> Floats:
    return np.bincount(ends.ravel(), np.repeat(bandwidth, 2), count).astype(np.float64)


def _rounded(scores: Floats) -> Floats:
    """Keep ties as ties, whatever rounding errors the units bring."""
    rounded: Floats = (scores / (scores.max() or 1)).round(10)
    return rounded


def _match(draft: Draft, rank: Rank) -> Refusal | None:
    links = draft.demand.links
    ends = np.column_stack([links["source"], links["target"]])
    need = _rounded(rank(draft.demand.cpu, ends, links["bandwidth"]))
    offer = _rounded(rank(draft.free_cpu, draft.network.links, draft.free_bandwidth))
    for function in np.argsort(-need, kind="stable"):
        name, is_open = draft.request.nodes[function].id, draft.open_hosts(function)
        if not is_open.any():
            return Refusal("search", f"the nodes ranked before {name!r} left no host open to it")
        host = int(np.where(is_open, offer, -np.inf).argmax())
        if not draft.assign(function, host):
            return Refusal(
                "search",
                f"the links of node {name!r} have no paths from its best-ranked host,"
                f" {draft.network.ids[host]!r}",
            )
    return None
