"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

NetworkArgument = Annotated[
    str,
    Argument(
        metavar="NETWORK",
        help="A JSON, GML, GraphML or CSV file, a folder of CSVs or from Virne, or topohub:KEY.",
    ),
]
RequestsArgument = Annotated[
    Path, Argument(metavar="REQUESTS", help="Requests, as JSON Lines or a Virne dataset.")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Colocate = Annotated[bool, Option("--colocate", help="Let nodes of one request share a host.")]
Effort = Annotated[float, Option(help="Scales how long the solver searches; 1 is the default.")]
ServicesArgument = Annotated[Path, Argument(metavar="SERVICES", help="Services, as JSON or YAML.")]
PlanOut = Annotated[Path, Option(metavar="PLAN", help="The file to write the plan to.")]
Report = Annotated[
    Path | None, Option(metavar="PAGE", help="Also write the result as an HTML page.")
]
SegmentSolver = Annotated[
    str,
    Option(
        help="search, exact, legd, legd-raw, repair, or your own module:function. The baselines"
        " none, random, greedy-resource and greedy-trust also take the suffix +repair."
    ),
]
