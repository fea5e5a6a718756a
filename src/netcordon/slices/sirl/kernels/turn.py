"""An agent's turn: put a function on the chosen host, then look at the hosts for the next."""

from math import inf

from netcordon.compiled import inline, inner, kernel
from netcordon.slices.kernels.candidates import choose_order, unavoidable
from netcordon.slices.kernels.moves import place, undo
from netcordon.slices.kernels.state import State
from netcordon.slices.kernels.stays import observe_stay
from netcordon.slices.kernels.workspace import Beam
from netcordon.slices.sirl.kernels.features import see_all
from netcordon.slices.sirl.kernels.shortlist import see_shortlist
from netcordon.slices.sirl.kernels.sight import Sight

BEGIN = -1  # In place of a row: the draft is a new request's.
OPEN, WHOLE, STUCK = range(3)


@inline
def begin(state: State, beam: Beam, sight: Sight) -> None:
    header, gauge = state.header[0], sight.gauge[0]
    gauge.spent, gauge.stay = 0.0, observe_stay(gauge, gauge.lifetime)
    if gauge.is_shortlisted:
        choose_order(state, beam, sight.ones)
    else:
        header.per_scrap = 0.0  # The last part of making every hop cost the same; see `new_eyes`.
        for f in range(header.size):
            beam.order[f] = f


@inner
def take_turn(state: State, beam: Beam, sight: Sight, slot: int) -> int:
    """Place the next function on a row's host, and return whether to go on, accept or refuse."""
    header, gauge = state.header[0], sight.gauge[0]
    if slot == BEGIN:
        begin(state, beam, sight)
    else:
        undo(state, gauge.placed)  # A teacher may have used the draft since.
        if not sight.is_open[slot]:
            return STUCK
        function, row = beam.order[header.placed], sight.rows[slot]
        header.labels = header.labels if gauge.is_shortlisted else 0
        price = place(state, function, row.host, beam.paths[row.candidate, : gauge.walks], inf)
        if price == inf:
            return STUCK
        gauge.spent += price - unavoidable(state, state.functions[function])
    gauge.placed = header.placed
    if header.placed == header.size:
        return WHOLE
    function = beam.order[header.placed]
    if gauge.is_shortlisted:
        return OPEN if see_shortlist(state, beam, sight, function) else STUCK
    return OPEN if see_all(state, sight, beam.ranked, function) else STUCK


@kernel
def turn(state: State, beam: Beam, sight: Sight, slot: int) -> int:
    """The same, for Python."""
    return take_turn(state, beam, sight, slot)
