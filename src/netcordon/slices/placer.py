"""Admitting and releasing slices, one at a time."""

from collections.abc import Mapping
from threading import Lock
from typing import NamedTuple

import numpy as np

from netcordon.compiled import Records, compile_for, records
from netcordon.errors import InputError
from netcordon.network.model import Network
from netcordon.slices.demand import Demand, encode
from netcordon.slices.draft import Draft
from netcordon.slices.kernels import ledger
from netcordon.slices.kernels.state import CLAIM, MAX_HOPS, MAX_SLICES, NONE
from netcordon.slices.options import Options
from netcordon.slices.refusals import Refusal, Resources, narrow
from netcordon.slices.requests import MAX_VIRTUAL_NODES, Placement, RequestLike, build_request
from netcordon.slices.solvers import SolverLike, start_solver
from netcordon.validation import Id


class Decision(NamedTuple):
    """A Placement before positions are turned back into ids."""

    demand: Demand
    outcome: Records | Refusal
    """What an accepted slice holds, or why it was refused."""

    def placement(self, network: Network) -> Placement:
        request = self.demand.request
        if isinstance(self.outcome, Refusal):
            return Placement(request, {}, [], self.outcome.reason, self.outcome.cause)
        claims = self.outcome[["node", "edge"]].tolist()
        ids, size = network.ids, len(request.nodes)
        hosts = {node.id: ids[claims[f][0]] for f, node in enumerate(request.nodes)}
        paths: list[list[Id]] = [[] for _ in request.edges]
        for node, edge in claims[size:]:
            paths[edge].append(ids[node])
        # Hops lead from whichever end was placed second, and name the node that they arrive at.
        for link, path in zip(request.edges, paths, strict=True):
            if path and path[-1] == hosts[link.source]:
                path.reverse()
                path.append(hosts[link.target])
            else:
                path.insert(0, hosts[link.source])
        return Placement(request, hosts, paths)


class Bookings:
    """The books of one network, and the solver that fills them."""

    def __init__(self, network: Network, solver: SolverLike, options: Options) -> None:
        network.require_cpu()
        network.require_bandwidth()
        self.draft = Draft(network, options)
        self.solver_name, self._solver = start_solver(solver, self.draft)
        self._claims = records(MAX_VIRTUAL_NODES + MAX_HOPS, CLAIM)
        self._capacity = Resources(self.draft, is_empty=True)
        self._close = compile_for(ledger.close, self.draft.state, self._claims, True)
        self._release = compile_for(ledger.release, self.draft.state, self._claims)

    def decide(self, demand: Demand) -> Decision:
        """Run the solver on a request, and book its placement if it finds one."""
        self.draft.start(demand)
        refusal = self._solver(self.draft)
        count = self._close(self.draft.state, self._claims, not isinstance(refusal, Refusal))
        if count != NONE:
            return Decision(demand, self._claims[:count].copy())
        return Decision(demand, self._explain(demand, refusal))

    def release(self, decision: Decision) -> None:
        """Give back what a slice holds. Call it only once for each."""
        if not isinstance(decision.outcome, Refusal):
            self._release(self.draft.state, decision.outcome)

    def _explain(self, demand: Demand, refusal: object) -> Refusal:
        """Prefer a proof to the solver's own account."""
        if isinstance(refusal, Refusal) and refusal.cause == "reserved":
            return refusal
        if isinstance(now := narrow(demand, Resources(self.draft, is_empty=False)), Refusal):
            ever = narrow(demand, self._capacity)
            return ever if isinstance(ever, Refusal) else now
        if isinstance(refusal, Refusal):
            return refusal
        return Refusal("search", f"solver {self.solver_name!r} found no placement")


class OnlinePlacer:
    """Admits and releases slices as they come. It keeps no clock, and threads may share it."""

    def __init__(self, network: Network, solver: SolverLike, options: Options) -> None:
        self.network = network
        self._bookings = Bookings(network, solver, options)
        self._active: dict[str, Decision] = {}
        self._lock = Lock()

    def admit(self, request: RequestLike) -> Placement:
        """Place a slice and hold its resources until `release`, or refuse it and hold nothing."""
        demand = encode(build_request(request), self.network)
        name = demand.request.id
        with self._lock:
            if str(name) in self._active:
                raise InputError(f"slice {name!r} is already active; release it or use another id")
            if len(self._active) == MAX_SLICES:
                raise InputError(f"the limit of {MAX_SLICES:,} active slices is reached")
            decision = self._bookings.decide(demand)
            if not isinstance(decision.outcome, Refusal):
                self._active[str(name)] = decision
        return decision.placement(self.network)

    def release(self, slice_id: Id) -> None:
        """End an active slice, and free what it holds."""
        with self._lock:
            if str(slice_id) not in self._active:
                raise InputError(f"slice {slice_id!r} is not active")
            self._bookings.release(self._active.pop(str(slice_id)))

    @property
    def active(self) -> Mapping[Id, Placement]:
        """The placements of the active slices, by id."""
        with self._lock:
            decisions = list(self._active.values())
        return {each.demand.request.id: each.placement(self.network) for each in decisions}

    @property
    def free_cpu(self) -> dict[Id, float]:
        """The CPU that no slice holds, by node."""
        with self._lock:
            free = np.maximum(self.network.cpu - self._bookings.draft.state.nodes["used"], 0)
        return dict(zip(self.network.ids, free.tolist(), strict=True))

    @property
    def free_bandwidth(self) -> dict[tuple[Id, Id], float]:
        """The bandwidth that no slice holds, by the link's ends in the network's order."""
        with self._lock:
            free = np.maximum(self.network.bandwidth - self._bookings.draft.state.links["used"], 0)
        ends = ((self.network.ids[a], self.network.ids[b]) for a, b in self.network.links.tolist())
        return dict(zip(ends, free.tolist(), strict=True))
