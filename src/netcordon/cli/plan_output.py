"""What the commands that write a plan do about services that it does not serve."""

from typing import TYPE_CHECKING

from typer import Exit

from netcordon.cli.console import note
from netcordon.cli.plan_summary import describe_unserved

if TYPE_CHECKING:
    from netcordon.segments.plans import Plan

UNSERVED = 3


def exit_if_unserved(plan: "Plan", advice: str | None = None) -> None:
    """Give the reason for each service that is not served, and exit 3 if there is one."""
    if plan.unserved:
        note(describe_unserved(plan))
        if advice:
            note(advice)
        raise Exit(UNSERVED)
