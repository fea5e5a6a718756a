"""`netcordon diff`: what replacing one plan with another would change."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcordon.cli.plan_summary import describe_changes, describe_retirement


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="The plan in force.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The plan that would replace it.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON, one object a service.")] = False,
) -> None:
    """Show the nodes and links that each service would gain and lose, and what is retired."""
    import netcordon
    from netcordon.segments.changes import retirement_documents

    plans = netcordon.read_plan(old), netcordon.read_plan(new)
    changes = netcordon.diff(*plans)
    if as_json:
        documents = [change.to_document() for change in changes]
        print(json.dumps(documents + retirement_documents(*plans), indent=2))
    else:
        print(describe_changes(changes))
        if retirement := describe_retirement(*plans):
            print(retirement)
