"""Everything that decisions and rules depend on, at one moment."""

from dataclasses import dataclass, replace

import numpy as np

from netcordon.controller.batches import Document
from netcordon.controller.errors import Conflict
from netcordon.controller.pruning import prune
from netcordon.controller.site import Site
from netcordon.errors import InputError
from netcordon.formats.plans import plan_document
from netcordon.network.addresses import node_addresses
from netcordon.policy import faults
from netcordon.policy.decisions import Decider, planned_links
from netcordon.policy.rules import Rules, build_rules
from netcordon.segments.plans import Plan
from netcordon.segments.providers import Providers
from netcordon.segments.retirement import Clearing, Memory, as_port, remember
from netcordon.validation import Id


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Never changed, so readers take no lock. Its plan holds nothing that its site forbids."""

    site: Site
    plan: Plan
    revision: int
    """Rises whenever any host's rules or next hops may differ."""
    decider: Decider

    @classmethod
    def of(cls, site: Site, plan: Plan, revision: int) -> "Snapshot":
        decider = Decider(site.network, site.trust, planned_links(site.catalog, plan))
        return cls(site, plan, revision, decider)

    def next(self, site: Site, plan: Plan | None = None, clear: Clearing = False) -> "Snapshot":
        """Return the snapshot with another site, and what that allows of this or a new plan."""
        is_edited = self.is_edited_by(site)
        if not (is_edited or plan or clear) and site.network is self.site.network:
            return replace(self, site=site)
        memory = self.plan.memory
        if is_edited or clear:
            memory = replace(memory, retired={**self._outcasts_gone(site), **memory.retired})
            memory = remember(site.network, site.catalog, memory, clear)
        plan = published(prune(plan or self.plan, site), memory)
        differs = is_edited or bool(clear) or _shape(plan) != _shape(self.plan)
        return Snapshot.of(site, plan, self.revision + differs)

    def _outcasts_gone(self, site: Site) -> dict[str, Id]:
        """Return the addresses of the quarantined nodes that a site lacks, with a type or not."""
        network = self.site.network
        return {
            address: node["id"]
            for key, node in self.site.rows["node"].items()
            if node.get("quarantined") and key not in site.rows["node"]
            for address in node_addresses(network, network.index[key[0]], strict=False)
        }

    def is_edited_by(self, site: Site) -> bool:
        """Return whether a site has other nodes, links or services, and not only other trust."""
        return site.topology is not self.site.topology or site.catalog is not self.site.catalog

    def plan_document(self) -> Document:
        return {"revision": self.revision, **plan_document(self.plan)}

    def rules(self) -> Rules:
        """Return the firewall rules of the plan, or raise a Conflict that says what they lack."""
        try:
            rules = build_rules(self.site.network, self.site.catalog, self.plan)
        except InputError as error:
            raise Conflict(f"there are no firewall rules: {error}") from None
        if not any(map(as_port, rules.memory.denied)):
            raise Conflict("there are no firewall rules, since there are no services")
        return rules

    def require_known_hosts(self) -> None:
        """Raise an InputError if there are rules, and a flow in them names an unknown host."""
        try:
            rules = self.rules() if self.site.catalog.always_allow else None
        except Conflict:
            return
        if rules:
            faults.require_known_hosts(rules, self.site.network)

    def require_plannable(self) -> None:
        """Raise an InputError if a service with a latency limit lacks a figure that it needs."""
        providers = Providers(self.site.network)
        for service in self.site.catalog.services:
            for step in service.steps if service.max_latency else ():
                if (nodes := providers.by_type.get(str(step.type))) is not None:
                    self.site.network.require_cpu(nodes)
                    if len(service.steps) > 1:
                        providers.transfer(np.column_stack([nodes, nodes]), 1)


def published(plan: Plan, memory: Memory) -> Plan:
    """Return a plan without what tells of one run, so that equal results make equal plans."""
    return replace(plan, memory=memory, edits=None, inputs={}, solve_seconds=None)


def require_no_worse(before: Snapshot, after: Snapshot, revokes: bool) -> None:
    """Refuse an edit that would stop rules or repairs, as later revocations would go nowhere.

    Only one that `revokes` may leave a flow without its hosts, since that can lock operators out.
    """
    checks = [Snapshot.rules, Snapshot.require_plannable]
    for check in checks if revokes else [*checks, Snapshot.require_known_hosts]:
        try:
            check(after)
        except InputError as fault:
            try:
                check(before)
            except InputError:
                continue
            raise Conflict(f"after this change, {fault}") from None


def _shape(plan: Plan) -> list[object]:
    return [(each.service, [*map(set, each.steps)], set(each.links)) for each in plan.segments]
