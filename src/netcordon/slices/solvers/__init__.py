"""The slice solvers, by name, and what it takes to be one."""

from collections.abc import Callable
from typing import Any

from netcordon.errors import InputError
from netcordon.plugins import find_solver
from netcordon.slices.draft import Draft
from netcordon.slices.refusals import Refusal

Solver = Callable[[Draft], Refusal | None]
"""Places every function of the draft to accept its request, or leaves it unfinished to refuse.

A solver that keeps state is a class: it is made once with the draft, then called for each request.
"""

SolverLike = str | Solver | type[Any]

SOLVERS = {
    "search": f"{__name__}.search:Search",
    "greedy": f"{__name__}.search:Greedy",
    "sirl": "netcordon.slices.sirl.solver:Sirl",
    "sirl-plus": "netcordon.slices.sirl.solver:SirlPlus",
    "exact": f"{__name__}.exact:Exact",
    "grc": f"{__name__}.ranking:grc",
    "nrm": f"{__name__}.ranking:nrm",
    "random": f"{__name__}.ranking:random",
}


def start_solver(solver: SolverLike, draft: Draft) -> tuple[str, Solver]:
    """Return a solver's name, and the solver ready to be called."""
    name, found = find_solver(solver, SOLVERS)
    if draft.options.model is not None and name in SOLVERS and not name.startswith("sirl"):
        raise InputError(f"bad option: solver {name} takes no model; use sirl or sirl-plus")
    is_class = isinstance(found, type)
    # Our own classes compile just what they use.
    if not (is_class and solver in SOLVERS):
        draft.compile()
    return name, found(draft) if is_class else found
