"""The choices of beam search, for `sirl-plus` to imitate."""

import numpy as np

from netcordon.compiled import compile_for
from netcordon.network.model import Indices
from netcordon.slices.kernels import beam
from netcordon.slices.kernels.workspace import new_beam
from netcordon.slices.requests import MAX_VIRTUAL_NODES
from netcordon.slices.sirl.environments import Environments
from netcordon.slices.solvers.search import USUAL

UNKNOWN = -1
_WIDTH = 12
_NO_NOISE = np.ones(MAX_VIRTUAL_NODES)


class Teacher:
    """Searches once for each request, in the order of functions that the agent follows."""

    def __init__(self, environments: Environments, rng: np.random.Generator) -> None:
        self._environments = environments
        # The agent's rows point into its state's labels, so the search gets others.
        views = map(environments.state, range(len(environments.cursors)))
        self._states = [view._replace(labels=view.labels.copy()) for view in views]
        sizes = sorted({len(state.nodes) for state in self._states})
        self._beams = {size: new_beam(size, rng) for size in sizes}
        for each in self._beams.values():
            each.reach[0] = USUAL
        self._plans = np.full((len(self._states), MAX_VIRTUAL_NODES), UNKNOWN)
        first = self._states[0], self._beams[sizes[0]]
        self._search = compile_for(beam.search, *first, _NO_NOISE, 1, True)

    def advise(self) -> Indices:
        """Return each environment's row by the search, which the agent must then choose.

        It is UNKNOWN for the rest of a request once the search's host is not on the shortlist.
        """
        placed = self._environments.gauges["placed"]
        for position in np.flatnonzero(placed == 0).tolist():
            self._plan(position)
        hosts = self._plans[np.arange(len(placed)), placed]
        matches = (self._environments.rows["host"] == hosts[:, None]) & self._environments.is_open
        is_listed = matches.any(axis=1)
        self._plans[~is_listed] = UNKNOWN
        return np.where(is_listed, matches.argmax(axis=1), UNKNOWN)

    def _plan(self, position: int) -> None:
        state = self._states[position]
        workspace, labels = self._beams[len(state.nodes)], state.header["labels"][0]
        self._plans[position] = UNKNOWN
        if self._search(state, workspace, _NO_NOISE, _WIDTH, True):
            order = workspace.order[: state.header["size"][0]]
            self._plans[position, : len(order)] = state.functions["host"][order]
        state.header["labels"] = labels
