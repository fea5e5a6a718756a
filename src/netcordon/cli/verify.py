"""`netcordon verify`: check anyone's results against the rules."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.cli.options import Colocate, RequestsArgument, ServicesArgument

app = Typer(help="Check a result against the rules, whatever made it.", no_args_is_help=True)


@app.command()
@with_network
def slices(
    network: NetworkSource,
    requests: RequestsArgument,
    placements: Annotated[Path, Argument(metavar="PLACEMENTS", help="Placements, as JSON Lines.")],
    colocate: Colocate = False,
) -> None:
    """Replay placements and print their metrics as JSON. Exit 1 if one breaks a rule."""
    from netcordon.verify.slices import verify_slices

    print(json.dumps(verify_slices(network.load(), requests, placements, colocate), indent=2))


@app.command()
@with_network
def segments(
    network: NetworkSource,
    services: ServicesArgument,
    plan: Annotated[Path, Argument(metavar="PLAN", help="A plan, as JSON.")],
) -> None:
    """Measure each segment of a plan, and print the results as JSON. Exit 1 if it breaks a rule."""
    from netcordon.verify.segments import verify_segments

    print(json.dumps(verify_segments(network.load(), services, plan), indent=2))
