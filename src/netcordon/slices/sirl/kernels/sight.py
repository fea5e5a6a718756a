"""The arrays that hold what an agent sees: a row of features for each host that it may choose."""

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

# The features of `sirl-plus`, in the order that `shortlist` writes them.
SHORTLISTED = (
    *("regret", "log_regret", "price", "outlook", "later", "detours"),
    *("exposure", "crowd", "peak", "hubness", "shortfall", "degree"),
    *("cpu_left", "cpu_fits", "strain", "doors", "best_door", "worst_strain", "doors_lacking"),
    *("pending", "weight", "unrouted", "is_first", "stay", "cpu_load", "spent", "colocate"),
)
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
