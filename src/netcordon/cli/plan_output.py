"""What the commands that write a plan do before and after solving."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from netcordon.cli.console import note
from netcordon.cli.plan_summary import describe_unserved
from netcordon.errors import InputError

if TYPE_CHECKING:
    from netcordon.segments.plans import Plan

UNSERVED = 3


def require_plan_path(out: Path, *inputs: str | Path) -> None:
    """Raise an InputError now, and not after a long solve, if a plan should not go to `out`."""
    from netcordon.formats.files import require_folder

    # Not Path's own tests, which raise on a name that is too long or a folder that is closed.
    if os.path.exists(out):  # noqa: PTH110
        if not out.is_file():
            raise InputError(f"{out}: is not a regular file; give the path of a file")
        if any(os.path.exists(given) and out.samefile(given) for given in inputs):  # noqa: PTH110
            raise InputError(f"{out}: is also an input; give --out another path")
    require_folder(Path(os.path.realpath(out)).parent)


def exit_if_unserved(plan: "Plan", advice: str | None = None) -> None:
    """Give the reason for each service that is not served, and exit 3 if there is one."""
    if plan.unserved:
        note(describe_unserved(plan))
        if advice:
            note(advice)
        raise Exit(UNSERVED)
