"""Booking accepted slices and releasing them, and the damage counts that follow from that."""

from netcordon.compiled import Record, Records, inline, inner, kernel
from netcordon.slices.kernels.moves import undo
from netcordon.slices.kernels.state import HOSTED, NONE, TRANSIT, State


@inline
def recount(state: State, kind: int, before: int, change: int) -> int:
    """Move one node from one count of slices to the next, and return its new count."""
    damage, after = state.damage[kind], before + change
    state.tally[kind, before] -= 1
    state.tally[kind, after] += 1
    damage.total += change
    if after > damage.worst or state.tally[kind, damage.worst] == 0:
        damage.worst = after
    return after


@inline
def charge(resource: Record, amount: float, users: int) -> None:
    # With no users left, rounding errors go too, so capacity comes back exactly.
    resource.used = resource.used + amount if users > 0 else 0.0


@inner
def post(state: State, claims: Records, change: int) -> None:
    """Add a slice's claims to the books (`change` 1) or take them off (-1)."""
    header = state.header[0]
    header.active += change
    header.bookings += 1
    for claim in claims:
        node, amount = state.nodes[claim.node], change * claim.amount
        if claim.link == NONE:
            node.functions += change
            header.cpu_used += amount
            charge(node, amount, node.functions)
        else:
            link = state.links[claim.link]
            link.users += change
            charge(link, amount, link.users)
            state.nodes[link.source].spare -= amount
            state.nodes[link.target].spare -= amount
        if node.counted != header.bookings:
            node.counted = header.bookings
            node.transit = recount(state, TRANSIT, node.transit, change)
            if claim.link == NONE:  # Hosts come first, so a host is first counted as one.
                node.hosted = recount(state, HOSTED, node.hosted, change)


@inner
def book(state: State, claims: Records) -> int:
    """Book the finished draft. Write what it holds to `claims`, and return how many there are."""
    header = state.header[0]
    for f in range(header.size):
        claim, function = claims[f], state.functions[f]
        claim.node, claim.link, claim.edge, claim.amount = function.host, NONE, NONE, function.cpu
    for h in range(header.hops):
        claim, hop = claims[header.size + h], state.hops[h]
        claim.node, claim.link, claim.edge = hop.node, hop.link, hop.edge
        claim.amount = hop.bandwidth
    count: int = header.size + header.hops
    post(state, claims[:count], 1)
    return count


@kernel
def close(state: State, claims: Records, may_accept: bool) -> int:
    """End a request: book its draft as in `book` if it is whole, or else return NONE."""
    header = state.header[0]
    count = book(state, claims) if may_accept and header.placed == header.size else NONE
    undo(state, 0)
    header.summed_active += header.active
    for damage in state.damage:
        damage.summed_total += damage.total
        damage.summed_worst += damage.worst
    return count


@kernel
def release(state: State, claims: Records) -> None:
    """Give back what a slice holds."""
    post(state, claims, -1)
