"""Carrying the plan in force over to the network and services as they are now."""

import numpy as np

from netcordon.network.model import Indices
from netcordon.segments.chains import edges_of
from netcordon.segments.kernels.state import NONE
from netcordon.segments.kernels.utility import outranks
from netcordon.segments.plans import Plan
from netcordon.segments.problem import Inheritance, Problem
from netcordon.segments.repair import trim
from netcordon.segments.serving import first_chains


def inherit(problem: Problem, plan: Plan) -> Inheritance:
    """Price every edit against a plan, and mend it just enough to be valid."""
    state, count = problem.state, len(problem.state.owner)
    roles, edges = state.roles, state.edges
    holders, old_steps, old_links = _locate(problem, plan)
    is_phantom = roles["node"] >= len(problem.network.ids)
    was_used = holders[roles["node"]] == roles["service"]
    was_linked = was_used[edges["source"]] & (
        is_phantom[edges["target"]]
        | was_used[edges["target"]]
        & np.isin(problem.senders * count + problem.receivers, old_links)
    )
    roles["edit"] = np.where(is_phantom, 0, np.where(was_used, -1, 1))
    edges["edit"] = np.where(is_phantom[edges["target"]], 0, np.where(was_linked, -1, 1))
    state.header["is_maintaining"] = True
    state.header["change_cost"] = problem.options.change_cost

    # With a repeated type, an old link fits several steps; the nearest to its old one goes first.
    old = np.flatnonzero(was_linked)
    step = roles["layer"] - state.services["first_layer"][roles["service"]]
    shift = np.abs(step[edges["source"][old]] - old_steps[problem.senders[old]])
    kept = trim(problem, old[np.argsort(shift, kind="stable")])

    # A node that its segment can no longer use at all is free for any service.
    holders[np.bincount(roles["node"], was_used, count) == 0] = NONE
    chains = first_chains(problem, holders)
    holders[~np.isin(holders, list(chains))] = NONE
    for ends in (problem.senders, problem.receivers):
        taken = edges_of(chains)[holders[ends[edges_of(chains)]] != NONE]
        holders[ends[taken]] = problem.service_of[taken]
    holder = holders[roles["node"]]
    is_served = np.isin(roles["service"], list(chains))
    roles["is_allowed"] = is_served & ((holder == NONE) | (holder == roles["service"]))
    start = trim(problem, kept, chains)

    surviving = problem.senders[start] * count + problem.receivers[start]
    lost = old_links[~np.isin(old_links, surviving)]
    is_damaged = np.zeros(count, np.bool_)
    is_damaged[lost // count] = is_damaged[lost % count] = True
    rebuilt = [s for s, chain in chains.items() if not was_linked[chain].all()]
    damaged = is_damaged[roles["node"]] | np.isin(roles["service"], rebuilt)
    return Inheritance(start, damaged, chains)


def keep_what_pays(problem: Problem, start: Indices) -> None:
    """Take back a solver's changes to the mended plan where they do not pay for their edits."""
    state, proposed = problem.state, problem.selected
    offered = state.totals.copy()
    problem.select(start)
    best, totals = start, state.totals.copy()
    has_gained = (offered["links"] > 0) & (offered["value"] > totals["value"])
    kept = start[~has_gained[problem.service_of[start]]]
    mixed = np.concatenate([kept, proposed[has_gained[problem.service_of[proposed]]]])
    # One service's loss may be the price of another's gain, so the whole answer is weighed too.
    for plan in (mixed, proposed):
        problem.select(plan)
        if outranks(state, totals):
            best, totals = plan, state.totals.copy()
    problem.select(best)


def _locate(problem: Problem, plan: Plan) -> tuple[Indices, Indices, Indices]:
    """Return each node's old service and step, and the old links, coded as one number each."""
    index, count = problem.network.index, len(problem.state.owner)
    services = {str(service.name): s for s, service in enumerate(problem.services)}
    holders, steps, links = np.full(count, NONE), np.zeros(count, np.int64), []
    gone = count - 1  # A phantom, which no link starts at and no role in a longer chain has.
    for segment in plan.segments:
        if (s := services.get(str(segment.service))) is None:
            continue
        for step, names in enumerate(segment.steps):
            nodes = [index[name] for name in map(str, names) if name in index]
            holders[nodes], steps[nodes] = s, step
        links += [
            index.get(str(a), gone) * count + index.get(str(b), gone) for a, b in segment.links
        ]
    return holders, steps, np.array(links, np.int64)
