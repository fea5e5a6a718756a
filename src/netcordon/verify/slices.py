"""Replay slice placements over time, checking every rule and measuring the result."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from netcordon.errors import Violation
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.placement_lines import PlacementLine, PlacementsLike, read_placement_lines
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.network.model import Network
from netcordon.slices.requests import Request
from netcordon.verify.ledgers import Exposure, Usage
from netcordon.verify.slice_rules import Claim, Rules


class Event(NamedTuple):
    """A request's arrival or departure, with what it takes or returns: None if it was refused."""

    request: Request
    line: PlacementLine
    arriving: bool
    claim: Claim | None


def verify_slices(
    network: NetworkLike, requests: WorkloadLike, placements: PlacementsLike, colocate: bool = False
) -> dict[str, Any]:
    """Return the metrics of anyone's placements, or raise a Violation at the first broken rule.

    Malformed input raises an InputError. Time follows the total length of the paths.

    >>> network = {"nodes": [{"id": "ber", "cpu": 8}]}
    >>> request = {"id": 1, "arrival": 0, "lifetime": 5, "nodes": [{"id": "upf", "cpu": 2}]}
    >>> line = {"id": 1, "accepted": True, "nodes": [{"id": "upf", "host": "ber"}], "edges": []}
    >>> verify_slices(network, [request | {"edges": []}], [line])["revenue"]
    10.0
    """
    replay = Replay(read_network(network), colocate)
    for _ in replay.run(read_requests(requests).requests, placements):
        pass
    return replay.metrics()


def _lines_by_request(
    requests: list[Request], lines: list[tuple[str, PlacementLine]]
) -> dict[str, tuple[str, PlacementLine]]:
    known = {str(request.id) for request in requests}
    found: dict[str, tuple[str, PlacementLine]] = {}
    for where, line in lines:
        if (key := str(line.id)) not in known:
            raise Violation(f"{where}: request {line.id!r} is not among the requests")
        if key in found:
            raise Violation(f"{where}: request {line.id!r} was already decided at {found[key][0]}")
        found[key] = where, line
    if missing := [request.id for request in requests if str(request.id) not in found]:
        raise Violation(
            f"request {missing[0]!r} has no placement line"
            f" ({len(missing)} of {len(requests)} requests lack one)"
        )
    return found


def _events(requests: list[Request]) -> Iterator[tuple[Request, bool]]:
    """Yield each request as it arrives (True) and departs (False), in the order of the rules."""
    # At one instant: older slices leave, then each newcomer arrives in file order. One that
    # leaves at its own instant goes just after its arrival, before the next is decided.
    older, newcomer = 0, 1
    events = []
    for order, request in enumerate(requests):
        assert request.arrival is not None and request.lifetime is not None
        start, end = request.arrival, request.arrival + request.lifetime
        events.append((start, newcomer, order, False))
        events.append((end, older if end > start else newcomer, order, True))
    return ((requests[order], not leaving) for _, _, order, leaving in sorted(events))


class Replay:
    """The slices on a network at one moment, and the metrics so far."""

    def __init__(self, network: Network, colocate: bool) -> None:
        network.require_cpu()
        network.require_bandwidth()
        self._network, self._rules = network, Rules(network, colocate)
        self._cpu, self._bandwidth = Usage(network.cpu.tolist()), Usage(network.bandwidth.tolist())
        self._hosted, self.transit = Exposure(len(network.ids)), Exposure(len(network.ids))
        self._active: dict[str, Claim] = {}
        self._revenues: list[float] = []
        self._costs: list[float] = []
        self._exposed = Counter[str]()
        self._arrived = self._slices_seen = 0

    def run(self, requests: list[Request], placements: PlacementsLike) -> Iterator[Event]:
        """Yield each arrival and departure once it is checked and has taken effect."""
        lines = _lines_by_request(requests, list(read_placement_lines(placements)))
        for request, arriving in _events(requests):
            where, line = lines[str(request.id)]
            try:
                claim = self._arrive(request, line) if arriving else self._depart(request)
            except Violation as fault:
                raise Violation(f"{where}: request {request.id!r}: {fault}") from None
            yield Event(request, line, arriving, claim)

    def _arrive(self, request: Request, line: PlacementLine) -> Claim | None:
        if line.accepted:
            self._admit(request, self._rules.claim(request, line))
        elif not line.reason:
            raise Violation("it is refused with no reason")
        self._arrived += 1
        self._slices_seen += len(self._active)
        for kind, exposure in (("hosted", self._hosted), ("transit", self.transit)):
            self._exposed[f"mean_{kind}"] += exposure.total
            self._exposed[f"worst_{kind}"] += exposure.worst
        return self._active.get(str(request.id))

    def _depart(self, request: Request) -> Claim | None:
        if claim := self._active.pop(str(request.id), None):
            self._change(claim, -1)
        return claim

    def metrics(self) -> dict[str, Any]:
        revenue, seen = math.fsum(self._revenues), self._slices_seen
        return {
            "requests": self._arrived,
            "acceptance": _ratio(len(self._revenues), self._arrived),
            "revenue": revenue,
            "revenue_to_cost": _ratio(revenue, math.fsum(self._costs)),
            "damage": {
                f"{how}_{kind}": _ratio(self._exposed[f"{how}_{kind}"], seen * nodes)
                for kind in ("hosted", "transit")
                for how, nodes in (("mean", len(self._network.ids)), ("worst", 1))
            },
        }

    def _admit(self, request: Request, claim: Claim) -> None:
        self._active[str(request.id)] = claim
        self._change(claim, +1)
        for host, _ in claim.cpu:
            if self._cpu.overdrawn(host):
                name = self._rules.name(host)
                raise Violation(f"host {name} is out of CPU: {_sums(self._cpu, host, claim.cpu)}")
        for link, _ in claim.bandwidth:
            if self._bandwidth.overdrawn(link):
                raise Violation(
                    f"link {self._rules.name(*self._network.links[link])} is out of bandwidth:"
                    f" {_sums(self._bandwidth, link, claim.bandwidth)}"
                )

        assert request.lifetime is not None
        cpu = sum(node.cpu for node in request.nodes)
        asked = sum(link.bandwidth for link in request.edges)
        carried = sum(amount for _, amount in claim.bandwidth)
        self._revenues.append(request.lifetime * (cpu + asked))
        self._costs.append(request.lifetime * (cpu + carried))

    def _change(self, claim: Claim, sign: int) -> None:
        self._cpu.change(claim.cpu, sign)
        self._bandwidth.change(claim.bandwidth, sign)
        self._hosted.change(claim.hosts, sign)
        self.transit.change(claim.transit, sign)


def _sums(usage: Usage, position: int, demands: list[tuple[int, float]]) -> str:
    own = math.fsum(amount for at, amount in demands if at == position)
    return (
        f"this request's {own:.12g} brings its use to {usage.used(position):.12g},"
        f" over its capacity of {usage.capacities[position]:.12g}"
    )


def _ratio(part: float, whole: float) -> float:
    return part / (whole or 1)
