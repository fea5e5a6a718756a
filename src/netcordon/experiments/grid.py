"""An experiment as its list of runs: scenarios x parameters x solvers x seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments.definition import MAX_RUNS, Definition, SolverEntry
from netcordon.experiments.jobs import JOBS
from netcordon.experiments.measure import measure
from netcordon.experiments.recipes import require_known
from netcordon.experiments.running.tasks import Task
from netcordon.experiments.scenarios import Case, read_cases
from netcordon.experiments.solvers import OptionReader, read_solver


@dataclass(frozen=True)
class Run:
    """A task, and the cells that say which run it is: scenario, parameters, solver and seed."""

    cells: dict[str, Any]
    task: Task


def list_runs(definition: Definition, job: str, note: Callable[[str], object]) -> list[Run]:
    """Return the runs in the order of the table, once the whole experiment has been checked."""
    content, reader = definition.content, OptionReader(JOBS[job], definition.folder)
    _require_sound_size(definition)
    with definition.at("options"):
        shared = reader.read(content.options)
    solvers = []
    for position, entry in enumerate(content.solvers):
        with definition.at("solvers", position):
            solver, name = read_solver(entry.solver, JOBS[job], definition.folder)
        solvers.append((entry, solver, name if entry.label is None else str(entry.label)))
    cases = read_cases(definition, JOBS[job], note)
    scenarios = list(dict.fromkeys(case.scenario for case in cases))

    runs: dict[tuple[Any, ...], Run] = {}
    for case in cases:
        with definition.at("parameters"):
            swept = reader.read(case.options)
        for position, (entry, solver, label) in enumerate(solvers):
            with definition.at("solvers", position):
                if not (seeds := _seeds(entry, case, scenarios, content.seeds)):
                    continue
                if both := swept.keys() & entry.options.keys():
                    raise InputError(f"{min(both)} is set here and swept too; keep one")
                options = reader.read(shared | entry.options | swept)
                for seed in seeds:
                    cells = {"scenario": case.scenario, **case.parameters}
                    cells |= {"solver": label, "seed": seed}
                    if (key := tuple(cells.values())) in runs:
                        raise InputError(f"an earlier solver is called {label!r}; add a 'label'")
                    given = {"job": job, "recipes": case.recipes, "solver": solver, "seed": seed}
                    runs[key] = Run(cells, Task(measure, given | {"options": options}))
    return list(runs.values())


def _require_sound_size(definition: Definition) -> None:
    content = definition.content
    with definition.at("seeds"):
        if len(set(content.seeds)) < len(content.seeds):
            raise InputError("a seed is listed twice, which would narrow the intervals; keep one")
    each = (
        len(e.scenarios or content.scenarios) * len(e.seeds or content.seeds)
        for e in content.solvers
    )
    if (count := sum(each) * prod(map(len, content.parameters.values()))) > MAX_RUNS:
        with definition.at():
            raise InputError(f"{count:,} runs are over the limit of {MAX_RUNS:,}; split them")


def _seeds(
    entry: SolverEntry, case: Case, scenarios: list[str], seeds: tuple[int, ...]
) -> list[int]:
    """Return the seeds at which a solver runs in a case."""
    own = [str(name) for name in entry.scenarios or scenarios]
    require_known(own, scenarios, "scenario")
    if others := set(entry.seeds or ()) - set(seeds):
        raise InputError(f"seed {min(others)} is not among the experiment's seeds; add it there")
    chosen = set(entry.seeds or seeds) if case.scenario in own else set()
    return [seed for seed in seeds if seed in chosen]
