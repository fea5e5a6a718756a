"""`netcordon reproduce`: rerun a paper's experiments."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from netcordon.cli.compare import Cluster, Jobs, print_comparison
from netcordon.cli.console import resumable, working

app = Typer(help="Rerun a paper's experiments.", no_args_is_help=True, rich_markup_mode=None)

Quick = Annotated[bool, Option("--quick", help="A small run, to see that it all works.")]
Seeds = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="Trainings of each model (default: 3).")
]

_FINDINGS = "findings.md"


@app.command()
def sirl(
    out: Annotated[
        Path, Option(metavar="DIR", help="The folder to write to and resume from.")
    ] = Path("out/sirl"),
    quick: Quick = False,
    seeds: Seeds = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Train SIRL and ten earlier models, and set their figures beside the paper's claims."""
    from netcordon.experiments.sirl import reproduction
    from netcordon.experiments.sirl.findings import findings
    from netcordon.experiments.tables import LEGEND
    from netcordon.formats.files import write_files

    size = reproduction.QUICK if quick else reproduction.Size()
    size = size._replace(seeds=seeds or size.seeds)
    with (
        resumable(f"Finished runs are kept in {out}"),
        working("Training, then comparing") as progress,
    ):
        comparisons = reproduction.reproduce(
            out, size, jobs=jobs, cluster=cluster, progress=progress
        )
    for mode, comparison in comparisons.items():
        if comparison.failures:
            print_comparison(comparison, out / mode)
    text = "".join(f"## {each.name}\n\n{findings(each)}\n" for each in comparisons.values())
    write_files({out / _FINDINGS: [f"{text}{LEGEND}\n"]})
    print(f"{text}{LEGEND}")
    folders = " and ".join(str(out / mode) for mode in comparisons)
    print(f"Wrote {out / _FINDINGS}; each scenario's figures and plots are in {folders}")
