"""Applying the filters to a lesson's graph (Eq. 27)."""

from dataclasses import fields, replace
from functools import cached_property
from math import inf

import numpy as np

from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.chains import edges_of, find_chain
from netcordon.segments.kernels.state import NONE
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.lessons import Lesson
from netcordon.segments.legd.options import Filters
from netcordon.segments.problem import Chains
from netcordon.segments.providers import Providers
from netcordon.segments.repair import trim

_RULES = [each for each in fields(Filters) if each.name != "temperature"]


class Sieve:
    """A lesson under filters.

    Attributes:
        filters: Those in force. One that would leave a service without a chain is not.
        dropped: The names of those.
        chains: A chain for each service, which no filter in force touches.
    """

    def __init__(self, lesson: Lesson, filters: Filters) -> None:
        self.graph, self.chains = lesson.graph, lesson.chains
        self.filters = Filters(temperature=filters.temperature)
        self.dropped: list[str] = []
        self._vertices = np.zeros(len(self.graph.roles), np.bool_)
        self._arcs = np.zeros(len(self.graph.edges), np.bool_)
        for rule in _RULES:
            if (setting := getattr(filters, rule.name)) and filters.temperature:
                vertices, arcs = self._catch(rule.name, setting)
                if (chains := self._chains_without(self._caught(vertices, arcs))) is None:
                    self.dropped.append(rule.name)
                else:
                    self._vertices, self._arcs, self.chains = vertices, arcs, chains
                    self.filters = replace(self.filters, **{rule.name: setting})
        self.is_caught = self._caught(self._vertices, self._arcs)

    def draw(self, count: int, rng: np.random.Generator) -> list[Graph]:
        """Return a graph for each sample. Below a temperature of 1, they differ."""
        if not self.is_caught.any():
            return [self.graph] * count
        if self.filters.temperature == 1:
            return [self.graph.within(~self.is_caught)] * count

        def obeyed(flags: Flags) -> Flags:
            return flags & (rng.random(len(flags)) < self.filters.temperature)

        caught = (self._caught(obeyed(self._vertices), obeyed(self._arcs)) for _ in range(count))
        return [self.graph.within(~each) for each in caught]

    def passing(self, plan: Indices) -> Indices:
        """Return a valid plan less what the filters catch, still valid and serving the same."""
        is_caught = np.isin(plan, self.graph.edges[self.is_caught])
        return trim(self.graph.problem, plan[~is_caught], self.chains) if is_caught.any() else plan

    def _caught(self, vertices: Flags, arcs: Flags) -> Flags:
        graph = self.graph
        is_caught: Flags = (arcs | vertices[graph.tails] | vertices[graph.heads]) & graph.is_free
        return is_caught & ~self._is_in_force

    @cached_property
    def _is_in_force(self) -> Flags:
        """The arcs of the plan being maintained. Filters judge only what would be added to it."""
        roles, edges = self.graph.problem.state.roles, self.graph.problem.state.edges
        # The arc to a phantom is no edit itself, so its provider's tells.
        is_old = (edges["edit"] <= 0) & (roles["edit"][edges["source"]] < 0)
        return self.graph.marking(np.flatnonzero(is_old))

    def _catch(self, rule: str, setting: float) -> tuple[Flags, Flags]:
        """Return the vertices and arcs that one more rule would leave caught."""
        graph, network = self.graph, self.graph.problem.network
        if rule == "chain":
            return self._vertices, self._arcs | (graph.edges == NONE)
        if rule == "trust":
            return self._vertices, self._arcs | (self._trust < setting)
        if rule == "functional":
            kinds, is_caught = Providers(network).by_type, np.ones(len(network.ids), np.bool_)
            for kind in {str(step.type) for each in graph.problem.services for step in each.steps}:
                is_caught[kinds.get(kind, [])] = False
        else:  # A node that lacks the figure passes.
            is_caught = (network.cpu if rule == "cpu" else Providers(network).power) < setting
        return self._vertices | np.tile(is_caught, 2)[graph.nodes], self._arcs

    @cached_property
    def _trust(self) -> Floats:
        """Each arc's trust. The arc to a phantom has none, and passes."""
        graph, network = self.graph, self.graph.problem.network
        places = np.array([2 * len(network.ids), 1])
        listed = np.sort(network.trust_pairs, axis=1) @ places
        wanted = np.sort(graph.nodes[np.column_stack([graph.tails, graph.heads])], axis=1) @ places
        order = np.argsort(listed)
        found = order[np.searchsorted(listed, wanted, sorter=order) % len(order)]
        return np.where(listed[found] == wanted, network.trust[found], 1.0)

    def _chains_without(self, is_caught: Flags) -> Chains | None:
        problem, chains = self.graph.problem, dict(self.chains)
        prices = np.zeros(len(problem.senders))
        prices[self.graph.edges[is_caught & (self.graph.edges != NONE)]] = inf
        for s in [s for s, chain in chains.items() if prices[chain].any()]:
            del chains[s]
            is_open, taken = np.ones(len(problem.state.owner), np.bool_), edges_of(chains)
            is_open[problem.senders[taken]] = is_open[problem.receivers[taken]] = False
            own = prices[problem.span(s)]
            if problem.inheritance:  # Only among the providers that it may take.
                roles, edges = problem.state.roles, problem.state.edges[problem.span(s)]
                is_allowed = (
                    roles["is_allowed"][edges["source"]] & roles["is_allowed"][edges["target"]]
                )
                own = np.where(is_allowed, own, inf)
            if (chain := find_chain(problem, s, is_open, own)) is None:
                return None
            chains[s] = chain
        return chains
