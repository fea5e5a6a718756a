"""Every service's candidate links in one table, with the means to measure any choice of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netcordon.errors import InputError
from netcordon.network.model import Flags, Floats, Indices, Network
from netcordon.segments.candidates import Candidates, Unservable, find_candidates
from netcordon.segments.kernels import utility
from netcordon.segments.options import Options
from netcordon.segments.plans import Segment
from netcordon.segments.providers import Providers
from netcordon.segments.services import Service
from netcordon.segments.tables import new_state

MAX_CANDIDATES = 5_000_000

Chains = dict[int, Indices]
"""The edges of one chain for each service, by the service's position."""


class Inheritance(NamedTuple):
    start: Indices
    """The plan in force, mended just enough to be valid."""
    damaged: Flags
    """The roles that lost a link, and all those of a service that lost every chain."""
    chains: Chains
    """A chain for each service that is to be served."""


class Problem:
    """What a solver is given. It answers with the positions of the candidate links to use.

    Attributes:
        senders, receivers: Each candidate's nodes, as positions in `network.ids`.
        service_of: Each candidate's position in `services`.
        reasons: Why a service, by position, cannot be served. A solver may add to it.
        details: JSON data that a solver wants recorded in the plan.
        inheritance: In maintenance, what is left of the plan in force; otherwise None.
        loading_seconds: Time spent on imports while solving, which `solve_seconds` leaves out.
    """

    def __init__(
        self,
        network: Network,
        services: Sequence[Service],
        options: Options,
        progress: Callable[[int, int], object] | None = None,
    ) -> None:
        if options.paper:
            services = [replace(service, min_trust=0.0) for service in services]
        self.network, self.services, self.options = network, services, options
        self.progress = progress or (lambda done, total: None)
        self.rng = np.random.default_rng(options.seed)
        self.reasons: dict[int, str] = {}
        self.details: dict[str, Any] = {}
        self.inheritance: Inheritance | None = None
        self.loading_seconds = 0.0
        providers = Providers(network)
        self.state = new_state(providers, services, self._find_all(providers))
        self.state.services["limits_mean"] = options.paper
        self.state.header["random"] = self.rng.integers(2**63)
        edges, roles = self.state.edges, self.state.roles
        self.senders: Indices = roles["node"][edges["source"]].astype(np.int64)
        self.receivers: Indices = roles["node"][edges["target"]].astype(np.int64)
        self.service_of: Indices = roles["service"][edges["source"]].astype(np.int64)

    def _find_all(self, providers: Providers) -> dict[int, Candidates]:
        found, count = {}, 0
        for position, service in enumerate(self.services):
            try:
                found[position] = find_candidates(providers, service, self.options.paper)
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

    def span(self, position: int) -> slice:
        """Return where one service's candidates are."""
        return slice(*self.service_of.searchsorted([position, position + 1]).tolist())

    def select(self, chosen: ArrayLike) -> Floats:
        """Make these candidates the plan, and return each service's utility: -1 if over its limit.

        A candidate is left out if it is on no chain, or if it would give a node that an earlier
        one uses a second role or too many next hops.
        """
        edges = np.asarray(chosen)
        is_list = edges.ndim == 1 and (edges.dtype.kind in "iu" or not len(edges))
        if not is_list or not ((edges >= 0) & (edges < len(self.senders))).all():
            raise ValueError(f"expected a list of whole numbers below {len(self.senders)}")
        utility.select(self.state, edges.astype(np.int64))
        return self._utilities()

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
        span = self.span(position)
        links = span.start + np.flatnonzero(state.edges["is_selected"][span] & (steps > 1))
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
