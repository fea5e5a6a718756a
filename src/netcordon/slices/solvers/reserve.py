"""Declining a slice that fits, when holding it would cost more later slices than it is worth."""

from math import nan, sqrt
from types import SimpleNamespace

from netcordon.compiled import compile_for
from netcordon.slices.demand import Demand
from netcordon.slices.draft import Draft
from netcordon.slices.kernels.prices import priced_bandwidth
from netcordon.slices.kernels.stays import observe_stay
from netcordon.slices.refusals import Refusal

_MEMORY = 0.01  # The weight of each request in the recent share that is blocked.
_CALM = 0.02  # Up to this share, nothing is declined.
_LONGEST_STAY = 5.0  # So that no slice is declined for its lifetime alone.
_CPU = 1.4
_WASTE = 1.3
_FAIR_PRICE = 0.95  # Of the mean so far. What a placement costs above this is waste.


class Reserve:
    """Estimates how many later slices one would block, from the requests seen so far."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._price = compile_for(priced_bandwidth, draft.state)
        self._capacity = float(draft.free_cpu.sum())
        self._requests = 0
        self._seen = SimpleNamespace(lifetimes=0.0, timed=0)
        self._cpu = self._bandwidth = self._blocked = 0.0
        self._paid = self._carried = 0.0  # By the placements found, and their bandwidth.

    def observe(self, demand: Demand) -> float:
        """Count a request, and return its lifetime over the mean so far: 1 if that is unknown."""
        self._requests += 1
        self._cpu += demand.total_cpu
        self._bandwidth += demand.total_bandwidth
        self._blocked *= 1 - _MEMORY
        lifetime = demand.request.lifetime
        return observe_stay(self._seen, nan if lifetime is None else lifetime)

    def note_blocked(self) -> None:
        """Record that the present request failed only because of the slices before it."""
        # A request that limits its hosts or paths may be blocked while the rest lies idle.
        if not self._draft.demand.is_limited:
            self._blocked += _MEMORY

    def judge(self, stay: float) -> Refusal | None:
        """Return a refusal if the finished draft is expected to block more than one slice."""
        demand, state = self._draft.demand, self._draft.state
        priced = self._price(state)
        self._paid += priced
        self._carried += demand.total_bandwidth
        if self._blocked <= _CALM or stay <= 1:
            return None
        waste = priced - _FAIR_PRICE * self._paid * (demand.total_bandwidth / (self._carried or 1))
        cpu_load = float(state.header["cpu_used"][0]) / (self._capacity or 1)
        # Both are in average requests: what it wastes, and what it takes of CPU if that is scarce.
        size = self._requests * (
            _WASTE * waste / (self._bandwidth or 1)
            + _CPU * cpu_load**2 * demand.total_cpu / (self._cpu or 1)
        )
        displaced = sqrt(self._blocked - _CALM) * min(stay, _LONGEST_STAY) * size
        if displaced <= 1:
            return None
        return Refusal(
            "reserved",
            f"it fits, but the network is congested and it would stay {stay:.1f} times as long as"
            f" usual, blocking an estimated {displaced:.1f} later slices; --no-reserve accepts it",
        )
