"""The books of one network: what each accepted slice holds."""

from contextlib import suppress
from typing import NamedTuple

from netcordon.compiled import Records, compile_for, records
from netcordon.network.model import Network
from netcordon.slices.demand import Demand
from netcordon.slices.draft import Draft
from netcordon.slices.kernels import ledger
from netcordon.slices.kernels.state import CLAIM, MAX_HOPS, NONE
from netcordon.slices.options import Options
from netcordon.slices.refusals import Refusal, Resources, narrow
from netcordon.slices.requests import MAX_VIRTUAL_NODES, Placement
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

    def restore(self, demand: Demand, placement: Placement) -> Decision | None:
        """Book a request on given hosts and paths, or return None if that would break a rule."""
        self.draft.start(demand)
        with suppress(KeyError):  # A node that is not in the network leaves the draft unfinished.
            self._retrace(demand, placement)
        count = self._close(self.draft.state, self._claims, True)
        return None if count == NONE else Decision(demand, self._claims[:count].copy())

    def update_trust(self, network: Network) -> None:
        """Take the trust of a network that differs from this one in nothing else."""
        self.draft.update_trust(network)
        self._capacity = Resources(self.draft, is_empty=True)

    def release(self, decision: Decision) -> None:
        """Give back what a slice holds. Call it only once for each."""
        if not isinstance(decision.outcome, Refusal):
            self._release(self.draft.state, decision.outcome)

    def _retrace(self, demand: Demand, placement: Placement) -> None:
        index, nodes = self.draft.network.index, demand.request.nodes
        paths: list[dict[int, list[int]]] = [{} for _ in nodes]
        ends = demand.links[["source", "target"]].tolist()
        for edge, (pair, path) in enumerate(zip(ends, placement.paths, strict=False)):
            paths[max(pair)][edge] = [index[str(node)] for node in path]
        for function, node in enumerate(nodes):
            host = index[str(placement.hosts[node.id])]
            if not self.draft.assign(function, host, paths[function]):
                return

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
