"""What a placement costs: the resources that it takes, and what it leaves for later requests.

Prices are ratios, so they do not depend on the units of CPU or bandwidth. A virtual link's weight
is its bandwidth over the mean of all asked so far, and one unit of weight costs at least 1 a hop.
docs/slices.md says how the constants were chosen.
"""

from netcordon.compiled import Record, inline, kernel
from netcordon.slices.kernels.state import TRANSIT, State

CONGESTION = 0.35
FRAGMENTATION = 0.25
SCRAP = 0.35  # Of the mean demand: a link with less than this left is of little use.
HOSTING_ON_A_HUB = 0.35
CROSSING_A_HUB = 2.5
JOINING_HUBS = 4.5
SHARING = 0.65
NEW_PEAK = 1.5
# What a hop is expected to add, with its transit node, when its path is not known yet.
EXTRA_HOP = 2.5
_GRID = 2.0**28


@inline
def snap(ratio: float) -> float:
    """Round to about seven decimals, so that rounding errors, which vary by unit, break no ties."""
    return (ratio + _GRID) - _GRID


@inline
def centrality(state: State, link: Record) -> float:
    """Return 0 to 1 for how much bandwidth both of a link's ends have left on their other links.

    A large slice needs such nodes side by side, and has little use for a link to a dead end.
    """
    free, scale = link.capacity - link.used, state.header[0].per_central
    here: float = max(state.nodes[link.source].spare - free, 0.0) * scale
    there: float = max(state.nodes[link.target].spare - free, 0.0) * scale
    return here * there / ((1 + here) * (1 + there))


@inline
def link_price(state: State, link: Record, bandwidth: float) -> float:
    """Return the cost of one unit of weight on a link."""
    held = link.used + link.taken
    # Convex in the load, so a link's last units are kept for slices with no other route.
    load = (held + 0.5 * bandwidth) * link.per_capacity
    # A tight fit is cheaper, so wide links stay whole for the demands that need them.
    before = (link.capacity - held) * state.header[0].per_scrap
    looseness = before * max(before - bandwidth * state.header[0].per_scrap, 0.0)
    scarcity = CONGESTION * load * load + FRAGMENTATION * looseness / (1 + looseness)
    return snap(link.toll + scarcity + JOINING_HUBS * centrality(state, link))


@inline
def hubness(state: State, node: Record) -> float:
    """Return 0 to 1 for how much bandwidth a node has left. Only such nodes suit large slices."""
    spare: float = max(node.spare, 0.0)
    return snap(spare / (spare + state.header[0].mean_strength))


@inline
def exposure(state: State, node: Record) -> float:
    """Return the cost of being lost along with the other slices on a node, if it is flooded."""
    header, sharing = state.header[0], float(node.transit) ** 2
    # An attacker picks the worst node, so what counts most is the draft's most crowded one.
    above_peak = max(sharing - float(header.peak) ** 2, 0.0)
    return 0.0 if node.visits > 0 else header.crowding * (SHARING * sharing + NEW_PEAK * above_peak)


@inline
def host_price(state: State, node: Record, function: Record) -> float:
    """Return the cost of putting a function on a node."""
    thrift: float = state.header[0].thrift * HOSTING_ON_A_HUB * function.weight
    return exposure(state, node) + thrift * hubness(state, node)


@inline
def transit_price(state: State, node: Record, tie: Record) -> float:
    """Return the cost of routing a virtual link through a node."""
    weight: float = tie.weight
    return exposure(state, node) + CROSSING_A_HUB * weight * hubness(state, node)


@kernel
def priced_bandwidth(state: State) -> float:
    """Return the draft's bandwidth x hops, with central links counting for more."""
    total = 0.0
    for hop in state.hops[: state.header[0].hops]:
        total += hop.bandwidth * snap(1 + JOINING_HUBS * centrality(state, state.links[hop.link]))
    return total


@inline
def update_prices(state: State, unit: float) -> None:
    """Set the prices for a new request, given the bandwidth that has a weight of 1."""
    header, transit = state.header[0], state.damage[TRANSIT]
    header.per_scrap = 1 / (SCRAP * unit)
    usual = (transit.total / len(state.nodes) + 2 * transit.worst) / 3 + 0.1
    header.crowding = header.isolation / usual**2
