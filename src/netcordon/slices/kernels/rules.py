"""The rules that a placement must keep. Every solver is bound by these, and only these."""

from netcordon.compiled import Record, Records, inline, inner
from netcordon.slices.kernels.state import NONE, SLACK, State


@inline
def room(resource: Record) -> float:
    """Return how much more CPU a node, or bandwidth a link, can give to the draft."""
    free: float = resource.capacity * SLACK - resource.used - resource.taken
    return free


@inner
def bisect(rows: Records, low: int, high: int, node: int) -> int:
    """Return where a node is among rows sorted by node, or NONE."""
    while low < high:
        middle = (low + high) // 2
        if rows[middle].node == node:
            return middle
        if rows[middle].node < node:
            low = middle + 1
        else:
            high = middle
    return NONE


@inline
def mutual_trust(state: State, a: int, b: int) -> float:
    """Return the trust between two hosts, or NONE if the pair is not listed."""
    if a == b:
        return 1.0
    found = bisect(state.trust, state.nodes[a].first_trust, state.nodes[a].end_trust, b)
    return NONE if found == NONE else state.trust[found].trust


@inline
def is_choice(state: State, wanted: Record, host: int) -> bool:
    """Return whether a host is on a function's list, which is sorted."""
    found = bisect(state.choices, wanted.first_choice, wanted.first_choice + wanted.choices, host)
    return found != NONE


@inner
def meets_limits(state: State, function: int, host: int) -> bool:
    """Return whether a host is on the function's list, and trusted by its placed peers' hosts."""
    wanted, min_trust = state.functions[function], state.header[0].min_trust
    if wanted.choices != NONE and not is_choice(state, wanted, host):
        return False
    if min_trust != NONE:
        for t in range(wanted.first_tie, wanted.end_tie):
            other = state.functions[state.ties[t].peer].host
            if other != NONE and mutual_trust(state, host, other) < min_trust:
                return False
    return True


@inline
def may_host(state: State, function: int, host: int) -> bool:
    """Return whether a function may go on a host, leaving aside the routing of its links."""
    header, node, wanted = state.header[0], state.nodes[host], state.functions[function]
    if room(node) < wanted.cpu or (node.guests > 0 and not header.colocate):
        return False
    unlimited = wanted.choices == NONE and header.min_trust == NONE
    return unlimited or meets_limits(state, function, host)
