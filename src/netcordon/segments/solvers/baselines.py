"""The paper's baselines, which split the nodes into parts and allow every link within one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pymetis

from netcordon.network.model import Floats, Indices, adjacency
from netcordon.segments.kernels.utility import try_groups
from netcordon.segments.problem import Problem
from netcordon.segments.providers import Providers
from netcordon.segments.repair import everything, select_and_repair, trim
from netcordon.segments.serving import first_chains

_WEIGHT_LEVELS = 1000  # METIS takes whole numbers.


def repair(problem: Problem) -> Indices:
    """Select everything, then drop links until the plan is valid."""
    return select_and_repair(problem, first_chains(problem))


@dataclass(frozen=True)
class Partitioning:
    """Gives each service, the heaviest first, the best part of any split."""

    split: Callable[[Problem, int], Indices] | None
    """Returns each node's part, given their number. With None, the network is one part."""

    def as_it_is(self, problem: Problem) -> Indices:
        return self._solve(problem, with_repair=False)

    def repaired(self, problem: Problem) -> Indices:
        return self._solve(problem, with_repair=True)

    def _splits(self, problem: Problem) -> Iterator[Indices]:
        """The paper gives no number of parts, so the baseline has the benefit of trying many."""
        nodes, shortest = len(problem.network.ids), min(len(s.steps) for s in problem.services)
        if self.split is None:
            yield np.zeros(nodes, np.int64)
            return
        count = 2
        while count <= max(nodes // shortest, 2):
            yield self.split(problem, min(count, nodes))
            count = max(count + 1, count * 3 // 2)

    def _solve(self, problem: Problem, with_repair: bool) -> Indices:
        if not len(problem.senders):
            return np.zeros(0, np.int64)
        roles, splits = problem.state.roles, list(self._splits(problem))
        chosen = np.zeros(0, np.int64)
        for s in np.argsort(-problem.state.services["weight"], kind="stable").tolist():
            if s in problem.reasons:
                continue
            is_taken = np.isin(roles["node"], [problem.senders[chosen], problem.receivers[chosen]])
            links = everything(problem, (roles["service"] == s) & roles["is_allowed"] & ~is_taken)
            parts = (_best_part(problem, s, links, split, with_repair) for split in splits)
            worth, best = max(parts, key=lambda part: part[0])
            if worth >= 0:
                chosen = np.concatenate([chosen, best])
            else:
                problem.reasons[s] = "the baseline found no valid segment in any part"
        return chosen


def _best_part(
    problem: Problem, s: int, links: Indices, split: Indices, with_repair: bool
) -> tuple[float, Indices]:
    if not len(links):
        return -1.0, links
    part = np.tile(split, 2)  # A phantom is in its node's part.
    inside = links[part[problem.senders[links]] == part[problem.receivers[links]]]
    if with_repair:
        inside = trim(problem, inside)
    inside = inside[np.argsort(part[problem.senders[inside]], kind="stable")]
    starts = np.searchsorted(part[problem.senders[inside]], np.arange(split.max() + 2))
    worth = np.empty(len(starts) - 1)
    problem.select([])
    try_groups(problem.state, inside, starts, s, worth)
    best = worth.argmax()
    return float(worth[best]), inside[starts[best] : starts[best + 1]]


def _at_random(problem: Problem, count: int) -> Indices:
    return problem.rng.permutation(len(problem.network.ids)) % count


def _by_trust(problem: Problem, count: int) -> Indices:
    return _metis(problem, count, problem.network.trust)


def _by_resources(problem: Problem, count: int) -> Indices:
    """Keep together the pairs with the most computing and transmission power."""
    network, power = problem.network, Providers(problem.network).power
    resources = sum(_shares(np.nan_to_num(each)) for each in (network.cpu, power))
    return _metis(problem, count, np.asarray(resources)[network.trust_pairs].sum(axis=1))


def _shares(values: Floats) -> Floats:
    return np.maximum(values, 0) / (values.max(initial=0) or 1)


def _metis(problem: Problem, count: int, weights: Floats) -> Indices:
    """Split the trust graph into even parts, cutting as little weight as possible."""
    starts, peers, pairs = adjacency(problem.network.trust_pairs, len(problem.network.ids))
    if not len(pairs):
        return _at_random(problem, count)
    levels = 1 + np.round(_WEIGHT_LEVELS * _shares(weights)).astype(np.int64)
    options = pymetis.Options(seed=int(problem.rng.integers(2**31)))
    graph = pymetis.CSRAdjacency(starts, peers)
    split = pymetis.part_graph(
        count, graph, eweights=levels[pairs], recursive=True, options=options
    )
    return np.asarray(split.vertex_part, np.int64)


NONE = Partitioning(None)
RANDOM = Partitioning(_at_random)
GREEDY_TRUST = Partitioning(_by_trust)
GREEDY_RESOURCE = Partitioning(_by_resources)
