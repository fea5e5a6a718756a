"""`netcordon segment`: plan who may talk to whom."""

from typing import Annotated

from typer import Option

from netcordon.cli.console import working
from netcordon.cli.legd_options import SOLVING, Keywords, require_legd, with_legd
from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import Effort, PlanOut, Report, Seed, SegmentSolver, ServicesArgument
from netcordon.cli.plan_output import exit_if_unserved
from netcordon.cli.plan_summary import describe_plan, describe_retirement


@with_network
@with_legd(*SOLVING)
def segment(
    network: NetworkSource,
    services: ServicesArgument,
    out: PlanOut,
    legd: Keywords,
    solver: SegmentSolver = "search",
    seed: Seed = 0,
    effort: Effort = 1.0,
    partial: Annotated[
        bool, Option("--partial", help="Write the plan even if some service cannot be served.")
    ] = False,
    report: Report = None,
) -> None:
    """Plan a zero-trust segment for each service. Exit 3 if one cannot be served."""
    import netcordon
    from netcordon.formats.destinations import require_file, require_page
    from netcordon.formats.plans import plan_at

    require_legd(solver, legd)
    require_file(out, network.source, services, *filter(None, [legd.get("model")]))
    if report:
        require_page(report, network.source, services, out)
    catalog, physical = netcordon.read_services(services), network.load()
    replaced = plan_at(out)
    with working("Segmenting") as progress:
        plan = netcordon.segment(
            physical,
            catalog,
            solver=solver,
            seed=seed,
            effort=effort,
            partial=True,
            replaces=replaced,
            progress=progress,
            **legd,
        )
    if not partial:
        others = len(plan.unserved) < len(plan.segments)
        advice = "; --partial writes one for the other services" if others else ""
        exit_if_unserved(plan, f"No plan was written{advice}.")
    netcordon.write_plan(plan, out)
    print(describe_plan(physical, catalog, plan))
    if replaced and (retirement := describe_retirement(replaced, plan)):
        print(retirement)
    print(f"Wrote {out}")
    if report:
        netcordon.write_report(plan, report, network=physical, services=catalog)
        print(f"Wrote {report}")
    exit_if_unserved(plan)
