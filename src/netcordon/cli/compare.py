"""`netcordon compare`: run an experiment over solvers, scenarios, parameters and seeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from netcordon.cli.console import note, resumable, working

if TYPE_CHECKING:
    from netcordon.experiments.results import Comparison

Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="The most runs at a time (default: every core).")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]

_LISTED_FAILURES = 10


def compare(
    experiment: Annotated[
        Path, Argument(metavar="EXPERIMENT", help="Scenarios, solvers and seeds, as YAML.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to write to and resume from (default: out/NAME)."),
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Compare solvers on identical instances. Exit 1 if a run fails."""
    import netcordon

    out = out or Path("out", experiment.stem)
    with resumable(f"Finished runs are kept in {out}"), working("Comparing") as progress:
        comparison = netcordon.compare(
            experiment, out, jobs=jobs, cluster=cluster, progress=progress, note=note
        )
    print_comparison(comparison, out)


def print_comparison(comparison: "Comparison", out: Path) -> None:
    """Print the table and where the files are, and exit 1 with a list of any failed runs."""
    from netcordon.experiments import outputs
    from netcordon.experiments.tables import table_text

    failures, total = comparison.failures, len(comparison.rows)
    print(table_text(comparison))
    print(
        f"Verified {total - len(failures):,} of {total:,} runs"
        + (f", {comparison.reused:,} of them earlier" if comparison.reused else "")
    )
    print(
        f"Wrote {outputs.RESULTS}, {outputs.SUMMARY}, {outputs.TABLE} and {outputs.REPORT} in {out}"
    )
    if failures:
        for failure in failures[:_LISTED_FAILURES]:
            note(f"failed: {failure}")
        note(
            f"{len(failures):,} of {total:,} runs failed; {out / outputs.FAILURES} has them all,"
            " and the same command retries them"
        )
        raise Exit(1)
