"""One run, as a worker does it: make the instance, solve it, and verify the result."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from netcordon.experiments.jobs import JOBS
from netcordon.experiments.recipes import Recipe
from netcordon.experiments.running.code import Code
from netcordon.experiments.running.compiling import TURNS
from netcordon.experiments.running.parcels import Parcel
from netcordon.experiments.solvers import unpacked


def measure(
    job: str, recipes: tuple[Recipe, ...], solver: str | Code, options: Mapping[str, Any], seed: int
) -> dict[str, Any]:
    """Return the verifier's metrics, the solving time, and a digest of the instance."""
    chosen = JOBS[job]
    parts = [recipe.make(seed) for recipe in recipes]
    untouched = Parcel(parts, [replace(part, source="") for part in parts])
    with ExitStack() as stack:
        given = unpacked(options, stack)
        found = stack.enter_context(solver.loaded()) if isinstance(solver, Code) else solver
        result = chosen.solve(*parts, solver=found, seed=seed, **chosen.fixed, **given)
        seconds = TURNS.net_of_compiling(result.solve_seconds)
    metrics = chosen.verify(untouched, result) | {"solve_seconds": seconds}
    return {name: metrics[name] for name in chosen.metrics} | {"instance": untouched.digest[:12]}
