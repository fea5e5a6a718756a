"""Every service's candidate links in one table, with the means to measure any choice of them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netcordon.compiled import Records, records
from netcordon.errors import InputError
from netcordon.network.model import Flags, Floats, Indices, Network
from netcordon.segments.candidates import Candidates, Unservable, find_candidates
from netcordon.segments.kernels import state as layouts
from netcordon.segments.kernels import utility
from netcordon.segments.kernels.state import NONE, State
from netcordon.segments.options import Options
from netcordon.segments.plans import Segment
from netcordon.segments.providers import Providers
from netcordon.segments.services import Service

MAX_CANDIDATES = 5_000_000


class Inheritance(NamedTuple):
    start: Indices
    """The plan in force, mended just enough to be valid."""
    damaged: Flags
    """The roles that lost a link, and all those of a service that lost every chain."""


class Problem:
    """What a solver is given. It answers with the positions of the candidate links to use.

    Attributes:
        senders, receivers: Each candidate's nodes, as positions in `network.ids`.
        service_of: Each candidate's position in `services`.
        reasons: Why a service, by position, cannot be served. A solver may add to it.
        inheritance: In maintenance, what is left of the plan in force; otherwise None.
    """

    def __init__(
        self,
        network: Network,
        services: Sequence[Service],
        options: Options,
        progress: Callable[[int, int], object] | None = None,
    ) -> None:
        self.network, self.services, self.options = network, services, options
        self.progress = progress or (lambda done, total: None)
        self.rng = np.random.default_rng(options.seed)
        self.reasons: dict[int, str] = {}
        self.inheritance: Inheritance | None = None
        providers = Providers(network)
        self.state = _new_state(providers, services, self._find_all(providers))
        self.state.header["random"] = self.rng.integers(2**63)
        edges, roles = self.state.edges, self.state.roles
        self.senders: Indices = roles["node"][edges["source"]].astype(np.int64)
        self.receivers: Indices = roles["node"][edges["target"]].astype(np.int64)
        self.service_of: Indices = roles["service"][edges["source"]].astype(np.int64)

    def _find_all(self, providers: Providers) -> dict[int, Candidates]:
        found, count = {}, 0
        for position, service in enumerate(self.services):
            try:
                found[position] = find_candidates(providers, service)
            except Unservable as why:
                self.reasons[position] = str(why)
                continue
            count += sum(len(hop.sources) for hop in found[position].hops)
            if count > MAX_CANDIDATES:
                raise InputError(
                    f"the services have more than the limit of {MAX_CANDIDATES:,} candidate links;"
                    " raise min_trust, or plan fewer providers at a time"
                )
        return found

    @property
    def selected(self) -> Indices:
        """The candidates in the present plan."""
        return np.flatnonzero(self.state.edges["is_selected"])

    def select(self, chosen: ArrayLike) -> Floats:
        """Make these candidates the plan, and return each service's utility: -1 if over its limit.

        A candidate is left out if it is on no chain, or if it would give a node that an earlier
        one uses a second role or too many next hops.
        """
        edges = np.ascontiguousarray(chosen).ravel()
        if len(edges) and (
            edges.dtype.kind not in "iu" or edges.min() < 0 or edges.max() >= len(self.senders)
        ):
            raise IndexError(f"candidates are whole numbers in 0..{len(self.senders) - 1}")
        utility.select(self.state, edges.astype(np.int64))
        return np.where(self.state.totals["late"] > 0, -1.0, self._utilities())

    def _utilities(self) -> Floats:
        values = np.empty(len(self.services))
        utility.utilities(self.state, values)
        return values

    def segments(self) -> tuple[Segment, ...]:
        """Return the present plan, with ids in place of positions."""
        return tuple(map(self._segment, range(len(self.services)), self._utilities().tolist()))

    def _segment(self, position: int, worth: float) -> Segment:
        service, state, ids = self.services[position], self.state, self.network.ids
        total, steps = state.totals[position], len(service.steps)
        if total["links"] == 0:
            reason = self.reasons.get(position, "the solver found no chain")
            return Segment(service.name, ((),) * steps, (), utility=0.0, chains=0, reason=reason)
        layers = state.layers[state.services[position]["first_layer"] :][:steps]
        roles = [np.arange(layer["first_role"], layer["end_role"]) for layer in layers]
        roles = [each[state.flows["load"][each] > 0] for each in roles]
        links = self.selected[self.service_of[self.selected] == position] if steps > 1 else []
        pairs = zip(self.senders[links].tolist(), self.receivers[links].tolist(), strict=True)
        chains, is_timed = float(total["chains"]), service.max_latency is not None
        return Segment(
            service=service.name,
            steps=tuple(tuple(ids[n] for n in state.roles["node"][r].tolist()) for r in roles),
            links=tuple((ids[a], ids[b]) for a, b in pairs),
            utility=worth,
            chains=round(chains),
            success=float(total["success"]) / chains,
            latency=float(total["latency"]) / chains if is_timed else None,
            worst_latency=float(state.flows["worst"][roles[-1]].max()) if is_timed else None,
            imbalance=float(total["imbalance"]) / chains / steps,
        )


def _new_state(
    providers: Providers, services: Sequence[Service], found: dict[int, Candidates]
) -> State:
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
        table[s] = (*limits, len(service.steps), fanout, first_layer, len(layers) - 1, 0)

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
