"""The arrays that a beam search works in."""

from typing import NamedTuple

import numpy as np
from numpy import float64, int32, int64

from netcordon.compiled import Records, layout, records
from netcordon.heap import QUEUED
from netcordon.slices.kernels.state import HOP
from netcordon.slices.requests import MAX_VIRTUAL_NODES

MAX_WIDTH = 2**16
MAX_ENTRIES = 2**21
# Hosts are scored by the paths of this many of a function's heaviest links.
WALKS = 8

# How far one search looks.
REACH = layout(
    roots=int64,  # Hosts sampled for a function that has no placed peer,
    starts=int64,  # and how many of them are tried for the first function.
    shortlist=int64,  # Hosts scored for a function near its peers,
    branch=int64,  # and how many of them are tried.
    spread=float64,  # Hosts that cost this much more than the best are not looked for.
    horizon=int64,  # Unplaced functions whose cost is guessed.
    margin=float64,  # Entries that score this much worse than their level's best are dropped.
    grow=np.bool_,  # Whether each function must be a peer of an earlier one, where it can be.
)
PROGRESS = layout(
    width=int64,
    cutoff=float64,  # The score that an entry must beat to join the level being built.
    kept=int64,
    entries=int64,
    hops=int64,
    best=int64,  # The last entry of the best whole placement of this request so far.
    stamp=int64,
    cursor=int64,
    depth=int64,  # The most functions that any search of this request has placed,
    stuck=int64,  # and the function that it then failed on.
)
# A partial placement, as one move on top of its parent's. Costs leave out the one hop that every
# link needs, so that entries of different depths compare.
ENTRY = layout(
    cost=float64,
    score=float64,  # The cost, plus the outlook,
    later=float64,  # of which this part is not about the next function.
    parent=int32,
    function=int32,
    host=int32,
    first_hop=int32,
    end_hop=int32,
)
MARK = layout(turn=int64, claimed=int64, saving=float64, listed=int64, slot=int32)
CANDIDATE = layout(cost=float64, host=int32, walks=int32)


class Beam(NamedTuple):
    reach: Records
    progress: Records
    order: Records
    pull: Records
    applied: Records  # The entries that the draft holds now, by depth.
    entries: Records
    hops: Records
    kept: Records  # The level being built, as a heap with the worst on top.
    parents: Records
    marks: Records
    candidates: Records
    paths: Records  # Each candidate's label in each walk.
    ranked: Records
    shuffled: Records  # The order in which hosts are sampled.


def new_beam(hosts: int, rng: np.random.Generator) -> Beam:
    return Beam(
        reach=records(1, REACH),
        progress=records(1, PROGRESS),
        order=np.zeros(MAX_VIRTUAL_NODES, int32),
        pull=np.zeros(MAX_VIRTUAL_NODES),
        applied=np.zeros(MAX_VIRTUAL_NODES, int32),
        entries=records(MAX_ENTRIES, ENTRY),
        hops=records(2 * MAX_ENTRIES, HOP),
        kept=records(MAX_WIDTH, QUEUED),
        parents=np.zeros(MAX_WIDTH, int32),
        marks=records(hosts, MARK),
        candidates=records(hosts, CANDIDATE),
        paths=np.zeros((hosts, WALKS), int32),
        ranked=records(hosts, QUEUED),
        shuffled=rng.permutation(hosts).astype(int32),
    )
