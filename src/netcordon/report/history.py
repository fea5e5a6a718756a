"""A verified run of placements, as each arriving request found it just after its decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netcordon.formats.placement_lines import PlacementLine, PlacementsLike
from netcordon.network.model import Floats, Network
from netcordon.slices.requests import Request, Workload
from netcordon.validation import Id
from netcordon.verify.slices import Replay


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
    metrics: dict[str, Any]
    """Those of the whole run, as `verify_slices` gives them."""


def replay(
    network: Network, workload: Workload, placements: PlacementsLike, colocate: bool
) -> History:
    """Return the history of placements, or raise a Violation at the first broken rule."""
    verifier = Replay(network, colocate)
    requests: list[Request] = []
    lines: list[PlacementLine] = []
    until = list(range(len(workload)))
    active: dict[Id, int] = {}
    used_cpu = used_bandwidth = 0.0
    samples = []
    for request, line, arriving, claim in verifier.run(workload.requests, placements):
        if claim:
            sign = 1 if arriving else -1
            used_cpu += sign * sum(amount for _, amount in claim.cpu)
            used_bandwidth += sign * sum(amount for _, amount in claim.bandwidth)
            if arriving:
                active[request.id] = len(requests)
            else:
                until[active.pop(request.id)] = len(requests)
        if arriving:
            requests.append(request)
            lines.append(line)
            exposure = verifier.transit
            samples.append((len(active), used_cpu, used_bandwidth, exposure.worst, exposure.total))

    counts, cpu, bandwidth, worst, total = np.array(samples).reshape(-1, 5).clip(min=0).T
    is_open = ~network.quarantined
    return History(
        requests,
        lines,
        until,
        active=counts,
        cpu=cpu / (network.cpu[is_open].sum() or 1),
        bandwidth=bandwidth / (network.bandwidth[is_open[network.links].all(axis=1)].sum() or 1),
        worst_lost=worst,
        mean_lost=total / len(network.ids),
        metrics=verifier.metrics(),
    )


def cause_of(line: PlacementLine) -> str:
    """Return why a request was refused, in a word. Other tools' placements may not say."""
    return line.cause if isinstance(line.cause, str) and line.cause else "other"
