"""What a valid plan means to an operator: who is left out, and how far an intruder gets."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import reduce
from itertools import pairwise
from operator import or_
from statistics import fmean

import numpy as np

from netcordon.network.model import Flags, Indices, Network
from netcordon.segments.plans import Plan, Segment
from netcordon.segments.services import Catalog, Service
from netcordon.validation import Id

# A latency limit is slack when the slowest chain takes no more than this share of it.
_SLACK_SHARE = 0.5


class Cause(StrEnum):
    """Why a provider is in no segment, from the furthest from serving to the nearest."""

    QUARANTINED = "quarantined"
    UNNEEDED = "of a type that no service needs"
    UNTRUSTED = "trusted by none at min_trust"
    NO_CPU = "without CPU"
    NO_PARTNER = "with no trusted partner that can serve the step before or after"
    NOT_CHOSEN = "usable, but not chosen"


@dataclass(frozen=True)
class Reach:
    """How many providers a node may call, and how many in all if each of those falls too."""

    direct: int
    onward: int


@dataclass(frozen=True)
class Insight:
    """A provider is a node with a `type`. Means and worsts are over the providers in segments."""

    providers: int
    left_out: dict[Cause, list[Id]] = field(repr=False)
    reach: dict[Id, Reach] = field(repr=False)
    wide_open: tuple[Id, ...]
    """Services that allow every trusted link among their providers, as latency does not bind."""

    @property
    def flat_reach(self) -> int:
        """What any provider reaches on a flat network: all the others."""
        return max(0, self.providers - 1)

    @property
    def mean_direct(self) -> float:
        return fmean([each.direct for each in self.reach.values()] or [0])

    @property
    def mean_onward(self) -> float:
        return fmean([each.onward for each in self.reach.values()] or [0])

    @property
    def worst_direct(self) -> int:
        return max((each.direct for each in self.reach.values()), default=0)

    @property
    def worst_onward(self) -> int:
        return max((each.onward for each in self.reach.values()), default=0)


def inspect_plan(network: Network, catalog: Catalog, plan: Plan) -> Insight:
    """Return what an operator wants to know of a plan that is valid for these inputs."""
    by_type: dict[str, list[int]] = defaultdict(list)
    unused = np.zeros(len(network.ids), np.bool_)
    for position, node in enumerate(network.attributes):
        if (kind := node.get("type")) is not None:
            by_type[str(kind)].append(position)
            unused[position] = True
    providers = int(unused.sum())
    unused[[network.index[str(node)] for each in plan.segments for node in each.nodes]] = False

    causes = list(Cause)
    nearest = np.zeros(len(unused), np.int64)
    segments = {str(segment.service): segment for segment in plan.segments}
    reach: dict[Id, Reach] = {}
    wide_open = []
    for service in catalog.services:
        segment = segments[str(service.name)]
        trusted = network.trust_pairs[network.trust >= service.min_trust]
        arcs = np.vstack([trusted, trusted[:, ::-1]])
        hurdles = _hurdles_cleared(network, by_type, arcs, service)
        nearest = np.maximum(nearest, hurdles)
        spare = bool((hurdles[unused] == causes.index(Cause.NOT_CHOSEN)).any())
        if _allows_every_link(network, arcs, segment) and _is_slack(service, segment, spare):
            wide_open.append(service.name)
        reach |= _reach(segment)

    left_out = {
        cause: [network.ids[node] for node in np.flatnonzero(unused & (nearest == rank))]
        for rank, cause in enumerate(causes)
    }
    return Insight(providers, {c: ids for c, ids in left_out.items() if ids}, reach, (*wide_open,))


def _hurdles_cleared(
    network: Network, by_type: Mapping[str, list[int]], arcs: Indices, service: Service
) -> Indices:
    """Return the position in Cause of what keeps each node from one service."""
    fits = [np.zeros(len(network.ids), np.bool_) for _ in service.steps]
    for fit, step in zip(fits, service.steps, strict=True):
        fit[by_type.get(str(step.type), [])] = True
    hurdles = [
        ~network.quarantined,
        np.logical_or.reduce(fits),
        np.bincount(arcs[:, 0], minlength=len(network.ids)) > 0,
        (network.cpu > 0) | (service.max_latency is None),
    ]
    able = np.logical_and.reduce(hurdles)
    hurdles.append(_on_a_trusted_chain([able & fit for fit in fits], arcs))
    cleared: Indices = np.logical_and.accumulate(hurdles).sum(axis=0)
    return cleared


def _on_a_trusted_chain(steps: list[Flags], arcs: Indices) -> Flags:
    for order in (steps, steps[::-1]):
        for before, after in pairwise(order):
            after &= np.bincount(arcs[before[arcs[:, 0]], 1], minlength=len(after)) > 0
    found: Flags = np.logical_or.reduce(steps)
    return found


def _allows_every_link(network: Network, arcs: Indices, segment: Segment) -> bool:
    if len({str(source) for source, _ in segment.links}) == len(segment.links):
        return False  # With one next hop each, `max_fanout` would have nothing to cut.
    step_of = np.full(len(network.ids), np.nan)
    for step, nodes in enumerate(segment.steps):
        step_of[[network.index[str(node)] for node in nodes]] = step
    return int((step_of[arcs[:, 0]] + 1 == step_of[arcs[:, 1]]).sum()) == len(segment.links)


def _is_slack(service: Service, segment: Segment, spare_providers: bool) -> bool:
    if service.max_latency is None or not spare_providers:
        return True
    worst = segment.worst_latency
    return worst is not None and worst <= _SLACK_SHARE * service.max_latency


def _reach(segment: Segment) -> dict[Id, Reach]:
    following = defaultdict(list)
    for source, target in segment.links:
        following[str(source)].append(str(target))
    reach: dict[Id, Reach] = {}
    # Each node and all that it leads to, as the bits of an integer: a union costs microseconds.
    falls: dict[str, int] = {}
    for nodes in reversed(segment.steps):
        after, falls = falls, {}
        for node in nodes:
            onward = reduce(or_, (after[target] for target in following[str(node)]), 0)
            falls[str(node)] = onward | 1 << len(reach)
            reach[node] = Reach(len(following[str(node)]), onward.bit_count())
    return {node: reach[node] for node in segment.nodes}
