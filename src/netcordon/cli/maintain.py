"""`netcordon maintain`: bring a plan up to date with few changes."""

from pathlib import Path
from typing import Annotated

from typer import Option

from netcordon.cli.console import working
from netcordon.cli.legd_options import SOLVING, Keywords, require_legd, with_legd
from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import Effort, PlanOut, Report, Seed, SegmentSolver, ServicesArgument
from netcordon.cli.plan_output import exit_if_unserved
from netcordon.cli.plan_summary import describe_changes, describe_plan, describe_retirement


@with_network
@with_legd(*SOLVING, "zone", "tuning")
def maintain(
    network: NetworkSource,
    services: ServicesArgument,
    plan: Annotated[Path, Option(metavar="OLD", help="The plan in force; --out may replace it.")],
    out: PlanOut,
    legd: Keywords,
    solver: SegmentSolver = "search",
    seed: Seed = 0,
    effort: Effort = 1.0,
    change_cost: Annotated[
        float, Option(help="The utility that each added or removed node or link must gain.")
    ] = 2.0,
    clear: Annotated[
        list[str] | None,
        Option(
            metavar="ITEM",
            help="Stop denying a retired address or port, or those of a node or service.",
        ),
    ] = None,
    clear_all: Annotated[
        bool, Option("--clear-all", help="Stop denying every retired address and port.")
    ] = False,
    report: Report = None,
) -> None:
    """Update a plan to the present network and services. Exit 3 if one cannot be served.

    The new plan is written even then, so that no link to a distrusted node stays in force.
    """
    import netcordon
    from netcordon.formats.destinations import require_file, require_page

    require_legd(solver, legd)
    require_file(out, network.source, services, *filter(None, [legd.get("model")]))
    if report:
        require_page(report, network.source, services, plan, out)
    catalog, old = netcordon.read_services(services), netcordon.read_plan(plan)
    physical = network.load()
    with working("Maintaining") as progress:
        new = netcordon.maintain(
            physical,
            catalog,
            old,
            solver=solver,
            seed=seed,
            effort=effort,
            change_cost=change_cost,
            clear=clear_all or clear or False,
            progress=progress,
            **legd,
        )
    changes = netcordon.diff(old, new)
    netcordon.write_plan(new, out)
    print(describe_plan(physical, catalog, new))
    print(f"\nChanges from {plan}\n{describe_changes(changes, itemise=False)}")
    if retirement := describe_retirement(old, new):
        print(retirement)
    print(f"Wrote {out}")
    if report:
        netcordon.write_report(new, report, network=physical, services=catalog)
        print(f"Wrote {report}")
    exit_if_unserved(new)
