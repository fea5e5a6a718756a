"""The segment solvers, by name, and what it takes to be one."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from netcordon.segments.problem import Problem

Solver = Callable[[Problem], ArrayLike]
"""Returns the positions of the candidate links to use. A service over its limit is unserved."""

SolverLike = str | Solver

_PARTITIONS = ("none", "random", "greedy-resource", "greedy-trust")

SOLVERS = {
    "search": f"{__name__}.search:search",
    "exact": f"{__name__}.exact:exact",
    "legd": "netcordon.segments.legd.solver:legd",
    "legd-raw": "netcordon.segments.legd.solver:one_sample",
    "repair": f"{__name__}.baselines:repair",
    **{
        name + suffix: f"{__name__}.baselines:{name.replace('-', '_').upper()}.{method}"
        for name in _PARTITIONS
        for suffix, method in (("", "as_it_is"), ("+repair", "repaired"))
    },
}
