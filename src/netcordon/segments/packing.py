"""Integer programs that choose among services when there are too few providers for them all."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array

from netcordon.network.model import Floats, Indices
from netcordon.segments.chains import delays
from netcordon.segments.kernels.state import SLACK
from netcordon.segments.problem import Chains, Problem

# The clock is only a backstop, since a search that it ends is not repeatable.
_LIMITS = {"node_limit": 500, "time_limit": 10, "mip_rel_gap": 0}
# The solver tells weights apart only this far below the greatest.
_WEIGHT_RANGE = 1e6


def shortlist(problem: Problem, services: list[int]) -> tuple[list[int], bool]:
    """Return the heaviest set of services with enough providers of each type, trusted or not.

    No plan serves more, if it is proved best, which is also returned.
    """
    is_usable = np.bincount(problem.state.roles["node"], minlength=len(problem.state.owner)) > 0
    nodes = zip(problem.network.attributes, is_usable.tolist(), strict=False)
    supply = Counter(str(attributes["type"]) for attributes, usable in nodes if usable)
    needs = [Counter(str(step.type) for step in problem.services[s].steps) for s in services]
    rule = LinearConstraint([[n[kind] for n in needs] for kind in supply], ub=[*supply.values()])
    found = _solve(-_weights(problem, services), [rule])
    if found.x is None:
        return services, False
    return [s for s, x in zip(services, found.x, strict=True) if x > 0.5], found.success


def pack(problem: Problem, pool: Indices, prices: Floats) -> tuple[Chains, bool]:
    """Return disjoint chains of the greatest weight from a pool of edges, then of the least price.

    Also return whether no other chains of the pool weigh more.
    """
    state, service_of = problem.state, problem.service_of[pool]
    roles, edges = state.roles, state.edges[pool]

    def matrix(rows: Indices, values: Floats | float, height: int) -> Any:
        cells = np.broadcast_to(values, len(pool)), (rows, np.arange(len(pool)))
        return csr_array(cells, (height, len(pool)))

    starts, nodes = roles["is_first"][edges["source"]].astype(float), len(state.owner)
    balance = matrix(edges["target"], 1.0, len(roles)) - matrix(edges["source"], 1.0, len(roles))
    uses = matrix(problem.receivers[pool], 1.0, nodes) + matrix(
        problem.senders[pool], starts, nodes
    )
    share = delays(problem, pool) / state.services["limit"][service_of]
    rules = [
        LinearConstraint(balance[~roles["is_first"] & ~roles["is_last"]], 0, 0),
        LinearConstraint(uses, ub=1),
        LinearConstraint(matrix(service_of, starts, len(state.services)), ub=1),
        LinearConstraint(matrix(service_of, share, len(state.services)), ub=1),
    ]
    weight = starts * _weights(problem, service_of)
    found = most = _solve(-weight, rules)
    if found.x is None:
        return {}, False
    if prices.any():
        cheapest = _solve(prices, [*rules, LinearConstraint(weight, lb=-most.fun - 1e-6)])
        found = most if cheapest.x is None else cheapest
    chosen = np.flatnonzero(found.x > 0.5)
    rows = {s: chosen[service_of[chosen] == s] for s in service_of[chosen].tolist()}
    # The solver's tolerance is wider than that of the rules.
    chains = {s: pool[chain] for s, chain in rows.items() if share[chain].sum() <= SLACK}
    return chains, most.success and len(chains) == len(rows)


def _weights(problem: Problem, services: Indices | list[int]) -> Floats:
    weights: Floats = problem.state.services["weight"][services]
    return weights / max(float(weights.min()), float(weights.max()) / _WEIGHT_RANGE)


def _solve(costs: Floats, rules: list[Any]) -> Any:
    return milp(costs, constraints=rules, integrality=1, bounds=(0, 1), options=dict(_LIMITS))
