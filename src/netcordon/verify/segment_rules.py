"""The rules on a segment's providers and links, and the counting of its chains."""

from collections import defaultdict
from dataclasses import dataclass

from netcordon.errors import Violation
from netcordon.network.model import Network
from netcordon.segments.plans import Segment
from netcordon.segments.services import Service
from netcordon.validation import Id, suggest

Trust = dict[int, dict[int, float]]


@dataclass(frozen=True)
class Chains:
    """A segment that keeps the rules, over node positions, with its chains counted."""

    steps: list[list[int]]
    following: dict[int, list[int]]
    arriving: dict[int, int]
    """The number of paths from the first step to each node."""
    leaving: dict[int, int]
    """The number of paths from each node to the last step."""

    @property
    def count(self) -> int:
        return sum(self.leaving[node] for node in self.steps[0])

    def load(self, node: int) -> int:
        return self.arriving[node] * self.leaving[node]


def trust_table(network: Network) -> Trust:
    """Return each node's trust with each of its neighbours."""
    table: Trust = defaultdict(dict)
    for (a, b), value in zip(network.trust_pairs.tolist(), network.trust.tolist(), strict=True):
        table[a][b] = table[b][a] = value
    return table


def checked_chains(network: Network, trust: Trust, service: Service, segment: Segment) -> Chains:
    """Return a segment's chains, or raise a Violation of any rule that is not about time."""
    if len(segment.steps) != len(service.steps):
        raise Violation(f"it has {len(service.steps)} steps, but its segment {len(segment.steps)}")
    steps = [
        [_provider(network, trust, service, step, name) for name in names]
        for step, names in enumerate(segment.steps)
    ]
    if [] in steps:
        raise Violation(
            f"steps[{steps.index([])}] has no provider, so there is no chain; an unserved segment"
            " has a reason, and no providers or links"
        )
    following = _links(network, trust, service, segment)

    arriving, leaving = dict.fromkeys(following, 0), dict.fromkeys(following, 0)
    arriving |= dict.fromkeys(steps[0], 1)
    leaving |= dict.fromkeys(steps[-1], 1)
    senders = [node for nodes in steps[:-1] for node in nodes]
    for node in senders:
        for receiver in following[node]:
            arriving[receiver] += arriving[node]
    for node in reversed(senders):
        leaving[node] = sum(leaving[receiver] for receiver in following[node])

    # With every node on a chain, so is every link.
    for node in following:
        if not arriving[node] or not leaving[node]:
            gap = "from it to the last step" if arriving[node] else "to it from the first step"
            raise Violation(f"node {network.ids[node]!r} is on no chain: no links lead {gap}")
    return Chains(steps, following, arriving, leaving)


def _provider(network: Network, trust: Trust, service: Service, step: int, name: Id) -> int:
    if (node := network.index.get(str(name))) is None:
        raise Violation(f"node {name!r} is not in the network{suggest(name, network.ids)}")
    kind, needed = network.attributes[node].get("type"), service.steps[step].type
    if kind is None or str(kind) != str(needed):
        has = "no type" if kind is None else f"type {kind!r}"
        raise Violation(f"node {name!r} has {has}, but steps[{step}] needs {needed!r}")
    if network.quarantined[node]:
        raise Violation(f"node {name!r} is quarantined")
    best = max(trust[node].values(), default=None)
    if best is None or best < service.min_trust:
        found = "it is in no trust pair" if best is None else f"its best trust is {best}"
        raise Violation(
            f"node {name!r} is trusted by none: {found}, and min_trust is {service.min_trust}"
        )
    return node


def _links(
    network: Network, trust: Trust, service: Service, segment: Segment
) -> dict[int, list[int]]:
    step_of = {str(name): step for step, names in enumerate(segment.steps) for name in names}
    following: dict[int, list[int]] = {network.index[name]: [] for name in step_of}
    seen = set()
    for source, target in segment.links:
        link = f"link {source!r} -> {target!r}"
        if strangers := [end for end in (source, target) if str(end) not in step_of]:
            raise Violation(f"{link}: {strangers[0]!r} is in no step of this segment")
        start, end = step_of[str(source)], step_of[str(target)]
        if end != start + 1:
            raise Violation(f"{link} goes from steps[{start}] to steps[{end}], not to the next")
        a, b = network.index[str(source)], network.index[str(target)]
        if (a, b) in seen:
            raise Violation(f"{link} is listed twice")
        if b not in trust[a]:
            raise Violation(f"{link} joins a pair with no trust; min_trust is {service.min_trust}")
        if trust[a][b] < service.min_trust:
            raise Violation(f"{link} has trust {trust[a][b]}, below min_trust {service.min_trust}")
        seen.add((a, b))
        following[a].append(b)
    for node, receivers in following.items():
        if service.max_fanout is not None and len(receivers) > service.max_fanout:
            raise Violation(
                f"node {network.ids[node]!r} has {len(receivers)} next hops,"
                f" over max_fanout {service.max_fanout}"
            )
    return following
