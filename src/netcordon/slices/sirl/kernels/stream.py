"""One environment: a stream of requests with their arrivals, departures and rewards."""

from math import exp
from typing import NamedTuple

import numpy as np
from numpy import float64, int64

from netcordon.compiled import Records, inline, inner, layout
from netcordon.heap import pop, push
from netcordon.slices.kernels.ledger import close, post
from netcordon.slices.kernels.moves import load, undo
from netcordon.slices.kernels.state import NONE, TRANSIT, State
from netcordon.slices.kernels.stays import stake
from netcordon.slices.kernels.workspace import Beam
from netcordon.slices.sirl.kernels.sight import Sight
from netcordon.slices.sirl.kernels.turn import BEGIN, OPEN, WHOLE, take_turn

RESET = -1  # In place of an action.
# An accepted slice of the usual lifetime earns `sirl-plus` 1/e, not 1, at this price.
DEAR = 40.0

REQUEST = layout(
    arrival=float64,
    lifetime=float64,
    min_trust=float64,
    penalty=float64,  # For a dead end, under the paper's reward.
    first_function=int64,
    end_function=int64,
    first_link=int64,
    end_link=int64,
    first_claim=int64,
    end_claim=int64,
    claims=int64,
)
LISTED = layout(choices=int64, first_choice=int64)
CURSOR = layout(
    request=int64,
    accepted=int64,
    decided=int64,  # Over all episodes.
    # What the last step brought.
    reward=float64,
    ended_request=np.bool_,
    ended_episode=np.bool_,
    # The outcome of the last whole episode.
    acceptance=float64,
    worst_transit=float64,
)


class Stream(NamedTuple):
    cursor: Records
    requests: Records  # In arrival order.
    cpu: Records
    listed: Records
    links: Records
    claims: Records
    departures: Records


@inline
def depart(state: State, stream: Stream, until: float) -> None:
    while state.header[0].active > 0 and stream.departures[0].cost <= until:
        gone = stream.requests[pop(stream.departures, state.header[0].active)]
        post(state, stream.claims[gone.first_claim : gone.first_claim + gone.claims], -1)


@inner
def restart(state: State, beam: Beam, sight: Sight, stream: Stream) -> None:
    """Empty the network and forget the past, so that every episode starts alike."""
    header, cursor, gauge = state.header[0], stream.cursor[0], sight.gauge[0]
    undo(state, 0)
    depart(state, stream, np.inf)
    for node in state.nodes:
        node.spare = node.strength
    header.cpu_used = header.bandwidth_asked = gauge.lifetimes = 0.0
    header.links_asked = header.summed_active = gauge.timed = beam.progress[0].cursor = 0
    state.damage[TRANSIT].summed_worst = cursor.request = cursor.accepted = 0


@inner
def arrive(state: State, beam: Beam, sight: Sight, stream: Stream) -> int:
    """Start on the request at the cursor."""
    request = stream.requests[stream.cursor[0].request]
    depart(state, stream, request.arrival)
    cpu = stream.cpu[request.first_function : request.end_function]
    load(state, cpu, stream.links[request.first_link : request.end_link], request.min_trust)
    for f in range(len(cpu)):
        function, listed = state.functions[f], stream.listed[request.first_function + f]
        function.choices, function.first_choice = listed.choices, listed.first_choice
    sight.gauge[0].lifetime = request.lifetime
    return take_turn(state, beam, sight, BEGIN)


@inline
def busiest(state: State) -> int:
    """Return the paper's Ma: the most functions on any one host."""
    most = 0
    for node in state.nodes:
        most = max(most, node.functions)
    return most


@inner
def settle(state: State, sight: Sight, stream: Stream, is_whole: bool) -> float:
    """Book or refuse the present request, and return the reward for that."""
    header, cursor, gauge = state.header[0], stream.cursor[0], sight.gauge[0]
    request = stream.requests[cursor.request]
    claims = stream.claims[request.first_claim : request.end_claim]
    before = 0 if gauge.is_shortlisted else busiest(state)
    request.claims = close(state, claims, is_whole and header.size + header.hops <= len(claims))
    reward: float = 0.0 if gauge.is_shortlisted else -request.penalty
    if request.claims != NONE:
        end = request.arrival + request.lifetime
        push(stream.departures, header.active - 1, end, cursor.request)
        cursor.accepted += 1
        if gauge.is_shortlisted:
            reward = exp(-gauge.spent * stake(gauge.stay) / DEAR)
        else:
            reward = before - busiest(state)
    cursor.request += 1
    cursor.decided += 1
    return reward


@inner
def step(state: State, beam: Beam, sight: Sight, stream: Stream, action: int) -> None:
    """Take an action, then go on to the next choice, in a new episode if the stream has ended."""
    header, cursor, gauge = state.header[0], stream.cursor[0], sight.gauge[0]
    cursor.reward, cursor.ended_request, cursor.ended_episode = 0.0, False, False
    if action == RESET:
        restart(state, beam, sight, stream)
        status = arrive(state, beam, sight, stream)
    else:
        undo(state, gauge.placed)
        first_hop = header.hops
        status = take_turn(state, beam, sight, action)
        if not gauge.is_shortlisted:
            for h in range(first_hop, header.hops):
                cursor.reward -= state.hops[h].bandwidth
    while status != OPEN:
        reward = settle(state, sight, stream, status == WHOLE)
        cursor.reward += 0.0 if cursor.ended_episode else reward
        cursor.ended_request = True
        if cursor.request == len(stream.requests):
            is_hopeless = cursor.ended_episode  # A whole episode went by without a choice.
            cursor.ended_episode = True
            cursor.acceptance = cursor.accepted / len(stream.requests)
            cursor.worst_transit = state.damage[TRANSIT].summed_worst / max(header.summed_active, 1)
            restart(state, beam, sight, stream)
            if is_hopeless:
                gauge.placed = 0
                for slot in range(len(sight.is_open)):
                    sight.is_open[slot] = False
                return
        status = arrive(state, beam, sight, stream)
