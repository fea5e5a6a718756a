"""The arrays that hold the network, what is booked on it, and the request being placed."""

from typing import NamedTuple

import numpy as np
from numpy import float64, int32, int64

from netcordon.compiled import Records, layout, records
from netcordon.heap import QUEUED
from netcordon.network.model import Network, adjacency
from netcordon.slices.requests import MAX_VIRTUAL_LINKS, MAX_VIRTUAL_NODES

# Half of the tolerance that the rules allow; the other half absorbs rounding in running sums.
SLACK = 1 + 5e-10
NONE = -1
MAX_HOPS = 1_000_000
MAX_SLICES = 2**24
HOSTED, TRANSIT = 0, 1
_CENTRAL = 0.55  # Of the mean strength, if all nodes are alike.

# In nodes and links, `used` is booked by accepted slices and `taken` is held by the draft.
# A quarantine makes `capacity` negative, so that not even a demand of zero fits.
NODE = layout(
    capacity=float64,
    used=float64,
    taken=float64,
    strength=float64,  # The bandwidth of adjacent links,
    spare=float64,  # and how much of it is not booked.
    first_arc=int32,
    end_arc=int32,
    first_trust=int32,
    end_trust=int32,
    functions=int32,  # Virtual nodes of accepted slices.
    hosted=int32,  # Accepted slices with a virtual node here,
    transit=int32,  # and those with a virtual node or a path here.
    guests=int32,  # Virtual nodes of the draft.
    visits=int32,  # Virtual nodes and paths of the draft.
    seen=int64,  # The last walk that reached it, with the cheapest way that the walk has found
    cost=float64,
    delay=float64,
    settled=float64,  # and the least delay that it has passed on.
    met=int64,  # The last walk toward a far goal that met it, and by which label.
    way=int32,
    counted=int64,  # The last booking or release that counted it.
)
LINK = layout(
    capacity=float64,
    used=float64,
    taken=float64,
    per_capacity=float64,
    toll=float64,  # The least price: 1, unless a search raises it to try other paths.
    latency=float64,  # Infinite if unknown.
    users=int32,
    source=int32,
    target=int32,
)
ARC = layout(node=int32, link=int32)
TRUST = layout(node=int32, trust=float64)
CHOICE = layout(node=int32)

WANTED_LINK = layout(source=int32, target=int32, bandwidth=float64, max_latency=float64)

FUNCTION = layout(
    cpu=float64,
    bandwidth=float64,  # Over all of its links.
    weight=float64,
    host=int32,
    choices=int32,  # How many hosts it may take, or NONE for any.
    first_choice=int32,
    first_tie=int32,
    end_tie=int32,
)
# A virtual link as seen from one end. Each function's ties are sorted, the heaviest first.
TIE = layout(peer=int32, edge=int32, bandwidth=float64, weight=float64, max_latency=float64)
# The draft's undo logs. They keep old values, since subtracting would leave rounding errors.
MOVE = layout(function=int32, peak=int32, first_hop=int32, before=float64)
HOP = layout(edge=int32, link=int32, node=int32, peak=int32, bandwidth=float64, before=float64)
# One way to reach a node in a walk. Under a latency limit, a node may have several.
LABEL = layout(cost=float64, delay=float64, node=int32, link=int32, parent=int32)
# What an accepted slice holds: first CPU for each function, then bandwidth for each hop.
CLAIM = layout(node=int32, link=int32, edge=int32, amount=float64)
# For one count per node: its total, its largest value, and both summed over arrivals.
DAMAGE = layout(total=int64, worst=int64, summed_total=int64, summed_worst=int64)

HEADER = layout(
    colocate=np.bool_,
    isolation=float64,
    thrift=float64,  # 1 keeps hubs for the slices that need them; below 0, they attract.
    mean_strength=float64,
    per_central=float64,  # One over the spare bandwidth that makes a node half central.
    active=int64,
    summed_active=int64,
    cpu_used=float64,
    bookings=int64,
    # The prices.
    bandwidth_asked=float64,
    links_asked=int64,
    per_scrap=float64,
    crowding=float64,
    # The draft.
    size=int32,
    min_trust=float64,  # NONE if the request has no such limit.
    placed=int32,
    hops=int32,
    peak=int32,  # The most accepted slices on any node that it visits.
    # The walk.
    walk=int64,
    labels=int32,
    queued=int32,
)


class State(NamedTuple):
    header: Records
    nodes: Records
    links: Records
    arcs: Records
    trust: Records
    damage: Records  # Hosted, then transit.
    tally: Records  # For each of the two, the number of nodes with each count.
    functions: Records
    ties: Records
    choices: Records
    moves: Records
    hops: Records
    labels: Records
    queue: Records


def new_state(network: Network, colocate: bool, isolation: float) -> State:
    """Return the state of a network on which nothing is booked."""
    count = len(network.ids)
    nodes, links = records(count, NODE), records(len(network.links), LINK)
    links["source"], links["target"] = network.links.T
    is_shut = network.quarantined[network.links].any(axis=1)
    links["capacity"] = np.where(is_shut, -1, network.bandwidth)
    links["per_capacity"] = 1 / np.maximum(network.bandwidth, 1e-300)
    links["toll"] = 1
    links["latency"] = np.nan_to_num(network.latency, nan=np.inf)

    usable = np.flatnonzero(~is_shut)
    starts, heads, positions = adjacency(network.links[usable], count)
    arcs = records(len(heads), ARC)
    arcs["node"], arcs["link"] = heads, usable[positions]
    nodes["first_arc"], nodes["end_arc"] = starts[:-1], starts[1:]
    nodes["capacity"] = np.where(network.quarantined, -1, network.cpu)
    nodes["strength"] = np.bincount(heads, network.bandwidth[arcs["link"]], count)
    nodes["spare"] = nodes["strength"]

    starts, peers, positions = adjacency(network.trust_pairs, count)
    trust = records(len(peers), TRUST)
    trust["node"], trust["trust"] = peers, network.trust[positions]
    nodes["first_trust"], nodes["end_trust"] = starts[:-1], starts[1:]

    header = records(1, HEADER)
    header["colocate"], header["isolation"] = colocate, isolation
    header["thrift"], header["mean_strength"] = 1, nodes["strength"].mean() or 1
    # Where a few hubs have most of the links, every slice needs them: shunning them only adds hops.
    unevenness = np.mean((nodes["strength"] / header["mean_strength"]) ** 2) or 1
    header["per_central"] = 1 / (_CENTRAL * header["mean_strength"] * unevenness**2)
    tally = np.zeros((2, MAX_SLICES + 1), int32)
    tally[:, 0] = count
    labels = 16 * len(arcs) + 4096
    return State(
        header=header,
        nodes=nodes,
        links=links,
        arcs=arcs,
        trust=trust,
        damage=records(2, DAMAGE),
        tally=tally,
        functions=records(MAX_VIRTUAL_NODES, FUNCTION),
        ties=records(2 * MAX_VIRTUAL_LINKS, TIE),
        choices=records(MAX_VIRTUAL_NODES * count, CHOICE),
        moves=records(MAX_VIRTUAL_NODES, MOVE),
        hops=records(MAX_HOPS, HOP),
        labels=records(labels, LABEL),
        queue=records(labels, QUEUED),
    )
