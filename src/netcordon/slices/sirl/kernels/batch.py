"""Many environments in one call. Each kind of array is joined end to end, and cut apart here."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from netcordon.compiled import Records, inline, kernel
from netcordon.slices.kernels.state import State
from netcordon.slices.kernels.workspace import Beam
from netcordon.slices.sirl.kernels.sight import Sight
from netcordon.slices.sirl.kernels.stream import Stream, step

Arrays = TypeVar("Arrays", State, Beam, Sight, Stream)


def join(parts: Sequence[Arrays]) -> tuple[Arrays, Records]:
    """Return the parts as one, and where each starts in each field, with a last row of ends."""
    lengths = np.array([[0] * len(parts[0]), *([len(array) for array in part] for part in parts)])
    starts, joined = lengths.cumsum(axis=0), list[Any]()
    for field in range(len(parts[0])):
        first: Records = parts[0][field]
        joined.append(np.zeros((starts[-1, field], *first.shape[1:]), first.dtype))
        for start, part in zip(starts[:-1, field], parts, strict=True):
            # Blank workspaces are not copied, so their memory is committed only as it is used.
            if part[field].view(np.uint8).any():
                joined[-1][start : start + len(part[field])] = part[field]
    return type(parts[0])(*joined), starts


@inline
def state_at(all_: State, a: Records, b: Records) -> State:
    return State(
        all_.header[a[0] : b[0]],
        all_.nodes[a[1] : b[1]],
        all_.links[a[2] : b[2]],
        all_.arcs[a[3] : b[3]],
        all_.trust[a[4] : b[4]],
        all_.damage[a[5] : b[5]],
        all_.tally[a[6] : b[6]],
        all_.functions[a[7] : b[7]],
        all_.ties[a[8] : b[8]],
        all_.choices[a[9] : b[9]],
        all_.moves[a[10] : b[10]],
        all_.hops[a[11] : b[11]],
        all_.labels[a[12] : b[12]],
        all_.queue[a[13] : b[13]],
    )


@inline
def beam_at(all_: Beam, a: Records, b: Records) -> Beam:
    return Beam(
        all_.reach[a[0] : b[0]],
        all_.progress[a[1] : b[1]],
        all_.order[a[2] : b[2]],
        all_.pull[a[3] : b[3]],
        all_.applied[a[4] : b[4]],
        all_.entries[a[5] : b[5]],
        all_.hops[a[6] : b[6]],
        all_.kept[a[7] : b[7]],
        all_.parents[a[8] : b[8]],
        all_.marks[a[9] : b[9]],
        all_.candidates[a[10] : b[10]],
        all_.paths[a[11] : b[11]],
        all_.ranked[a[12] : b[12]],
        all_.shuffled[a[13] : b[13]],
    )


@inline
def sight_at(all_: Sight, a: Records, b: Records) -> Sight:
    return Sight(
        all_.gauge[a[0] : b[0]],
        all_.columns[a[1] : b[1]],
        all_.fixed[a[2] : b[2]],
        all_.ones[a[3] : b[3]],
        all_.rows[a[4] : b[4]],
        all_.features[a[5] : b[5]],
        all_.is_open[a[6] : b[6]],
    )


@inline
def stream_at(all_: Stream, a: Records, b: Records) -> Stream:
    return Stream(
        all_.cursor[a[0] : b[0]],
        all_.requests[a[1] : b[1]],
        all_.cpu[a[2] : b[2]],
        all_.listed[a[3] : b[3]],
        all_.links[a[4] : b[4]],
        all_.claims[a[5] : b[5]],
        all_.departures[a[6] : b[6]],
    )


@kernel
def step_all(
    states: State,
    beams: Beam,
    sights: Sight,
    streams: Stream,
    starts: tuple[Records, Records, Records, Records],
    actions: Records,
) -> None:
    """Take one action in every environment."""
    for e in range(len(actions)):
        state = state_at(states, starts[0][e], starts[0][e + 1])
        beam = beam_at(beams, starts[1][e], starts[1][e + 1])
        sight = sight_at(sights, starts[2][e], starts[2][e + 1])
        stream = stream_at(streams, starts[3][e], starts[3][e + 1])
        step(state, beam, sight, stream, actions[e])
