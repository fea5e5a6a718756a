"""`netcordon diff`: what replacing one plan with another would change."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcordon.cli.plan_summary import describe_changes


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="The plan in force.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The plan that would replace it.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON, one object a service.")] = False,
) -> None:
    """Show the nodes and links that each service would gain and lose."""
    import netcordon

    changes = netcordon.diff(old, new)
    if as_json:
        print(json.dumps([change.to_document() for change in changes], indent=2))
    else:
        print(describe_changes(changes))
