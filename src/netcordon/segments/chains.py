"""Finding one chain for a service, within its limit and with a different node at each step."""

from itertools import pairwise
from math import inf

import numpy as np

from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.kernels.state import SLACK
from netcordon.segments.problem import Chains, Problem

_TRIES_PER_STEP = 20


def edges_of(chains: Chains) -> Indices:
    return np.concatenate([np.zeros(0, np.int64), *chains.values()])


def find_chain(problem: Problem, s: int, is_open: Flags, prices: Floats) -> Indices | None:
    """Return a cheap chain over open nodes, the quicker of equals, or None if none is found.

    `prices` has one for each of the service's edges, infinite for those that may not be used. Only
    a repeated type can hide a chain.
    """
    for each in (prices, np.where(prices < inf, 0, inf)) if prices.any() else (prices,):
        if (chain := _Walk(problem, s, is_open, each).find()) is not None:
            return chain
    return None


def delays(problem: Problem, edges: Indices | slice) -> Floats:
    """Return the ms that each edge adds to a lone chain, with the work at its ends counted once."""
    roles, chosen = problem.state.roles, problem.state.edges[edges]
    source, work = chosen["source"], roles["work"]
    own = roles["is_first"][source] * work[source] + work[chosen["target"]]
    delay: Floats = own + chosen["shared"] + chosen["fixed"]
    return delay


class _Walk:
    """A depth-first search from the last step back, led by the least price and time to come."""

    def __init__(self, problem: Problem, s: int, is_open: Flags, prices: Floats) -> None:
        state, service, span = problem.state, problem.state.services[s], problem.span(s)
        self.state, self.first, self.prices = state, span.start, prices
        self.senders, self.receivers = problem.senders[span], problem.receivers[span]
        self.sources, targets = state.edges["source"][span], state.edges["target"][span]
        is_usable = is_open[self.senders] & is_open[self.receivers] & (prices < inf)
        self.delays = np.where(is_usable, delays(problem, span), inf)
        self.limit = min(service["limit"] * SLACK, np.finfo(float).max)
        self.is_used = np.zeros(len(is_open), np.bool_)
        self.tries = _TRIES_PER_STEP * int(service["steps"])

        layers = state.layers[service["first_layer"] : service["last_layer"] + 1]
        bounds = np.searchsorted(self.sources, layers["first_role"]).tolist()
        self.last_hop = np.arange(*bounds[-2:])
        self.earliest = np.where(state.roles["is_first"], 0, inf)
        self.cheapest = self.earliest.copy()
        costs = np.where(is_usable, prices, inf)
        for least, cost in ((self.earliest, self.delays), (self.cheapest, costs)):
            for hop in (slice(*pair) for pair in pairwise(bounds[:-1])):
                np.minimum.at(least, targets[hop], least[self.sources[hop]] + cost[hop])

    def find(self) -> Indices | None:
        chain = self._ending_in(self.last_hop, 0.0)
        return None if chain is None else self.first + np.array(chain)

    def _ending_in(self, edges: Indices, rest: float) -> list[int] | None:
        """Return the start of a chain, up to one of these edges, given the ms that follow it."""
        through = self.earliest[self.sources[edges]] + self.delays[edges] + rest
        fits = (through <= self.limit) & ~self.is_used[self.senders[edges]]
        edges, through = edges[fits], through[fits]
        price = self.cheapest[self.sources[edges]] + self.prices[edges]
        for e in edges[np.lexsort((through, price))]:
            role = self.state.roles[self.sources[e]]
            if role["is_first"]:
                return [e]
            if self.tries == 0:
                break
            self.tries -= 1
            into = self.state.incoming[role["first_in"] : role["end_in"]] - self.first
            self.is_used[self.receivers[e]] = True
            start = self._ending_in(into, rest + self.delays[e])
            self.is_used[self.receivers[e]] = False
            if start is not None:
                return [*start, e]
        return None
