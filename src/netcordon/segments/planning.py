"""From a network and services, through a solver, to a valid plan."""

import reprlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from netcordon.errors import InputError
from netcordon.network.build import build_network
from netcordon.network.model import Network
from netcordon.plugins import find_solver
from netcordon.provenance import record_inputs
from netcordon.segments.kernels.utility import try_groups
from netcordon.segments.maintenance import inherit, keep_what_pays
from netcordon.segments.options import Options
from netcordon.segments.plans import Plan, edits_between
from netcordon.segments.problem import Problem
from netcordon.segments.repair import trim
from netcordon.segments.retirement import Clearing, Memory, remember
from netcordon.segments.services import Catalog, Service, Step
from netcordon.segments.solvers import SOLVERS, Solver, SolverLike
from netcordon.segments.solvers.exact import exact
from netcordon.segments.solvers.search import improve


def make_plan(
    network: Network,
    catalog: Catalog,
    solver: SolverLike,
    options: Options,
    old: Plan | None = None,
    progress: Callable[[int, int], object] | None = None,
    clear: Clearing = False,
) -> Plan:
    """Return a plan, made afresh or from an `old` one. Unserved segments are empty."""
    name, solve = find_solver(solver, SOLVERS)
    memory = remember(network, catalog, old.memory if old else Memory(), clear)
    _load_kernels()
    if name.startswith("legd") and name in SOLVERS:
        _load_own_kernels(solve)
    started = perf_counter()
    problem = Problem(network, catalog.services, options, progress)
    if old is not None:
        problem.inheritance = inherit(problem, old)
    _adopt(problem, name, solve(problem))
    if problem.inheritance:
        keep_what_pays(problem, problem.inheritance.start)
    segments = problem.segments()
    seconds = perf_counter() - started - problem.loading_seconds

    plan = Plan(
        segments,
        solver=name,
        seed=options.seed,
        solve_seconds=seconds,
        options=options.recorded(old is not None),
        details=problem.details,
        inputs=record_inputs(network=network, services=catalog, plan=old),
        memory=memory,
    )
    return plan if old is None else replace(plan, edits=edits_between(old, plan))


def _adopt(problem: Problem, name: str, answer: ArrayLike) -> None:
    """Make a solver's answer the plan, less the services that it leaves over their limits."""
    try:
        is_late = problem.select(answer) < 0
    except ValueError as error:
        raise InputError(f"solver {name!r} returned {reprlib.repr(answer)}: {error}") from None
    if is_late.any():
        for s in np.flatnonzero(is_late).tolist():
            problem.reasons[s] = f"solver {name!r} chose a chain over max_latency"
        problem.select(problem.selected[~is_late[problem.service_of[problem.selected]]])


@cache
def _load_kernels() -> None:
    """Run every kernel on a toy problem, so that compiling is not counted as solving."""
    problem = _toy_problem()
    links = trim(problem, exact(problem))
    improve(problem, links, problem.state.roles["is_allowed"])
    keep_what_pays(problem, links)
    try_groups(problem.state, links, links, 0, np.empty(0))


@cache
def _load_own_kernels(solve: Solver) -> None:
    solve(_toy_problem())


def _toy_problem() -> Problem:
    pair = {"source": 0, "target": 1, "bandwidth": 1, "trust": 1}
    nodes = [{"id": node, "type": node, "cpu": 1} for node in (0, 1)]
    network = build_network({"nodes": nodes, "edges": [pair], "trust": [pair]})
    service = Service("toy", (Step(0, work=0, payload=0), Step(1, work=0)), max_latency=1)
    return Problem(network, [service], Options(effort=1e-6, samples=1))
