"""Plans, and the changes between them, for a person to read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from netcordon.cli.legd_options import describe_filters
from netcordon.wording import count, rounded

if TYPE_CHECKING:
    from netcordon.network.model import Network
    from netcordon.segments.changes import Change
    from netcordon.segments.insight import Insight
    from netcordon.segments.plans import Plan, Segment
    from netcordon.segments.services import Catalog, Service

_NAMES_SHOWN = 6
_RETIREMENT_HEADINGS = {
    "retired": "Retired, and denied until `maintain --clear` releases them",
    "still_retired": "Still retired",
    "back_in_use": "Back in use",
    "reopened": "No longer denied",
}


def describe_plan(network: "Network", catalog: "Catalog", plan: "Plan") -> str:
    """Return each service's measures, the providers left out, and an intruder's reach."""
    from netcordon.segments.insight import inspect_plan

    insight = inspect_plan(network, catalog, plan)
    services = {str(service.name): service for service in catalog.services}
    total = len(plan.segments)
    lines = [
        f"Served {total - len(plan.unserved)} of {count(total, 'service')} with {plan.solver},"
        f" in {plan.solve_seconds or 0:.3f} s"
    ]
    if "filters" in plan.details:
        lines += describe_filters(plan.details)
    for segment in plan.segments:
        service = services[str(segment.service)]
        lines += _segment_lines(service, segment)
        if service.name in insight.wide_open:
            lines += _wide_open_lines(service)
    return safe_lines([*lines, *_left_out_lines(insight), *_reach_lines(insight)])


def describe_changes(changes: Sequence["Change"], itemise: bool = True) -> str:
    """Return a line for each service and, with `itemise`, one for each of its edits and moves."""
    lines = []
    for change in changes:
        lines.append(f"{change.service}: {'; '.join(_change_facts(change))}")
        if itemise:
            lines += [
                f"  {'+' if edit.action == 'add' else '-'} {' -> '.join(map(str, edit.ends))}"
                for edit in change.edits
            ]
            lines += [
                f"  ~ {move.node} moves from step {move.before + 1} to step {move.after + 1}"
                for move in change.moves
            ]
    return safe_lines(lines)


def describe_retirement(old: "Plan", new: "Plan") -> str:
    """Return what happens to the addresses and ports that have left the files, if any have."""
    from netcordon.segments.retirement import retirement_changes

    lines = []
    for group, owners in retirement_changes(old.memory, new.memory).items():
        if owners:
            lines.append(f"{_RETIREMENT_HEADINGS[group]}:")
            lines += [f"  {item} ({owner})" for item, owner in owners.items()]
    return safe_lines(lines)


def describe_unserved(plan: "Plan") -> str:
    return safe_lines(
        f"unserved: service {each.service!r}: {each.reason}" for each in plan.unserved
    )


def safe_lines(lines: Iterable[str]) -> str:
    """Join lines, escaping whatever in an id could move the cursor or forge a line."""
    return "\n".join(
        line
        if line.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
        for line in lines
    )


def _segment_lines(service: "Service", segment: "Segment") -> Iterator[str]:
    if not segment.nodes:
        yield f"{service.name}: not served, so none of its links is allowed"
        return
    yield (
        f"{service.name}: {count(segment.chains or 0, 'chain')} over"
        f" {count(len(segment.links), 'link')}, utility {rounded(segment.utility)}"
    )
    steps = zip(service.steps, segment.steps, strict=True)
    yield "  Providers " + " -> ".join(f"{len(nodes):,} {step.type}" for step, nodes in steps)
    if service.max_latency is not None:
        yield (
            f"  Latency   {rounded(segment.latency)} ms on average and"
            f" {rounded(segment.worst_latency)} at worst, of {service.max_latency:,.10g} allowed"
        )
    yield f"  Success   {segment.success or 0:.1%} of requests find every hop trusted enough"


def _wide_open_lines(service: "Service") -> Iterator[str]:
    why = "it has no max_latency" if service.max_latency is None else "max_latency is slack"
    yield f"  Note      every trusted link between its steps is allowed, as {why};"
    yield f"            {'lower' if service.max_fanout else 'set'} max_fanout to allow fewer"


def _left_out_lines(insight: "Insight") -> Iterator[str]:
    if total := sum(map(len, insight.left_out.values())):
        yield f"Left out: {total:,} of {count(insight.providers, 'provider')}"
    for cause, nodes in insight.left_out.items():
        more = ", ..." if len(nodes) > _NAMES_SHOWN else ""
        yield f"  {len(nodes):,} {cause}: {', '.join(map(str, nodes[:_NAMES_SHOWN]))}{more}"


def _reach_lines(insight: "Insight") -> Iterator[str]:
    if insight.reach:
        worst = max(insight.reach, key=lambda node: insight.reach[node].onward)
        named = f" (from {worst})" if insight.worst_onward else ""
        yield f"Reach of a compromised provider, against {insight.flat_reach:,} on a flat network:"
        yield f"  Directly  {_spread(insight.mean_direct, insight.worst_direct)}"
        yield f"  Onward    {_spread(insight.mean_onward, insight.worst_onward)}{named}"


def _spread(mean: float, worst: int) -> str:
    return f"{mean:,.1f} on average, {worst:,} at worst"


def _change_facts(change: "Change") -> Iterator[str]:
    yield change.status
    tally = Counter((edit.action, len(edit.ends)) for edit in change.edits)
    for noun, ends in (("nodes", 1), ("links", 2)):
        if tally["add", ends] or tally["remove", ends]:
            yield f"{noun} +{tally['add', ends]:,} -{tally['remove', ends]:,}"
    if change.moves:
        yield f"{count(len(change.moves), 'node')} moved"
    if (change.utility_before, change.utility_after) != (None, None):
        yield f"utility {rounded(change.utility_before)} -> {rounded(change.utility_after)}"
    if change.reason:
        yield f"not served: {change.reason}"
