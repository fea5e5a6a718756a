"""Running an experiment from start to end."""

from collections.abc import Callable
from pathlib import Path

from netcordon.experiments.definition import ExperimentLike, read_definition
from netcordon.experiments.grid import Run, list_runs
from netcordon.experiments.jobs import JOBS
from netcordon.experiments.outputs import RUNS, write_outputs
from netcordon.experiments.recipes import require_known
from netcordon.experiments.results import Comparison, Failure
from netcordon.experiments.running.tasks import run_tasks
from netcordon.experiments.scenarios import find_job
from netcordon.experiments.tables import as_text
from netcordon.formats.files import PathLike, require_folder


def compare(
    experiment: ExperimentLike,
    out: PathLike | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    note: Callable[[str], object] = lambda line: None,
) -> Comparison:
    """Run solvers x scenarios x parameters x seeds on identical instances, and verify each result.

    `experiment` is a YAML file or its data. With the folder `out`, tables and plots are written
    there, and runs that it already holds are not repeated. `jobs` limits how many run at a time,
    here or on the Dask scheduler at the address `cluster`. `note` is told what was merged, dropped
    or derived while reading networks.

    Bad input raises an InputError before anything runs. A failed run is in `Comparison.failures`.

    >>> small = {"network": {"generate": "waxman"}, "requests": {"generate": "poisson", "count": 5}}
    >>> result = compare({"scenarios": [small], "solvers": ["greedy"], "seeds": 1})
    >>> [(row["solver"], row["seed"], row["acceptance"]) for row in result.rows]
    [('greedy', 0, 1.0)]
    """
    if out is not None:
        require_folder(Path(out))
    definition = read_definition(experiment)
    job = find_job(definition)
    metrics, headline = JOBS[job].metrics, definition.content.metrics or JOBS[job].headline
    with definition.at("metrics"):
        require_known(headline, metrics, "metric")
    runs = list_runs(definition, job, note)

    store = None if out is None else Path(out, RUNS)
    tasks = [run.task for run in runs]
    outcomes = run_tasks(tasks, store=store, jobs=jobs, cluster=cluster, progress=progress)
    done, blank = list(zip(runs, outcomes, strict=True)), dict.fromkeys((*metrics, "instance"))
    comparison = Comparison(
        name=definition.name,
        job=job,
        parameters=tuple(definition.content.parameters),
        metrics=metrics,
        headline=tuple(dict.fromkeys(headline)),
        rows=[run.cells | (got.value or blank) | {"error": got.error} for run, got in done],
        failures=[Failure(_name(run), got.error, got.details) for run, got in done if got.error],
        reused=sum(outcome.is_reused for outcome in outcomes),
    )
    if out is not None:
        write_outputs(comparison, Path(out))
    return comparison


def _name(run: Run) -> str:
    return ", ".join(f"{key} {as_text(value)}" for key, value in run.cells.items())
