"""Who is served: one chain for each service, on nodes of its own, of the greatest total weight.

Load only slows a chain, so a set of services can be served exactly when each can have one chain.
"""

from itertools import pairwise
from math import inf

import numpy as np

from netcordon.network.model import Flags, Indices
from netcordon.segments.kernels.state import NONE, SLACK
from netcordon.segments.problem import Problem

_REPEAT_TRIES = 30
_BRANCHES = 2_000

Chains = dict[int, Indices]
"""The edges of one chain for each service, by the service's position."""


def first_chains(problem: Problem, holders: Indices | None = None) -> Chains:
    """Return a chain for each service that is to be served, and record why the others are not.

    `holders` gives the service that holds each node now, or NONE. A chain takes another service's
    node only if that lets more weight be served. A service in the present plan keeps one of its
    chains if it can.
    """
    state, weights = problem.state, problem.state.services["weight"]
    roles = state.roles
    if holders is None:
        holders = np.full(len(state.owner), NONE)
    is_foreign = (holders[roles["node"]] != NONE) & (holders[roles["node"]] != roles["service"])
    is_in_use = state.flows["load"] > 0
    servable = [s for s in np.argsort(-weights, kind="stable").tolist() if s not in problem.reasons]

    chains: Chains = {}
    is_taken = np.zeros(len(state.owner), np.bool_)
    for s in servable:
        is_open = ~is_foreign & ~is_taken[roles["node"]]
        is_intact = state.totals["links"][s] > 0
        usable = state.edges["is_selected"] if is_intact else np.ones(len(state.edges), np.bool_)
        chain = _quickest_chain(problem, s, is_open & (is_in_use | ~is_intact), usable)
        if chain is not None:
            chains[s] = chain
            is_taken[problem.senders[chain]] = is_taken[problem.receivers[chain]] = True

    if len(chains) < len(servable):
        packed, is_proved = _pack(problem, is_foreign, is_in_use)
        if weights[list(packed)].sum() > weights[list(chains)].sum() * (1 + 1e-12):
            chains = packed
        explain_unserved(problem, edges_of(chains), is_proved)
    return chains


def explain_unserved(problem: Problem, chosen: Indices, is_proved: bool) -> None:
    """Give a reason for each service that has candidates, but none among those chosen."""
    lack = "it has no chain" if is_proved else "no chain was found"
    for s in set(range(len(problem.services))) - set(problem.service_of[chosen].tolist()):
        mine = problem.service_of == s
        needed = np.union1d(problem.senders[mine], problem.receivers[mine])
        in_the_way = np.isin([problem.senders[chosen], problem.receivers[chosen]], needed).any(0)
        rivals = np.unique(problem.service_of[chosen[in_the_way]]).tolist()
        names = ", ".join(repr(problem.services[rival].name) for rival in rivals)
        problem.reasons.setdefault(
            s,
            f"{lack} on the providers left by {names}; add providers, or raise its weight"
            if rivals
            else f"{lack} with a different node for each step; add providers of the repeated type",
        )


def edges_of(chains: Chains) -> Indices:
    return np.concatenate([np.zeros(0, np.int64), *chains.values()])


def _quickest_chain(problem: Problem, s: int, is_open: Flags, usable: Flags) -> Indices | None:
    """Return a service's quickest chain over open roles, if one is found within its limit."""
    state, service = problem.state, problem.state.services[s]
    mine = np.flatnonzero((problem.service_of == s) & usable)
    sources, targets = state.edges["source"][mine], state.edges["target"][mine]
    delay = state.edges["shared"][mine] + state.edges["fixed"][mine]
    layers = state.layers[service["first_layer"] : service["last_layer"] + 1]
    bounds = np.searchsorted(sources, layers["first_role"]).tolist()
    hops = [slice(*pair) for pair in pairwise(bounds)]
    work = np.where(is_open, state.roles["work"], inf)
    for _ in range(_REPEAT_TRIES):
        earliest = np.where(state.roles["is_first"], work, inf)
        for hop in hops:
            onward = earliest[sources[hop]] + delay[hop] + work[targets[hop]]
            np.minimum.at(earliest, targets[hop], onward)
        role = layers[-1]["first_role"] + earliest[slice(*layers[-1].item()[:2])].argmin()
        if not earliest[role] <= min(service["limit"] * SLACK, np.finfo(float).max):
            return None
        chain, path = [], [role]
        for _ in hops:
            into = np.flatnonzero(targets == path[-1])
            chain.append(into[(earliest[sources[into]] + delay[into]).argmin()])
            path.append(sources[chain[-1]])
        nodes = state.roles["node"][path].tolist()
        repeats = [role for i, role in enumerate(path) if nodes[i] in nodes[i + 1 :]]
        if not repeats:
            return mine[chain[::-1]]
        work[repeats] = inf  # With a repeated type, one node came up for two steps.
    return None


def _pack(problem: Problem, is_foreign: Flags, is_in_use: Flags) -> tuple[Chains, bool]:
    """Choose the chains by integer programming. Also return whether the choice is proved best."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array

    roles, edges, services = problem.state.roles, problem.state.edges, problem.state.services
    count, each = len(edges), np.arange(len(edges))

    def matrix(rows: Indices, values: object, height: int) -> csr_array:
        return csr_array((np.broadcast_to(values, count), (rows, each)), (height, count))

    source, target = roles[edges["source"]], roles[edges["target"]]
    starts = source["is_first"].astype(float)
    balance = matrix(edges["target"], 1.0, len(roles)) - matrix(edges["source"], 1.0, len(roles))
    nodes = len(problem.state.owner)
    uses = matrix(problem.receivers, 1.0, nodes) + matrix(problem.senders, starts, nodes)
    delay = starts * source["work"] + edges["shared"] + edges["fixed"] + target["work"]
    share = delay / services["limit"][problem.service_of]
    rules = [
        LinearConstraint(balance[~roles["is_first"] & ~roles["is_last"]], 0, 0),
        LinearConstraint(uses, ub=1),
        LinearConstraint(matrix(problem.service_of, starts, len(services)), ub=1),
        LinearConstraint(matrix(problem.service_of, share, len(services)), ub=1),
    ]
    weight = starts * services["weight"][problem.service_of] / services["weight"].min()
    settings = {"integrality": 1, "bounds": (0, 1)}
    limits = {"node_limit": _BRANCHES, "mip_rel_gap": 0}
    found = most = milp(-weight, constraints=rules, options=limits, **settings)
    if found.x is None:
        return {}, False
    if is_foreign.any():
        # Among the choices that serve as much, take the fewest nodes from others, then change least.
        cost = 1000.0 * is_foreign + ~is_in_use
        rules.append(LinearConstraint(weight, lb=-most.fun - 1e-6))
        least = starts * cost[edges["source"]] + cost[edges["target"]]
        gentlest = milp(least, constraints=rules, options=limits, **settings)
        found = most if gentlest.x is None else gentlest
    chosen = np.flatnonzero(found.x > 0.5)
    chains = {
        s: chosen[problem.service_of[chosen] == s] for s in problem.service_of[chosen].tolist()
    }
    # The solver's tolerance is wider than that of the rules.
    return {s: chain for s, chain in chains.items() if share[chain].sum() <= SLACK}, most.success
