"""`netcordon place`: decide a stream of slice requests."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from netcordon.cli.console import working
from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import Colocate, Effort, Report, RequestsArgument, Seed

if TYPE_CHECKING:
    from netcordon.slices.simulation import PlacementResult


@with_network
def place(
    network: NetworkSource,
    requests: RequestsArgument,
    out: Annotated[
        Path, Option(metavar="DIR", help="The folder for placements.jsonl and summary.json.")
    ],
    solver: Annotated[
        str,
        Option(
            help="search, greedy, sirl, sirl-plus, exact, grc, nrm, random, or your own"
            " module:function."
        ),
    ] = "search",
    seed: Seed = 0,
    colocate: Colocate = False,
    effort: Effort = 1.0,
    isolation: Annotated[
        float, Option(help="Higher spends more bandwidth to keep slices apart; 0 ignores damage.")
    ] = 1.0,
    reserve: Annotated[
        bool, Option(help="When congested, decline slices that would crowd out several others.")
    ] = True,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Limit the search for each request.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Your own weights for sirl or sirl-plus.")
    ] = None,
    report: Report = None,
) -> None:
    """Place slice requests on a network, in arrival order."""
    import netcordon
    from netcordon.formats.destinations import require_page
    from netcordon.formats.files import require_folder
    from netcordon.formats.placements import PLACEMENTS, SUMMARY

    require_folder(out)
    if report:
        require_page(report, network.source, requests, out / PLACEMENTS, out / SUMMARY)
    physical, workload = network.load(), netcordon.read_requests(requests)
    with working("Placing") as progress:
        result = netcordon.place(
            physical,
            workload,
            solver=solver,
            seed=seed,
            colocate=colocate,
            effort=effort,
            isolation=isolation,
            reserve=reserve,
            time_limit=time_limit,
            model=model,
            progress=progress,
        )
    netcordon.write_placements(result, out)
    print(describe(result))
    print(f"Wrote {out / PLACEMENTS} and {out / SUMMARY}")
    if report:
        netcordon.write_report(result, report)
        print(f"Wrote {report}")


def describe(result: "PlacementResult") -> str:
    """Return a run's summary for a person to read."""
    total, refusals = len(result.decisions), result.refusals
    lines = [
        f"Accepted {total - sum(refusals.values()):,} of {total:,} slices ({result.acceptance:.1%})"
        f" with {result.solver}, in {result.solve_seconds:.3f} s",
        f"  Revenue   {result.revenue:,.0f}, or {result.revenue_to_cost:.3f} per unit of cost",
        f"  Damage    flooding the worst node takes down {result.damage['worst_transit']:.1%} of"
        f" active slices; an average node, {result.damage['mean_transit']:.1%}",
    ]
    if refusals:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in refusals.items())
        lines.append(f"  Refused   {causes}")
    return "\n".join(lines)
