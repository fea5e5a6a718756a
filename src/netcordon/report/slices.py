"""The section of a report on one run of slice placement."""

import math
from collections.abc import Iterator
from typing import Any

from netcordon.errors import InputError
from netcordon.formats.placement_lines import PlacementsLike
from netcordon.formats.placements import Summary
from netcordon.network.model import Network
from netcordon.report.history import History, cause_of, replay
from netcordon.report.layout import lay_out
from netcordon.report.origin import made_by, name_of, origin_table
from netcordon.report.page import Explorer, Headline, Section
from netcordon.report.slice_charts import run_charts
from netcordon.slices.requests import Workload
from netcordon.wording import count


def run_section(
    network: Network, workload: Workload, placements: PlacementsLike, summary: Summary
) -> Section:
    """Return the section, once the placements have passed verification and match the summary."""
    colocate = bool(summary.options.get("colocate", True))
    history = replay(network, workload, placements, colocate)
    _require_match(summary, dict(history.metrics))
    return Section(
        f"Slices on {name_of(network)}",
        [
            f"{count(len(workload), 'request')} on {count(len(network.ids), 'node')} and"
            f" {count(len(network.links), 'link')}{made_by(summary)}."
            " Every placement passed verification.",
            *_headlines(summary, history),
            Explorer("slices", _map_data(network, history)),
            *run_charts(history),
            origin_table(summary, network, requests=workload),
        ],
    )


def _require_match(summary: Summary, metrics: dict[str, Any]) -> None:
    told = vars(summary) | summary.damage
    damage = metrics.pop("damage")
    for name, found in (metrics | damage).items():
        if not math.isclose(told.get(name, math.nan), found, rel_tol=1e-6):
            raise InputError(
                f"{summary.source}: gives {name} as {told.get(name)}, but its placements and"
                f" inputs give {found}; they are not from one run, so run `place` again"
            )


def _headlines(summary: Summary, history: History) -> Iterator[Headline]:
    accepted = sum(line.accepted for line in history.lines)
    yield Headline(
        "Accepted",
        f"{summary.acceptance:.1%}",
        f"{accepted:,} of {count(summary.requests, 'slice')}",
    )
    yield Headline(
        "Worst-node damage",
        f"{summary.damage['worst_transit']:.1%}",
        "of active slices lost to a flood",
    )
    yield Headline(
        "Revenue to cost", f"{summary.revenue_to_cost:.3f}", f"revenue {summary.revenue:,.0f}"
    )
    yield Headline(
        "Peak CPU load",
        f"{history.cpu.max(initial=0):.1%}",
        f"bandwidth peaks at {history.bandwidth.max(initial=0):.1%}",
    )
    yield Headline(
        "Most slices at once",
        f"{history.active.max(initial=0):,.0f}",
        f"{history.active.sum() / (summary.requests or 1):,.1f} on average",
    )


def _map_data(network: Network, history: History) -> dict[str, Any]:
    places, placed_how = lay_out(network)
    return {
        # Ids go as text, since JavaScript rounds large integers.
        "names": [str(name) for name in network.ids],
        "labels": [str(node.get("label") or node.get("name") or "") for node in network.attributes],
        "places": places.round(5).tolist(),
        "placedHow": placed_how,
        "cpu": network.cpu.tolist(),
        "quarantined": network.quarantined.nonzero()[0].tolist(),
        "links": network.links.tolist(),
        "bandwidth": network.bandwidth.tolist(),
        "slices": list(_slice_rows(network, history)),
    }


def _slice_rows(network: Network, history: History) -> Iterator[list[object]]:
    """Yield rows and not objects, whose keys would be most of the file."""
    index = network.index
    for request, line, until in zip(history.requests, history.lines, history.until, strict=True):
        placed, routes = (line.nodes, line.edges) if line.accepted else ((), ())
        hosts = {str(node.id): index[str(node.host)] for node in placed or ()}
        order = {node.id: position for position, node in enumerate(request.nodes)}
        functions = [[str(node.id), node.cpu, hosts.get(str(node.id))] for node in request.nodes]
        links: list[list[object]] = [
            [order[link.source], order[link.target], link.bandwidth] for link in request.edges
        ]
        for link, route in zip(links, routes or (), strict=False):
            link.append([index[str(node)] for node in route.path])
        refusal = [] if line.accepted else [cause_of(line), line.reason]
        yield [
            str(request.id),
            request.arrival,
            request.lifetime,
            until,
            functions,
            links,
            *refusal,
        ]
