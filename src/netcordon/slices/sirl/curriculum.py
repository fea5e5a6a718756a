"""Generated scenarios to train on: varied networks, each under enough load to refuse some."""

from typing import Any

import numpy as np

from netcordon.network.generate import fat_tree, topohub_network, waxman
from netcordon.network.model import Network
from netcordon.slices.sirl.environments import Scenario
from netcordon.slices.workloads import generate_requests

REQUESTS = 300

# No benchmark's topology is here, in any of its versions.
_TRAINING = (
    *("sndlib/cost266", "sndlib/giul39", "sndlib/india35", "sndlib/janos-us-ca", "sndlib/ta2"),
    *("sndlib/pioro40", "sndlib/zib54", "topozoo/Arnes", "topozoo/AttMpls", "topozoo/Bellsouth"),
    *("topozoo/BtNorthAmerica", "topozoo/Cernet", "topozoo/Chinanet", "topozoo/Dfn"),
    *("topozoo/Forthnet", "topozoo/Iij", "topozoo/Latnet", "topozoo/Surfnet", "topozoo/Ulaknet"),
    *("topozoo/Uninett2010", "topozoo/Uunet", "topozoo/Cesnet201006"),
)
_HELD_OUT = (
    *("sndlib/france", "sndlib/norway", "topozoo/Bics", "topozoo/Bellcanada", "topozoo/Carnet"),
    *("topozoo/Renater2010", "topozoo/SwitchL3", "topozoo/Sinet", "topozoo/Xspedius"),
)
_DEMANDS: tuple[dict[str, Any], ...] = (
    *({}, {}, {}),
    {"size": (4, 12), "link_probability": 0.3, "bandwidth": (10, 40)},
    {"size": (3, 10), "shape": "chain", "cpu": (5, 40), "bandwidth": (20, 60)},
    {"size": (2, 8), "cpu": (10, 50), "bandwidth": (0, 40)},
)
_LIFETIME = 500
_COLOCATED = 0.08


def generate_scenarios(count: int, seed: int, held_out: bool = False) -> list[Scenario]:
    """Return scenarios. Those `held_out` share no topology or stream with those for training."""
    rng = np.random.default_rng([seed, held_out])
    scenarios = []
    for _ in range(count):
        network = _network(rng, _HELD_OUT if held_out else _TRAINING)
        # Slices offered at a time. Links to a leaf carry little, so hosts and loops count most.
        loops = len(network.links) - len(network.ids) + 1
        active = rng.uniform(0.7, 1.6) * (0.15 * loops + 0.09 * (network.cpu > 0).sum())
        workload = generate_requests(
            REQUESTS,
            rate=active / _LIFETIME,
            lifetime=_LIFETIME,
            seed=int(rng.integers(2**31)),
            **_DEMANDS[rng.integers(len(_DEMANDS))],
        )
        scenarios.append(Scenario(network, workload, bool(rng.random() < _COLOCATED)))
    return scenarios


def _network(rng: np.random.Generator, topologies: tuple[str, ...]) -> Network:
    kind, seed = rng.random(), int(rng.integers(2**31))
    if kind < 0.35:
        return waxman(int(rng.integers(20, 101)), degree=rng.uniform(3, 10), seed=seed)
    if kind < 0.4:
        return fat_tree(int(rng.choice([4, 6])), bandwidth=(100, 200), seed=seed)
    return topohub_network(topologies[rng.integers(len(topologies))], seed=seed)
