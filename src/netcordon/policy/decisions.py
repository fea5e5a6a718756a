"""Whether one node may call another now, and why."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from netcordon.network.model import Network
from netcordon.segments.plans import Plan
from netcordon.segments.services import Catalog, Service

TrustOf = Callable[[str, str], float | None]
"""Returns the present mutual trust of two nodes, or None if they are no pair."""


class Verdict(NamedTuple):
    """`code` is for programs and `reason` for people."""

    code: str
    reason: str

    @property
    def is_granted(self) -> bool:
        return self.code == "granted"


@dataclass(frozen=True)
class Decider:
    """Answers from one plan and one state of trust. It never changes, so it needs no lock."""

    network: Network
    trust: TrustOf
    links: Mapping[tuple[str, str], Service]

    def decide(
        self, source: str, target: str, min_trust: float = 0, service: str | None = None
    ) -> Verdict:
        """Grant only a link of the plan, whose trust meets both its service's floor and this one.

        With `service`, the link must be in that service's segment.
        """
        for name in (source, target):
            if (node := self.network.index.get(name)) is None:
                return Verdict("unknown_node", f"node {name!r} is not in the network")
            if self.network.quarantined[node]:
                return Verdict("node_out", f"node {name!r} is quarantined or down")
        owner, trust = self.links.get((source, target)), self.trust(source, target)
        if owner is None or trust is None:
            return Verdict("no_link", f"the plan has no link from {source!r} to {target!r}")
        if service is not None and service != str(owner.name):
            return Verdict("other_service", f"the link is not in the segment of {service!r}")
        if trust < (needed := max(owner.min_trust, min_trust)):
            return Verdict("low_trust", f"the link's trust is {trust:g}, below {needed:g}")
        return Verdict("granted", f"a link of service {owner.name!r}, with trust {trust:g}")


def planned_links(catalog: Catalog, plan: Plan) -> dict[tuple[str, str], Service]:
    """Return the service of each link, by the text of its ends."""
    services = {str(service.name): service for service in catalog.services}
    return {
        (str(source), str(target)): services[str(segment.service)]
        for segment in plan.segments
        for source, target in segment.links
    }
