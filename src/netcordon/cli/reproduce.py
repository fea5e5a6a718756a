"""`netcordon reproduce`: rerun a paper's experiments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from netcordon.cli.compare import Cluster, Jobs, print_comparison
from netcordon.cli.console import resumable, working
from netcordon.cli.legd_options import LLM, Keywords, with_legd
from netcordon.cli.train import RunFolder

app = Typer(help="Rerun a paper's experiments.", no_args_is_help=True, rich_markup_mode=None)

Quick = Annotated[bool, Option("--quick", help="A small run, to see that it all works.")]
Seeds = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="Trainings of each model (default: 3).")
]

_FINDINGS, _FIGURES = "findings.md", "figures.html"


@app.command()
def sirl(
    out: RunFolder = Path("out/sirl"),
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
    with _running(out) as progress:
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


@app.command()
@with_legd(*LLM)
def legd(
    legd: Keywords,
    out: RunFolder = Path("out/legd"),
    quick: Quick = False,
    seeds: Annotated[
        int | None, Option(min=1, max=200, metavar="N", help="Networks to train on (default: 8).")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Rerun LEGD's Fig. 6, 7, 9 and 11, and set the figures beside the paper's claims."""
    from netcordon.experiments.legd import reproduction
    from netcordon.experiments.legd.figures import write_figures
    from netcordon.experiments.legd.findings import findings
    from netcordon.experiments.tables import LEGEND
    from netcordon.formats.files import write_files

    size = reproduction.QUICK if quick else reproduction.Size()
    size = size._replace(seeds=seeds or size.seeds)
    with _running(out) as progress:
        results = reproduction.reproduce(
            out, size, legd, jobs=jobs, cluster=cluster, progress=progress
        )
    text = f"{findings(results)}\n{LEGEND}\n"
    write_files({out / _FINDINGS: [text]})
    write_figures(results, out / _FIGURES)
    print(f"{text}Wrote {out / _FINDINGS} and {out / _FIGURES}")


@contextmanager
def _running(out: Path) -> Iterator[Callable[[int, int], None]]:
    with resumable(f"Finished runs are kept in {out}"), working("Training, then comparing") as tell:
        yield tell
