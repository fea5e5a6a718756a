"""Laying every service's candidates out in the arrays that the kernels work on."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

import numpy as np

from netcordon.compiled import Records, records
from netcordon.segments.candidates import Candidates
from netcordon.segments.kernels import state as layouts
from netcordon.segments.kernels.state import NONE, State
from netcordon.segments.providers import Providers
from netcordon.segments.services import Service


def new_state(
    providers: Providers, services: Sequence[Service], found: dict[int, Candidates]
) -> State:
    """Return a state with nothing selected. Edges are in order of service, step and sender."""
    table = records(len(services), layouts.SERVICE)
    layers: list[tuple[int, int, int, int]] = []
    role_parts, edge_parts = [records(0, layouts.ROLE)], [records(0, layouts.EDGE)]
    imbalance = np.concatenate([providers.imbalance, np.zeros(len(providers.imbalance))])
    for s, service in enumerate(services):
        first_layer = len(layers)
        if s in found:
            hops = found[s].hops
            ends = [hops[0].sources, *(hop.targets for hop in hops)]
            members = [np.flatnonzero(np.bincount(nodes)) for nodes in ends]
            for step, (nodes, work) in enumerate(zip(members, found[s].work, strict=True)):
                roles = records(len(nodes), layouts.ROLE)
                roles["node"], roles["layer"], roles["service"] = nodes, len(layers), s
                roles["work"], roles["imbalance"] = work[nodes], imbalance[nodes]
                roles["is_first"], roles["is_last"] = step == 0, step == len(hops)
                first = layers[-1][1] if layers else 0
                layers.append((first, first + len(nodes), s, 0))
                role_parts.append(roles)
            for step, (hop, (near, far)) in enumerate(zip(hops, pairwise(members), strict=True)):
                edges = records(len(hop.sources), layouts.EDGE)
                edges["source"] = layers[first_layer + step][0] + np.searchsorted(near, hop.sources)
                edges["target"] = layers[first_layer + step][1] + np.searchsorted(far, hop.targets)
                edges["shared"], edges["fixed"], edges["success"] = hop[2:]
                edge_parts.append(edges[np.lexsort((hop.targets, hop.sources))])
        fanout = min(service.max_fanout or inf, 2**31 - 1)
        limits = (service.max_latency or inf, *service.alpha, service.weight)
        table[s] = (*limits, len(service.steps), fanout, first_layer, len(layers) - 1, 0, False, 0)

    # A longer chain hangs on more links, each of which carries more chains. The power is fitted.
    table["leverage"] = (((table["steps"] - 1) / 2) ** 1.6).clip(1, 5)
    # Only the weights' ratios matter, and the kernels' tolerances suit a least weight of 1.
    table["weight"] /= max(table["weight"].min(), table["weight"].max() / 1e100)
    roles = np.concatenate(role_parts, dtype=layouts.ROLE)
    edges = np.concatenate(edge_parts, dtype=layouts.EDGE)
    roles["is_allowed"] = True
    header = records(1, layouts.HEADER)
    header["low_layer"], header["high_layer"] = len(layers), NONE
    return State(
        header=header,
        services=table,
        totals=records(len(services), layouts.TOTAL),
        layers=np.array(layers, layouts.LAYER),
        roles=roles,
        flows=records(len(roles), layouts.FLOW),
        edges=edges,
        incoming=_rows(roles, edges, "target", "in"),
        outgoing=_rows(roles, edges, "source", "out"),
        owner=np.full(len(imbalance), NONE, np.int32),
        queue=np.zeros(len(roles), np.int32),
        # A move drops each edge at most once, besides the few that it adds, or else selects anew.
        toggled=np.zeros(3 * len(edges) + 8192, np.int32),
        saved_roles=np.zeros(len(roles), np.int32),
        saved_flows=records(len(roles), layouts.FLOW),
        saved_services=np.zeros(len(services), np.int32),
        saved_totals=records(len(services), layouts.TOTAL),
        pending=np.zeros(len(edges), np.int32),
    )


def _rows(roles: Records, edges: Records, end: str, side: str) -> Records:
    """Return the edges in order of one end, and tell roles and edges their rows."""
    order = np.argsort(edges[end], kind="stable").astype(np.int32)
    starts = np.searchsorted(edges[end][order], np.arange(len(roles) + 1))
    roles[f"first_{side}"], roles[f"end_{side}"] = starts[:-1], starts[1:]
    edges[f"{side}_row"][order] = np.arange(len(order))
    return order
