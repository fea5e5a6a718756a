"""A problem as the denoiser sees it: the physical and trust layers fused on one graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.chains import delays
from netcordon.segments.kernels.state import NONE
from netcordon.segments.legd.kernels.readings import Sight
from netcordon.segments.problem import Problem

Features = NDArray[np.float32]

VERTEX_CONDITIONS, ARC_CONDITIONS = 20, 7


@dataclass(frozen=True, eq=False)
class Graph:
    """A vertex for each role, and an arc for each candidate link.

    In paper mode every other trust pair is an arc too, which no chain can use. Such arcs, and the
    vertices that only they need, have NONE in `edges` and `roles`.
    """

    problem: Problem
    roles: Indices
    nodes: Indices
    """Each vertex's position in the network. A one-step service's phantoms come after its last."""
    vertex_conditions: Features
    edges: Indices
    tails: Indices
    heads: Indices
    arc_conditions: Features
    is_free: Flags
    """The arcs that are to be decided. The others are shown as they are in `kept`."""
    kept: Indices
    """The candidates that every sample includes."""

    @cached_property
    def sight(self) -> Sight:
        state = self.problem.state
        wanted = np.zeros(len(state.edges), np.bool_)
        wanted[self.kept] = True
        scratch = (np.zeros(len(each)) for each in (state.roles, state.roles, state.owner))
        return Sight(self.roles, self.edges, wanted, *scratch)

    def marking(self, chosen: Indices) -> Flags:
        """Return which arcs are these candidates."""
        return np.isin(self.edges, chosen)

    def candidates(self, selected: Flags, confidence: Floats) -> Indices:
        """Return a sample's links, the surest first, so that they win any conflict."""
        arcs = np.flatnonzero(selected & self.is_free & (self.edges != NONE))
        return np.concatenate([self.kept, self.edges[arcs[np.argsort(-confidence[arcs])]]])

    def within(self, is_open: Flags, plan: Indices | None = None) -> "Graph":
        """Return the graph with only the open arcs left to decide. The rest stay as in `plan`."""
        is_free = self.is_free & is_open
        kept = self.kept if plan is None else np.setdiff1d(plan, self.edges[is_free])
        is_near = np.zeros(len(self.roles), np.bool_)
        is_near[self.tails[is_free]] = is_near[self.heads[is_free]] = True
        is_shown = is_free | self.marking(kept) & (is_near[self.tails] | is_near[self.heads])
        is_near[self.tails[is_shown]] = is_near[self.heads[is_shown]] = True
        renumbered = is_near.cumsum() - 1
        return replace(
            self,
            roles=self.roles[is_near],
            nodes=self.nodes[is_near],
            vertex_conditions=self.vertex_conditions[is_near],
            edges=self.edges[is_shown],
            tails=renumbered[self.tails[is_shown]],
            heads=renumbered[self.heads[is_shown]],
            arc_conditions=self.arc_conditions[is_shown],
            is_free=is_free[is_shown],
            kept=kept,
        )


def fuse(problem: Problem) -> Graph:
    """Return a problem's whole graph. Times are shares of the limit, so that any scale fits."""
    roles, edges = problem.state.roles, problem.state.edges
    graph = Graph(
        problem,
        roles=np.arange(len(roles)),
        nodes=roles["node"].astype(np.int64),
        vertex_conditions=_role_conditions(problem),
        edges=np.arange(len(edges)),
        tails=edges["source"].astype(np.int64),
        heads=edges["target"].astype(np.int64),
        arc_conditions=_edge_conditions(problem),
        is_free=np.ones(len(edges), np.bool_),
        kept=np.zeros(0, np.int64),
    )
    return _with_idle_pairs(graph) if problem.options.paper else graph


def _role_conditions(problem: Problem) -> Features:
    state = problem.state
    roles, layers, services = state.roles, state.layers, state.services[state.roles["service"]]
    sizes = layers["end_role"] - layers["first_role"]
    narrowest = np.full(len(state.services), np.inf)
    np.minimum.at(narrowest, layers["service"], sizes)
    narrowest = narrowest[roles["service"]]
    alphas = sum(services[f"{name}_weight"] for name in ("speed", "chain", "balance")) + 1e-30
    weights = state.services["weight"]
    return _table(
        *_times(roles["work"] / services["limit"]),
        roles["imbalance"] * 4,
        roles["is_first"],
        roles["is_last"],
        (roles["layer"] - services["first_layer"]) / services["steps"],
        np.log(services["steps"] / 3),
        np.log1p(roles["end_in"] - roles["first_in"]) - 1,
        np.log1p(roles["end_out"] - roles["first_out"]) - 1,
        np.log(sizes[roles["layer"]] / narrowest),
        2 / narrowest,
        np.log(np.bincount(roles["node"])[roles["node"]]),
        np.log(services["weight"] / weights.mean()),
        np.isinf(services["limit"]),
        1 / services["max_fanout"],
        2 * services["speed_weight"] / alphas,
        2 * services["balance_weight"] / alphas,
        roles["edit"] * _edit_prices(problem)[roles["service"]],
        services["limits_mean"],
        np.zeros(len(roles)),  # Whether it is idle.
    )


def _edge_conditions(problem: Problem) -> Features:
    edges = problem.state.edges
    limits = problem.state.services["limit"][problem.service_of]
    return _table(
        4 * (edges["success"] - 0.85),
        *_times(edges["shared"] / limits),
        4 * edges["fixed"] / limits,
        5 * delays(problem, slice(None)) / limits - 1,
        edges["edit"] * _edit_prices(problem)[problem.service_of],
        np.zeros(len(edges)),  # Whether it is idle.
    )


def _edit_prices(problem: Problem) -> Floats:
    """Return what an edit costs each service, beside the worth of a chain, between 0 and 3."""
    cost = problem.state.header["change_cost"][0]
    prices: Floats = 3 * cost / (cost + problem.state.services["chain_weight"] + 1e-30)
    return prices


def _times(shares: Floats) -> tuple[Floats, Floats]:
    return 20 * shares - 1, np.log(20 * shares + 0.1)


def _table(*columns: ArrayLike) -> Features:
    table: Features = np.column_stack(columns).clip(-4, 4).astype(np.float32)
    return table


def _with_idle_pairs(graph: Graph) -> Graph:
    network, count = graph.problem.network, len(graph.problem.state.owner)
    ends = np.sort([graph.problem.senders, graph.problem.receivers], axis=0)
    pairs = np.sort(network.trust_pairs, axis=1)
    pairs = pairs[~np.isin(pairs[:, 0] * count + pairs[:, 1], ends[0] * count + ends[1])]
    idle = np.setdiff1d(pairs, graph.nodes)
    nodes = np.concatenate([graph.nodes, idle])
    vertex_of = np.zeros(count, np.int64)
    vertex_of[nodes] = np.arange(len(nodes))

    def extended(table: Features, rows: int) -> Features:
        added = np.zeros((rows, table.shape[1]), np.float32)
        added[:, -1] = 1
        return np.concatenate([table, added])

    return replace(
        graph,
        roles=np.pad(graph.roles, (0, len(idle)), constant_values=NONE),
        nodes=nodes,
        vertex_conditions=extended(graph.vertex_conditions, len(idle)),
        edges=np.pad(graph.edges, (0, len(pairs)), constant_values=NONE),
        tails=np.concatenate([graph.tails, vertex_of[pairs[:, 0]]]),
        heads=np.concatenate([graph.heads, vertex_of[pairs[:, 1]]]),
        arc_conditions=extended(graph.arc_conditions, len(pairs)),
        is_free=np.pad(graph.is_free, (0, len(pairs)), constant_values=True),
    )
