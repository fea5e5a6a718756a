"""A verified run of placements, as each arriving request found it just after its decision."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from netcordon.formats.placement_lines import PlacementLine
from netcordon.network.model import Floats, Network
from netcordon.slices.requests import Request, Workload
from netcordon.verify.ledgers import Exposure
from netcordon.verify.slice_rules import Claim, Rules
from netcordon.verify.slices import events


@dataclass(frozen=True)
class History:
    """Each list and array has an entry for each request, in arrival order."""

    requests: list[Request]
    lines: list[PlacementLine]
    until: list[int]
    """The position of the first arrival that no longer finds this slice active."""
    active: Floats
    cpu: Floats
    """The share in use of all the CPU that is not quarantined; `bandwidth` is alike."""
    bandwidth: Floats
    worst_lost: Floats
    """The active slices that flooding the worst node, or an average one, would take down."""
    mean_lost: Floats


def replay(network: Network, workload: Workload, placements: Iterable[PlacementLine]) -> History:
    by_id = {str(line.id): line for line in placements}
    rules, exposure = Rules(network, colocate=True), Exposure(len(network.ids))
    requests: list[Request] = []
    until = list(range(len(workload)))
    active: dict[str, tuple[int, Claim]] = {}
    used = np.zeros(2)
    samples = []

    def change(claim: Claim, sign: int) -> None:
        exposure.change(claim.transit, sign)
        used[0] += sign * sum(amount for _, amount in claim.cpu)
        used[1] += sign * sum(amount for _, amount in claim.bandwidth)

    for request, arriving in events(workload.requests):
        if (key := str(request.id)) in active:
            position, claim = active.pop(key)
            until[position] = len(requests)
            change(claim, -1)
        elif arriving:
            if by_id[key].accepted:
                active[key] = len(requests), rules.claim(request, by_id[key])
                change(active[key][1], +1)
            requests.append(request)
            samples.append((len(active), *used, exposure.worst, exposure.total))

    counts, cpu, bandwidth, worst, total = np.array(samples).reshape(-1, 5).clip(min=0).T
    is_open = ~network.quarantined
    return History(
        requests,
        [by_id[str(request.id)] for request in requests],
        until,
        active=counts,
        cpu=cpu / (network.cpu[is_open].sum() or 1),
        bandwidth=bandwidth / (network.bandwidth[is_open[network.links].all(axis=1)].sum() or 1),
        worst_lost=worst,
        mean_lost=total / len(network.ids),
    )


def cause_of(line: PlacementLine) -> str:
    """Return why a request was refused, in a word. Other tools' placements may not say."""
    return line.cause if isinstance(line.cause, str) and line.cause else "other"
