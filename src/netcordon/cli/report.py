"""`netcordon report`: a result as a page to open in a browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    result: Annotated[
        Path,
        Argument(
            metavar="RESULT", help="A folder that `place` wrote, its summary.json, or a plan."
        ),
    ],
    out: Annotated[Path, Option(metavar="PAGE", help="The HTML file to write.")] = Path(
        "report.html"
    ),
    network: Annotated[
        str | None, Option(metavar="PATH", help="The network, if it is not where it was.")
    ] = None,
    requests: Annotated[
        Path | None, Option(metavar="PATH", help="The requests, if they are not where they were.")
    ] = None,
    services: Annotated[
        Path | None, Option(metavar="PATH", help="The services, if they are not where they were.")
    ] = None,
) -> None:
    """Write a result as one HTML page that works offline.

    Its inputs are read from where the result records them, and must not have changed since.
    """
    import netcordon

    netcordon.write_report(result, out, network=network, requests=requests, services=services)
    print(f"Wrote {out}")
