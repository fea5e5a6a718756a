"""The trained agents as solvers: one pass, each function on the host that scores highest."""

from math import nan

import numpy as np

from netcordon.compiled import Records, compile_for
from netcordon.slices.draft import Draft
from netcordon.slices.refusals import Refusal
from netcordon.slices.sirl.eyes import count_rows, new_eyes
from netcordon.slices.sirl.kernels.turn import BEGIN, OPEN, WHOLE, turn
from netcordon.slices.sirl.scorers import load_agent


class Sirl:
    """The paper's agent, or with the option `model`, any of those that it is compared with."""

    name = "sirl"

    def __init__(self, draft: Draft) -> None:
        model, self._score = load_agent(self.name, draft.options.model, draft.network)
        rows = count_rows(model, len(draft.network.ids))
        self.beam, self.sight = new_eyes(draft.network, draft.state, model, rows, draft.rng)
        self._turn = compile_for(turn, draft.state, self.beam, self.sight, BEGIN)

    def __call__(self, draft: Draft) -> Refusal | None:
        status = self.begin(draft)
        while status == OPEN:
            status = self._turn(draft.state, self.beam, self.sight, int(self.scores().argmax()))
        if status == WHOLE:
            return None
        nodes, placed = draft.request.nodes, int(draft.state.header["placed"][0])
        return Refusal(
            "search",
            f"with {placed} of {len(nodes)} nodes placed, the agent found no host for node"
            f" {nodes[self.beam.order[placed]].id!r} with both the CPU and paths to its peers",
        )

    def begin(self, draft: Draft) -> int:
        """Look at the hosts for a new request's first function."""
        lifetime = draft.request.lifetime
        self.sight.gauge["lifetime"] = nan if lifetime is None else lifetime
        return self._turn(draft.state, self.beam, self.sight, BEGIN)

    def scores(self) -> Records:
        """Return each row's score, or minus infinity where it is not open."""
        is_open = self.sight.is_open
        return np.where(is_open, self._score(self.sight.features, is_open), -np.inf)


class SirlPlus(Sirl):
    """Our agent, which chooses among a few hosts near the function's placed peers."""

    name = "sirl-plus"
