"""Slice placement as a Gymnasium environment, for agents of your own."""

from typing import Any

import numpy as np
from gymnasium import Env, spaces
from numpy.typing import NDArray

from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.network.model import Flags
from netcordon.slices.sirl.environments import Environments, Scenario
from netcordon.slices.sirl.kernels.sight import LARGEST
from netcordon.slices.sirl.models import find_model

Features = NDArray[np.float32]


class SliceEnv(Env[Features, np.int64]):
    """Place one virtual node a step, with the features and the reward of one of our agents.

    An observation has a row for each host on offer, and an action is a row. An episode is one pass
    through the requests. A masked row, or one whose links find no path, refuses the request.
    """

    def __init__(
        self,
        network: NetworkLike,
        requests: WorkloadLike,
        *,
        agent: str = "sirl",
        colocate: bool = False,
    ) -> None:
        model = find_model(agent)
        scenario = Scenario(read_network(network), read_requests(requests), colocate)
        self._batch = Environments([scenario], model)
        self.feature_names = model.features
        self.observation_space = spaces.Box(0, LARGEST, self._batch.features.shape[1:], np.float32)
        self.action_space = spaces.Discrete(self._batch.is_open.shape[1])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.reset()
        return self._batch.features[0].copy(), self._info()

    def step(self, action: np.int64) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        self._batch.step(np.array([action]))
        cursor, info = self._batch.cursors[0], self._info()
        if is_over := bool(cursor["ended_episode"]):
            info |= {name: float(cursor[name]) for name in ("acceptance", "worst_transit")}
        return self._batch.features[0].copy(), float(cursor["reward"]), is_over, False, info

    def action_masks(self) -> Flags:
        """Return which rows may be chosen, under the name that maskable agents look for."""
        is_open: Flags = self._batch.is_open[0].copy()
        return is_open

    def _info(self) -> dict[str, Any]:
        is_open = self.action_masks()
        hosts = np.where(is_open, self._batch.rows["host"][0], -1)
        return {"action_mask": is_open.astype(np.int8), "hosts": hosts}
