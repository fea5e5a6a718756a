"""The arrays that hold what an agent sees: a row of features for each host that it may choose."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy import float64, int64

from netcordon.compiled import Records, layout

# The features of the paper's models. These change as slices come and go,
LIVE = (
    *("cpu", "bandwidth", "hosted", "can_host", "importance"),
    *("narrowest", "widest", "chosen", "peer_demand", "carried"),
)
CPU, BANDWIDTH, HOSTED, CAN_HOST, IMPORTANCE = range(5)
NARROWEST, WIDEST, CHOSEN, PEER_DEMAND, CARRIED = range(5, 10)
# these are the same in every row,
ASKED = ("cpu_asked", "bandwidth_asked", "least_asked", "most_asked", "pending", "lifetime")
CPU_ASKED, BANDWIDTH_ASKED, LEAST_ASKED, MOST_ASKED, PENDING, LIFETIME = range(10, 16)
# and these belong to the network alone.
FIXED = (
    *("capacity", "strength", "degree", "delay"),
    *("distance", "closeness", "betweenness", "eigenvector"),
)
FIRST_FIXED = len(LIVE) + len(ASKED)
COLUMNS = (*LIVE, *ASKED, *FIXED)


class Feature(IntEnum):
    """The columns of `sirl-plus`. Trained weights depend on their order."""

    REGRET = 0  # Price plus outlook, above the best row's.
    LOG_REGRET = 1
    PRICE = 2  # Of this move, above the least possible.
    OUTLOOK = 3  # The guessed cost of the upcoming functions,
    LATER = 4  # and of all but the next.
    DETOURS = 5  # Bandwidth routed beyond one hop a link.
    EXPOSURE = 6
    CROWD = 7  # Slices on the host, over the most on any node,
    PEAK = 8  # and the same for the draft's most crowded node.
    HUBNESS = 9
    SHORTFALL = 10
    DEGREE = 11
    CPU_LEFT = 12  # As a share of the host's,
    CPU_FITS = 13  # and beside what a slice usually takes of a host.
    STRAIN = 14  # `ways_out` explains these three,
    DOORS = 15
    BEST_DOOR = 16
    WORST_STRAIN = 17  # and these two are over all placed functions.
    DOORS_LACKING = 18
    PENDING = 19  # Functions still to place.
    WEIGHT = 20
    UNROUTED = 21  # The weight of the links still to route.
    IS_FIRST = 22
    STAY = 23
    CPU_LOAD = 24
    SPENT = 25
    COLOCATE = 26


SHORTLISTED = tuple(feature.name.lower() for feature in Feature)
SLOTS = 16
LARGEST = 10.0  # Every feature is between 0 and this.

GAUGE = layout(
    is_shortlisted=np.bool_,  # Whether rows are a shortlist of hosts, or every node in order.
    is_ranked=np.bool_,
    per_cpu=float64,  # One over the most that any node or link has.
    per_strength=float64,
    per_bandwidth=float64,
    lifetimes=float64,  # The sum and the number of those seen so far.
    timed=int64,
    # The present request.
    lifetime=float64,  # NaN if unknown.
    stay=float64,  # Its lifetime over the mean.
    spent=float64,  # The price of its draft, above the least possible.
    placed=int64,
    rows=int64,
    walks=int64,
)
ROW = layout(host=np.int32, candidate=np.int32, score=float64)


class Sight(NamedTuple):
    gauge: Records
    columns: Records  # Positions in COLUMNS.
    fixed: Records  # For each node, the FIXED features.
    ones: Records  # No noise on the order of functions.
    rows: Records
    features: Records
    is_open: Records
