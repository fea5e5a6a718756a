"""The arrays that hold the candidate links, those selected, and the sums that utility needs.

A role is one provider at one step of one service. A layer is the roles of one step. An edge is a
candidate link between roles of consecutive layers.
"""

from typing import NamedTuple

import numpy as np
from numpy import float64, int32, int64

from netcordon.compiled import Records, layout

NONE = -1
# Half of the tolerance that the rules allow; the other half absorbs the order of summing.
SLACK = 1 + 5e-10

SERVICE = layout(
    limit=float64,  # Infinite if the service is planned on trust alone.
    speed_weight=float64,
    chain_weight=float64,
    balance_weight=float64,
    weight=float64,
    steps=int32,
    max_fanout=int32,
    first_layer=int32,
    last_layer=int32,
    logged=int64,  # The last move that saved its totals.
    limits_mean=np.bool_,  # In paper mode, the limit is on the mean of the chains, not on each.
    leverage=float64,  # What a link is worth, beside one in a chain of three steps.
)
# Sums over a service's chains, and what follows from them.
TOTAL = layout(
    chains=float64,
    success=float64,
    latency=float64,
    imbalance=float64,
    late=int64,  # Last-step roles that end a chain over the limit,
    excess=float64,  # and the milliseconds by which they do.
    links=int64,
    edits=float64,
    value=float64,
)
LAYER = layout(first_role=int32, end_role=int32, service=int32, queued=int32)
ROLE = layout(
    work=float64,  # Milliseconds for each chain that it carries.
    imbalance=float64,
    edit=float64,  # What using it adds to the edits: -1 if the plan in force has it.
    node=int32,
    layer=int32,
    service=int32,
    first_in=int32,  # Its rows in `incoming`, of which the first `ins` are selected.
    end_in=int32,
    ins=int32,
    first_out=int32,
    end_out=int32,
    outs=int32,
    is_first=np.bool_,
    is_last=np.bool_,
    is_queued=np.bool_,
    is_allowed=np.bool_,
    logged=int64,  # The last move that saved its flow,
    old_load=float64,  # and its load before that move.
)
# What paths through a role add up to.
FLOW = layout(
    before=float64,  # Paths from the first step to it,
    after=float64,  # and from it to the last step.
    success=float64,  # Sums over the paths after it: their chance of success,
    shared=float64,  # and the two parts of their first hop's delay.
    fixed=float64,
    load=float64,
    latency=float64,  # Its part of the latency of all chains.
    worst=float64,  # The latency of the slowest path up to and including its work.
)
EDGE = layout(
    shared=float64,  # The milliseconds that the sender's load multiplies,
    fixed=float64,  # and those that it does not.
    success=float64,
    edit=float64,
    source=int32,
    target=int32,
    moved=int64,  # The last move that toggled it.
    in_row=int32,
    out_row=int32,
    is_selected=np.bool_,
    is_best=np.bool_,  # Selected in the best plan so far,
    is_pending=np.bool_,  # and perhaps changed since.
)
HEADER = layout(
    is_maintaining=np.bool_,
    change_cost=float64,
    move=int64,
    toggled=int64,  # The lengths of this move's logs.
    saved_flows=int64,
    saved_totals=int64,
    pruned=int64,
    low_layer=int64,  # The layers between which roles are queued.
    high_layer=int64,
    steps=int64,  # Work done, which is what effort is counted in.
    random=np.uint64,
    pending=int64,
    lead=float64,  # How much better the best plan is than the present one.
    record=float64,  # While hopping, which may give up a best plan: the highest objective met.
)


class State(NamedTuple):
    header: Records
    services: Records
    totals: Records
    layers: Records
    roles: Records
    flows: Records
    edges: Records
    incoming: Records
    outgoing: Records
    owner: Records  # Each node's role in use, or NONE.
    queue: Records  # Roles to update, each layer's in its own range.
    toggled: Records
    saved_roles: Records
    saved_flows: Records
    saved_services: Records
    saved_totals: Records
    pending: Records
