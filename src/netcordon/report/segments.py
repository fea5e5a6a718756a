"""The section of a report on one plan."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from netcordon.network.model import Network
from netcordon.report.layers import columns_of, edited
from netcordon.report.origin import made_by, name_of, origin_table
from netcordon.report.page import Explorer, Headline, Notice, Section, Table
from netcordon.segments.insight import Insight, inspect_plan
from netcordon.segments.plans import Edit, Plan, Segment
from netcordon.segments.services import Catalog, Service
from netcordon.verify.segments import with_measures
from netcordon.wording import count, rounded, some

_NAMES_SHOWN = 30
_EDITS_SHOWN = 2_000


def plan_section(network: Network, catalog: Catalog, plan: Plan) -> Section:
    """Return the section, once the plan has passed verification."""
    plan = with_measures(network, catalog, plan)
    insight = inspect_plan(network, catalog, plan)
    services = {str(service.name): service for service in catalog.services}
    pairs = [(services[str(segment.service)], segment) for segment in plan.segments]
    edits: dict[str, list[Edit]] = defaultdict(list)
    for edit in plan.edits or ():
        edits[str(edit.service)].append(edit)
    roles = _roles(plan, insight)
    return Section(
        f"Segments on {name_of(network)}",
        [
            f"{'A new' if plan.edits is None else 'A maintained'} plan for"
            f" {count(len(pairs), 'service')} on {count(insight.providers, 'provider')}"
            f"{made_by(plan)}. It passed verification.",
            *_headlines(plan, insight),
            *_notices(plan, insight),
            Explorer("segments", _layer_data(network, pairs, edits, insight, roles)),
            _service_table(pairs),
            *_change_tables(network, edits, services, roles),
            *_left_out_tables(insight),
            origin_table(plan, network, services=catalog),
        ],
    )


def _roles(plan: Plan, insight: Insight) -> dict[str, str]:
    """Return what each provider does now, or why it does nothing."""
    roles = {
        str(node): f"left out: {cause}"
        for cause, nodes in insight.left_out.items()
        for node in nodes
    }
    for segment in plan.segments:
        for step, nodes in enumerate(segment.steps, 1):
            roles |= dict.fromkeys(map(str, nodes), f"serves step {step} of {segment.service}")
    return roles


def _headlines(plan: Plan, insight: Insight) -> Iterator[Headline]:
    total = len(plan.segments)
    chains = sum(segment.chains or 0 for segment in plan.segments)
    yield Headline(
        "Services served",
        f"{total - len(plan.unserved)} of {total}",
        f"by {count(chains, 'chain')}",
    )
    yield Headline(
        "Providers in segments", f"{len(insight.reach):,}", f"of {insight.providers:,} in all"
    )
    yield Headline(
        "Links allowed",
        f"{sum(len(segment.links) for segment in plan.segments):,}",
        f"of {insight.providers * insight.flat_reach:,} on a flat network",
    )
    yield Headline(
        "Worst compromise",
        f"{insight.worst_onward:,} of {insight.flat_reach:,}",
        f"others reached; mean {insight.mean_onward:,.1f}",
    )
    if plan.edits is not None:
        added = sum(edit.action == "add" for edit in plan.edits)
        note = f"{added:,} added, {len(plan.edits) - added:,} removed"
        yield Headline("Edits by maintenance", f"{len(plan.edits):,}", note)


def _notices(plan: Plan, insight: Insight) -> Iterator[Notice]:
    for segment in plan.unserved:
        yield Notice(f"{segment.service} is not served: {segment.reason}")
    if insight.wide_open:
        yield Notice(
            f"Every trusted link between the steps of {_some(insight.wide_open)} is allowed, as"
            " latency does not limit them. Set or lower max_fanout to allow fewer."
        )


def _service_table(pairs: Sequence[tuple[Service, Segment]]) -> Table:
    columns = ("Service", "Providers", "Links", "Chains", "Success", "Mean latency")
    return Table((*columns, "Slowest chain", "Utility"), [_service_row(*pair) for pair in pairs])


def _service_row(service: Service, segment: Segment) -> tuple[object, ...]:
    if not segment.nodes:
        return service.name, "not served", 0, 0, "", "", "", ""
    steps = zip(service.steps, segment.steps, strict=True)
    timed = service.max_latency is not None
    return (
        service.name,
        " → ".join(f"{len(nodes):,} {step.type}" for step, nodes in steps),
        f"{len(segment.links):,}",
        f"{segment.chains:,}",
        f"{segment.success:.1%}",
        f"{rounded(segment.latency)} ms" if timed else "n/a",
        f"{rounded(segment.worst_latency)} of {service.max_latency:,.10g} ms" if timed else "n/a",
        rounded(segment.utility),
    )


def _change_tables(
    network: Network,
    edits: Mapping[str, list[Edit]],
    services: Mapping[str, Service],
    roles: Mapping[str, str],
) -> Iterator[Table]:
    if not edits:
        return

    def fate(node: str) -> str:
        return roles.get(node, "not a provider" if node in network.index else "not in the network")

    columns = ("Service", "Providers added", "Providers removed", "Links added", "Links removed")
    rows = [
        (
            name if name in services else f"{name} (no longer a service)",
            _some([node for (node,) in edited(own, "add", 1)]),
            _some([f"{node} ({fate(node)})" for (node,) in edited(own, "remove", 1)]),
            f"{len(edited(own, 'add', 2)):,}",
            f"{len(edited(own, 'remove', 2)):,}",
        )
        for name, own in edits.items()
    ]
    yield Table(columns, rows, "What maintenance changed")
    every = [(e.service, e.action, " → ".join(map(str, e.ends))) for o in edits.values() for e in o]
    title = "Every edit" if len(every) <= _EDITS_SHOWN else f"The first {_EDITS_SHOWN:,} edits"
    yield Table(("Service", "Edit", "Provider or link"), every[:_EDITS_SHOWN], title, folded=True)


def _left_out_tables(insight: Insight) -> Iterator[Table]:
    if rows := [(cause, f"{len(ids):,}", _some(ids)) for cause, ids in insight.left_out.items()]:
        yield Table(("Why", "Count", "Providers"), rows, "Providers left out")


def _some(names: Sequence[object]) -> str:
    return some(names, _NAMES_SHOWN) or "none"


def _layer_data(
    network: Network,
    pairs: Sequence[tuple[Service, Segment]],
    edits: Mapping[str, list[Edit]],
    insight: Insight,
    roles: Mapping[str, str],
) -> dict[str, Any]:
    names = [str(name) for name in network.ids]
    nodes = zip(names, network.attributes, strict=True)
    types = {name: str(node["type"]) for name, node in nodes if node.get("type") is not None}
    reach = {str(node): [each.direct, each.onward] for node, each in insight.reach.items()}
    ends = zip(network.trust_pairs.tolist(), network.trust.tolist(), strict=True)
    trust = {frozenset((names[a], names[b])): value for (a, b), value in ends}

    def layers(service: Service, segment: Segment, own: list[Edit]) -> dict[str, Any]:
        columns = columns_of(service, segment, own, types)
        order = {name: at for at, name in enumerate(name for each in columns for name in each)}
        present = set(map(str, segment.nodes))
        links = dict.fromkeys(edited(own, "remove", 2), "removed")
        links |= {(str(a), str(b)): "kept" for a, b in segment.links}
        added = {*edited(own, "add", 1), *edited(own, "add", 2)}
        states = {n: ("added" if (n,) in added else "kept") for n in present}
        return {
            "name": str(service.name),
            "steps": [str(step.type) for step in service.steps],
            "minTrust": service.min_trust,
            "reason": None if present else segment.reason,
            "edits": len(own),
            "columns": [[[name, states.get(name, "removed")] for name in each] for each in columns],
            "links": [
                [
                    *(order[end] for end in link),
                    trust.get(frozenset(link)),
                    "added" if link in added and state == "kept" else state,
                ]
                for link, state in links.items()
            ],
        }

    return {
        "flatReach": insight.flat_reach,
        "providers": [
            [name, types[name], role, *reach.get(name, ())] for name, role in roles.items()
        ],
        "services": [layers(s, segment, edits.get(str(s.name), [])) for s, segment in pairs],
    }
