"""Cutting from a plan whatever is no longer allowed, at once and without a solver."""

from collections import Counter
from dataclasses import replace

from netcordon.controller.site import Site
from netcordon.segments.plans import Plan, Segment
from netcordon.segments.services import Service
from netcordon.validation import Id

AWAITING_REPAIR = "it has no chain until the plan is repaired"


def prune(plan: Plan, site: Site) -> Plan:
    """Return what a site allows of a plan, with one segment for each of its services.

    Nothing is added. The result keeps every rule but `max_latency`, which opens no access. A
    segment that loses nothing is returned as it is. It takes O(links of the plan).
    """
    old = {str(segment.service): segment for segment in plan.segments}
    segments = tuple(
        _pruned(old.get(str(service.name)), service, site) for service in site.catalog.services
    )
    return plan if segments == plan.segments else replace(plan, segments=segments)


def _pruned(segment: Segment | None, service: Service, site: Site) -> Segment:
    nothing = Segment(service.name, ((),) * len(service.steps), (), reason=AWAITING_REPAIR)
    if segment is None or len(segment.steps) != len(service.steps):
        return nothing
    step_of = {
        node: position
        for position, (nodes, step) in enumerate(zip(segment.steps, service.steps, strict=True))
        for node in nodes
        if _provides(site, node, step.type)
    }
    last = len(service.steps) - 1
    if last == 0:  # With no links to show it, a provider needs some trusted pair.
        network = site.network
        trusted = set(network.trust_pairs[network.trust >= service.min_trust].ravel().tolist())
        step_of = {node: 0 for node in step_of if network.index[str(node)] in trusted}

    links, fanout = [], Counter[Id]()
    for source, target in segment.links:
        if step_of.get(source, last) + 1 == step_of.get(target):
            trust = site.trust(str(source), str(target))
            has_room = fanout[source] != service.max_fanout
            if trust is not None and trust >= service.min_trust and has_room:
                links.append((source, target))
                fanout[source] += 1

    alive = _on_chains(step_of, links, last)
    steps = tuple(tuple(node for node in nodes if node in alive) for nodes in segment.steps)
    kept = tuple(link for link in links if alive.issuperset(link))
    if (steps, kept) == (segment.steps, segment.links):
        return segment
    return Segment(service.name, steps, kept) if alive else nothing


def _provides(site: Site, name: Id, kind: Id) -> bool:
    if (node := site.network.index.get(str(name))) is None or site.network.quarantined[node]:
        return False
    own = site.network.attributes[node].get("type")
    return own is not None and str(own) == str(kind)


def _on_chains(step_of: dict[Id, int], links: list[tuple[Id, Id]], last: int) -> set[Id]:
    reached = {node for node, step in step_of.items() if step == 0}
    reaching = {node for node, step in step_of.items() if step == last}
    ordered = sorted(links, key=lambda link: step_of[link[0]])
    for source, target in ordered:
        if source in reached:
            reached.add(target)
    for source, target in reversed(ordered):
        if target in reaching:
            reaching.add(source)
    return reached & reaching
