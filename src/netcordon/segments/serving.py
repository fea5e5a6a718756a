"""Who is served: one chain for each service, on nodes of its own, of the greatest total weight.

Load only slows a chain, so a set of services can be served exactly when each can have one chain.
"""

from collections.abc import Collection, Iterable
from math import isclose
from time import perf_counter

import numpy as np

from netcordon.network.model import Floats, Indices
from netcordon.segments.chains import edges_of, find_chain
from netcordon.segments.kernels.state import NONE
from netcordon.segments.kernels.utility import outranks
from netcordon.segments.problem import Chains, Problem
from netcordon.segments.repair import select_and_repair

MAX_PACKED = 3_000
"""The most candidates that the integer program is given."""
_SAMPLES = 20
_TIES, _TIE_CANDIDATES = 8, 50_000
_TAKING_PRICE = 1000.0
_RIVALS_NAMED = 5


def first_chains(problem: Problem, holders: Indices | None = None) -> Chains:
    """Return a chain for each service that is to be served, and record why the others are not.

    `holders` gives the service that holds each node now, or NONE. A chain takes another service's
    node only if that lets more weight be served. A service in the present plan keeps one of its
    chains if it can.
    """
    if problem.inheritance:
        return problem.inheritance.chains
    contest = _Contest(problem, holders)
    chains = contest.extend({}, contest.entrants)
    if len(chains) == len(contest.entrants) and not contest.takes_nodes(chains):
        return chains
    chains, is_proved = contest.settle(chains)
    if holders is None:
        chains = contest.break_ties(chains)
    explain_unserved(problem, edges_of(chains), is_proved)
    return chains


def explain_unserved(problem: Problem, chosen: Indices, is_proved: bool) -> None:
    """Give a reason for each service that has candidates, but none among those chosen."""
    lack = "it has no chain" if is_proved else "no chain was found"
    user = np.full(len(problem.state.owner), NONE)
    user[problem.senders[chosen]] = user[problem.receivers[chosen]] = problem.service_of[chosen]
    for s in set(range(len(problem.services))) - set(user.tolist()) - set(problem.reasons):
        span = problem.span(s)
        users = np.union1d(user[problem.senders[span]], user[problem.receivers[span]])
        rivals = [repr(problem.services[rival].name) for rival in users[users != NONE]]
        if len(rivals) > _RIVALS_NAMED + 1:
            rivals[_RIVALS_NAMED:] = [f"and {len(rivals) - _RIVALS_NAMED} others"]
        is_open, prices = np.ones(len(user), np.bool_), np.zeros(span.stop - span.start)
        if rivals and find_chain(problem, s, is_open, prices) is not None:
            why = (
                f"on the providers left by {', '.join(rivals)}; add providers, or raise its weight"
            )
        else:
            timely = " within max_latency" if problem.services[s].max_latency else ""
            why = f"with a different node for each step{timely}; add providers of the repeated type"
        problem.reasons[s] = f"{lack} {why}"


class _Contest:
    """The services that could each be served, the heaviest first, and what each link costs them."""

    def __init__(self, problem: Problem, holders: Indices | None) -> None:
        state, self.problem = problem.state, problem
        roles, edges = state.roles, state.edges
        self.weights: Floats = state.services["weight"]
        by_weight = np.argsort(-self.weights, kind="stable").tolist()
        self.entrants: list[int] = [s for s in by_weight if s not in problem.reasons]
        self.holders = np.full(len(state.owner), NONE) if holders is None else holders
        holder = self.holders[roles["node"]]
        self.is_foreign = (holder != NONE) & (holder != roles["service"])
        self.prices: Floats = np.zeros(len(edges))
        if holders is not None:
            use = _TAKING_PRICE * self.is_foreign + (roles["edit"] > 0) + (state.flows["load"] == 0)
            ends = (use * roles["is_first"])[edges["source"]] + use[edges["target"]]
            self.prices = ends + (edges["edit"] > 0) + ~edges["is_selected"]

    def takes_nodes(self, chains: Chains) -> bool:
        edges = self.problem.state.edges[edges_of(chains)]
        return bool((self.is_foreign[edges["source"]] | self.is_foreign[edges["target"]]).any())

    def extend(self, chains: Chains, order: Collection[int]) -> Chains:
        """Add a chain for each service in turn, at first only on nodes that no other holds."""
        problem, chains = self.problem, dict(chains)
        for may_take in (False, True) if self.is_foreign.any() else (True,):
            for s in order:
                if s not in chains:
                    is_open, used = may_take | np.isin(self.holders, (NONE, s)), edges_of(chains)
                    is_open[problem.senders[used]] = is_open[problem.receivers[used]] = False
                    chain = find_chain(problem, s, is_open, self.prices[problem.span(s)])
                    if chain is not None:
                        chains[s] = chain
        return chains

    def settle(self, chains: Chains) -> tuple[Chains, bool]:
        """Improve on chains found in turn. Also return whether none can serve more weight."""
        started = perf_counter()
        from netcordon.segments.packing import pack, shortlist  # SciPy's solver is slow to import.

        self.problem.loading_seconds += perf_counter() - started
        listed, is_bound = shortlist(self.problem, self.entrants)
        if self._lead(listed, chains) > 0:
            other = self.extend(self.extend({}, listed), self.entrants)
            chains = other if self._lead(other, chains) > 0 else chains
        is_proved = is_bound and self._lead(listed, chains) <= 0
        if is_proved and not self.takes_nodes(chains):
            return chains, True
        is_whole = len(self.prices) <= MAX_PACKED
        pool = np.arange(len(self.prices)) if is_whole else self._sample(chains)
        if len(pool):
            packed, is_best = pack(self.problem, pool, self.prices[pool])
            is_proved |= is_best and is_whole
            packed = self.extend(packed, self.entrants)  # With any too light for it to notice.
            saving = self.prices[edges_of(chains)].sum() - self.prices[edges_of(packed)].sum()
            if (self._lead(packed, chains), saving) > (0, 0):
                chains = packed
        return chains, is_proved

    def break_ties(self, chains: Chains) -> Chains:
        """Try unserved services in place of others of as much weight, and keep the most useful."""
        problem, totals = self.problem, None
        tries = min(_TIES, _TIE_CANDIDATES // len(self.prices))
        for s in [s for s in self.entrants if s not in chains][:tries]:
            for order in (list(chains), list(chains)[::-1]):
                other = self.extend({}, [s, *order, *self.entrants])
                if other.keys() == chains.keys() or self._lead(other, chains) < 0:
                    continue
                if totals is None:
                    problem.select(select_and_repair(problem, chains))
                    totals = problem.state.totals.copy()
                problem.select(select_and_repair(problem, other))
                if outranks(problem.state, totals):
                    chains, totals = other, problem.state.totals.copy()
        return chains

    def _lead(self, these: Iterable[int], those: Iterable[int]) -> float:
        """Return how much more these services weigh than those."""
        ours, theirs = set(these), set(those)
        won, lost = self.weights[[*ours - theirs]].sum(), self.weights[[*theirs - ours]].sum()
        return 0.0 if isclose(won, lost, rel_tol=1e-11) else float(won - lost)

    def _sample(self, chains: Chains) -> Indices:
        """Return the edges of these chains, and of a few more for each service, far apart."""
        problem, found = self.problem, [edges_of(chains)]
        is_open, uses = np.ones(len(self.holders), np.bool_), np.zeros(len(self.holders))
        steps = sum(len(problem.services[s].steps) for s in self.entrants)
        for s in self.entrants * min(_SAMPLES, MAX_PACKED // steps):
            span = problem.span(s)
            prices = self.prices[span] + uses[problem.senders[span]] + uses[problem.receivers[span]]
            if (chain := find_chain(problem, s, is_open, prices)) is not None:
                found.append(chain)
                uses[np.union1d(problem.senders[chain], problem.receivers[chain])] += 1
        return np.unique(np.concatenate(found))
