"""The cheapest placement of one request, as a mixed-integer program solved by HiGHS.

It minimises bandwidth x hops in the capacity that is free now. It weighs neither damage nor later
requests, so it is the yardstick for one decision, and not the best policy for a stream.
"""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from netcordon.errors import InputError
from netcordon.network.model import Flags, Indices
from netcordon.slices.draft import Draft
from netcordon.slices.refusals import Refusal, Resources, narrow

MAX_VARIABLES = 50_000
_BRANCHES = 10_000
_INFEASIBLE = 2
# HiGHS lets a limit be passed by 1e-6, more than the rules do. If it does, the limits are lowered.
_MARGINS = (0.0, 1e-5)


class Exact:
    def __init__(self, draft: Draft) -> None:
        draft.compile()

    def __call__(self, draft: Draft) -> Refusal | None:
        demand, network = draft.demand, draft.network
        size = len(demand.cpu) * len(network.ids) + len(demand.links) * 2 * len(network.links)
        if size > MAX_VARIABLES:
            raise InputError(
                f"request {draft.request.id!r} needs {size:,} variables, over the exact solver's"
                f" limit of {MAX_VARIABLES:,}; use the solver 'search'"
            )
        resources = Resources(draft, is_empty=False)
        if isinstance(domains := narrow(demand, resources), Refusal):
            return domains
        for margin in _MARGINS:
            model = _Model(draft, resources, domains, 1 - margin)
            outcome = model.solve()
            if outcome.x is None:
                break
            if model.follow(outcome.x > 0.5):
                return None
        if outcome.status != _INFEASIBLE or margin > 0:
            return Refusal("search", "the exact solver reached its limit; raise the effort or time")
        if draft.state.header["active"][0] == 0:
            return Refusal("capacity", "impossible: the exact model has no solution")
        return Refusal("capacity", "the exact model has no solution in the capacity free now")


class _Model:
    """Binary variables: `on[function, host]`, and `over[edge, arc]`, two arcs to a link."""

    def __init__(self, draft: Draft, resources: Resources, domains: Flags, share: float) -> None:
        self.draft, self.resources, self.share = draft, resources, share
        links, ends = draft.demand.links, draft.network.links
        self.tails, self.heads = ends.ravel(), ends[:, ::-1].ravel()
        self.on: Indices = np.arange(domains.size).reshape(domains.shape)
        self.over = domains.size + np.arange(len(links) * ends.size).reshape(len(links), ends.size)
        self.allowed = np.concatenate([domains.ravel(), np.zeros(self.over.size, np.bool_)])
        self.constraints: list[LinearConstraint] = []
        self._limit_hosts()
        for edge, (source, target, bandwidth, max_latency) in enumerate(links.tolist()):
            if source != target:
                self._route(edge, source, target, bandwidth, max_latency)
                self._require_trust(source, target)
        room = np.maximum(resources.bandwidth, 1e-300).repeat(2)
        load = np.minimum(links["bandwidth"][:, None], room) / room
        self._add(len(ends), [(np.arange(ends.size) // 2, self.over, load)], high=share)

    def _add(
        self, count: int, terms: list[tuple[ArrayLike, ...]], low: float = -inf, high: float = inf
    ) -> None:
        """Add `count` constraints from (row, variable, coefficient) arrays, which broadcast."""
        flat = [[part.ravel() for part in np.broadcast_arrays(*term)] for term in terms]
        rows, columns, values = map(np.concatenate, zip(*flat, strict=True))
        matrix = csr_array((values.astype(float), (rows, columns)), (count, len(self.allowed)))
        self.constraints.append(LinearConstraint(matrix, low, high))

    def _limit_hosts(self) -> None:
        functions, hosts = self.on.shape
        self._add(functions, [(np.arange(functions)[:, None], self.on, 1)], low=1, high=1)
        if self.resources.colocate:
            room = np.maximum(self.resources.cpu, 1e-300)
            load = np.minimum(self.draft.demand.cpu[:, None], room) / room
            self._add(hosts, [(np.arange(hosts), self.on, load)], high=self.share)
        else:
            self._add(hosts, [(np.arange(hosts), self.on, 1)], high=1)

    def _route(self, edge: int, source: int, target: int, bandwidth: float, limit: float) -> None:
        over, hosts = self.over[edge], np.arange(self.on.shape[1])
        usable = self.resources.bandwidth.repeat(2) >= bandwidth
        if limit < inf:
            latency = self.draft.network.latency.repeat(2)
            usable &= latency <= limit * (1 + 1e-9)
            delay = np.where(usable, latency, 0) / (limit or 1)
            self._add(1, [(0, over, delay)], high=self.share)
        self.allowed[over] = usable
        leaving: list[tuple[ArrayLike, ...]] = [(self.tails, over, 1), (hosts, self.on[source], -1)]
        self._add(len(hosts), [*leaving, (self.heads, over, -1), (hosts, self.on[target], 1)], 0, 0)
        if not self.resources.colocate:
            # Implied for whole numbers, but without it the relaxation needs no links at all.
            self._add(len(hosts), leaving, low=0)

    def _require_trust(self, source: int, target: int) -> None:
        network, least = self.draft.network, self.draft.request.min_trust
        if least is not None:
            pairs, hosts = network.trust_pairs[network.trust >= least], np.arange(len(network.ids))
            trusted = (pairs, self.on[target][pairs[:, ::-1]], 1)
            itself = (hosts, self.on[target], int(self.resources.colocate))
            self._add(len(hosts), [trusted, itself, (hosts, self.on[source], -1)], low=0)

    def solve(self) -> Any:
        options, bandwidth = self.draft.options, self.draft.demand.links["bandwidth"]
        cost = np.zeros(len(self.allowed))
        cost[self.over] = bandwidth[:, None] / (bandwidth.max(initial=0) or 1)
        limits = {
            "node_limit": max(1, round(_BRANCHES * options.effort)),
            "time_limit": options.time_limit or inf,
            "mip_rel_gap": 0,
        }
        bounds = Bounds(0, self.allowed.astype(float))
        return milp(
            cost, integrality=1, bounds=bounds, constraints=self.constraints, options=limits
        )

    def follow(self, chosen: Flags) -> bool:
        """Build the draft from a solution, or leave it empty if the solution breaks a rule."""
        hosts = chosen[self.on].argmax(axis=1)
        ends = self.draft.demand.links[["source", "target"]].tolist()
        paths = {
            edge: self._path(chosen[self.over[edge]], hosts[source], hosts[target])
            for edge, (source, target) in enumerate(ends)
        }
        for function, host in enumerate(hosts):
            if not self.draft.assign(function, host, paths):
                for _ in range(function):
                    self.draft.undo()
                return False
        return True

    def _path(self, arcs: Flags, origin: int, goal: int) -> list[int]:
        """Return the path within a flow, which may also hold loops that cost nothing."""
        count, ends = self.on.shape[1], np.array([self.tails[arcs], self.heads[arcs]], np.int32)
        graph = csr_array((np.ones(ends.shape[1]), ends), (count, count))
        previous: Indices = breadth_first_order(graph, origin)[1]
        path = [goal]
        while path[-1] != origin:
            path.append(previous[path[-1]])
        return path[::-1]
