"""Turning any choice of links into a valid plan."""

import numpy as np

from netcordon.network.model import Flags, Indices
from netcordon.segments.chains import edges_of
from netcordon.segments.kernels import trim as kernels
from netcordon.segments.problem import Chains, Problem


def trim(problem: Problem, chosen: Indices, chains: Chains | None = None) -> Indices:
    """Select these links, drop some until every chain is in time, and return the rest.

    If that would leave one of the services in `chains` with nothing, those chains are kept whole.
    """
    state, locked = problem.state, np.zeros(len(problem.senders), np.bool_)
    scratch = np.empty(len(state.roles)), np.empty(len(state.roles), np.int64)
    problem.select(chosen)
    kernels.trim(state, locked, *scratch)
    if chains is not None and set(np.flatnonzero(state.totals["links"]).tolist()) != set(chains):
        locked[edges_of(chains)] = True
        served = chosen[np.isin(problem.service_of[chosen], list(chains))]
        problem.select(np.concatenate([edges_of(chains), served]))
        kernels.trim(state, locked, *scratch)
    return problem.selected


def everything(problem: Problem, is_open: Flags, chains: Chains | None = None) -> Indices:
    """Return every link among the open roles, the most trusted first.

    A node with several roles takes the one that it has in `chains`, or else one at random.
    """
    roles, edges = problem.state.roles, problem.state.edges
    claim = np.where(is_open, problem.rng.random(len(roles)), -1)
    for end in ("source", "target"):
        claim[edges[end][edges_of(chains or {})]] = 1
    strongest = np.zeros(len(problem.state.owner))
    np.maximum.at(strongest, roles["node"], claim)
    is_held = claim == strongest[roles["node"]]
    chosen = np.flatnonzero(is_held[edges["source"]] & is_held[edges["target"]])
    return chosen[np.argsort(-edges["success"][chosen], kind="stable")]


def select_and_repair(problem: Problem, chains: Chains) -> Indices:
    """Select everything for the services in `chains`, then drop links until the plan is valid."""
    roles = problem.state.roles
    is_open = roles["is_allowed"] & np.isin(roles["service"], list(chains))
    return trim(problem, everything(problem, is_open, chains), chains)
