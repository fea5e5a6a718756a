"""Admitting and releasing slices, one at a time, on a network that may change."""

from collections.abc import Mapping
from dataclasses import replace
from threading import Lock

import numpy as np

from netcordon.errors import InputError
from netcordon.network.model import Network
from netcordon.slices.bookings import Bookings, Decision
from netcordon.slices.demand import Demand, encode
from netcordon.slices.kernels.state import MAX_SLICES
from netcordon.slices.options import Options
from netcordon.slices.requests import Placement, Request, RequestLike, build_request
from netcordon.slices.solvers import SolverLike
from netcordon.validation import Id


class OnlinePlacer:
    """Admits and releases slices as they come. It keeps no clock, and threads may share it."""

    def __init__(self, network: Network, solver: SolverLike, options: Options) -> None:
        self.network, self._solver, self._options = network, solver, options
        self._bookings = Bookings(network, solver, options)
        self._active: dict[str, tuple[Decision, Placement]] = {}
        self._lock = Lock()

    def admit(self, request: RequestLike) -> Placement:
        """Place a slice and hold its resources until `release`, or refuse it and hold nothing."""
        request = build_request(request)
        with self._lock:
            demand = encode(request, self.network)
            self._require_room(request.id)
            return self._hold(self._bookings.decide(demand))

    def release(self, slice_id: Id) -> None:
        """End an active slice, and free what it holds."""
        with self._lock:
            if str(slice_id) not in self._active:
                raise InputError(f"slice {slice_id!r} is not active")
            self._bookings.release(self._active.pop(str(slice_id))[0])

    def restore(self, placement: Placement) -> bool:
        """Book a slice just where it was, or return False if the rules no longer allow that."""
        with self._lock:
            self._require_room(placement.request.id)
            return self._restore(placement)

    def follow(self, network: Network) -> list[Placement]:
        """Move to a changed network. Release the slices that it breaks, and return them.

        The others stay where they are. Where capacity has shrunk, the oldest keep it.
        """
        with self._lock:
            if _differ_only_in_trust(self.network, network):
                doubtful = self._with_lowered_trust(network)
                for placement in doubtful:
                    self._bookings.release(self._active[str(placement.request.id)][0])
                self._bookings.update_trust(network)
            else:
                self._bookings = Bookings(network, self._solver, self._options)
                doubtful = [placement for _, placement in self._active.values()]
            self.network = network
            broken = [placement for placement in doubtful if not self._restore(placement)]
            for placement in broken:
                del self._active[str(placement.request.id)]
            return broken

    def readmit(self, broken: Placement) -> Placement:
        """Place a broken slice again, if possible without moving functions whose hosts are fine."""
        request = broken.request
        with self._lock:
            self._require_room(request.id)
            for staying in (broken.hosts, {}) if broken.hosts else ({},):
                try:
                    demand = self._demand(request, staying)
                except InputError as error:
                    return Placement(request, {}, [], str(error), "latency")
                if (placement := self._hold(self._bookings.decide(demand))).accepted:
                    break
            return placement

    def _require_room(self, name: Id) -> None:
        if str(name) in self._active:
            raise InputError(f"slice {name!r} is already active; release it or use another id")
        if len(self._active) == MAX_SLICES:
            raise InputError(f"the limit of {MAX_SLICES:,} active slices is reached")

    def _hold(self, decision: Decision) -> Placement:
        if (placement := decision.placement(self.network)).accepted:
            self._active[str(placement.request.id)] = decision, placement
        return placement

    def _restore(self, placement: Placement) -> bool:
        try:
            decision = self._bookings.restore(self._demand(placement.request, {}), placement)
        except InputError:  # It limits latency, which no link has any more.
            return False
        return decision is not None and self._hold(decision).accepted

    def _demand(self, request: Request, staying: Mapping[Id, Id]) -> Demand:
        """Encode a request less the hosts that have gone, and with usable `staying` ones pinned."""
        index, nodes = self.network.index, []
        for node in request.nodes:
            host = index.get(str(staying[node.id])) if node.id in staying else None
            if host is not None and not self.network.quarantined[host]:
                node = replace(node, hosts=(staying[node.id],))
            elif node.hosts is not None:
                node = replace(node, hosts=tuple(h for h in node.hosts if str(h) in index))
            nodes.append(node)
        return encode(replace(request, nodes=tuple(nodes)), self.network)._replace(request=request)

    def _with_lowered_trust(self, network: Network) -> list[Placement]:
        lowered = network.trust_pairs[network.trust < self.network.trust]
        hosts = {network.ids[node] for node in np.unique(lowered).tolist()}
        return [
            placement
            for _, placement in self._active.values()
            if placement.request.min_trust and not hosts.isdisjoint(placement.hosts.values())
        ]

    @property
    def active(self) -> Mapping[Id, Placement]:
        """The placements of the active slices, by id."""
        with self._lock:
            return {placement.request.id: placement for _, placement in self._active.values()}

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
            ids, links = self.network.ids, self.network.links.tolist()
        return dict(zip(((ids[a], ids[b]) for a, b in links), free.tolist(), strict=True))


def _differ_only_in_trust(old: Network, new: Network) -> bool:
    arrays = ("cpu", "quarantined", "links", "bandwidth", "latency", "trust_pairs")
    return old.ids == new.ids and all(
        np.array_equal(getattr(old, name), getattr(new, name), equal_nan=True) for name in arrays
    )
