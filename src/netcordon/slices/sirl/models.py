"""The agents, as rows of a table: what each sees, and the kind of network that reads it.

The ten earlier models follow the SIRL paper's descriptions of them, not their authors' code.
"""

from dataclasses import dataclass
from math import ceil, log2
from typing import Literal

from netcordon.errors import InputError
from netcordon.slices.sirl.kernels.sight import ASKED, SHORTLISTED
from netcordon.validation import suggest

Encoder = Literal["dense", "graph", "image", "attention"]

_FLAGS = ("can_host", "chosen")
_NUMBER_BITS = 64


@dataclass(frozen=True)
class Model:
    features: tuple[str, ...]
    encoder: Encoder = "dense"
    is_ranked: bool = False
    is_shortlisted: bool = False
    width: int = 32
    """Units in each of the two hidden layers."""

    def state_bits(self, nodes: int) -> int:
        """Return the size of what one of the paper's models sees on a network.

        >>> MODELS["sirl"].state_bits(5), MODELS["sirl"].state_bits(11)
        (65, 187)
        """
        number = ceil(log2(nodes)) if self.is_ranked else _NUMBER_BITS
        return sum(
            (1 if name in _FLAGS else number) * (1 if name in ASKED else nodes)
            for name in self.features
        )


_FREE = ("cpu", "bandwidth")
_DEMAND = ("cpu_asked", "bandwidth_asked")
_SIRL = (*_FREE, "hosted", "can_host", "importance")
_CENTRAL = (*_FREE, "degree", "closeness", "betweenness")

EARLIER = {
    "cdrl": Model((*_FREE, "degree")),
    "rdam": Model((*_FREE, "degree", "distance")),
    "vneqs": Model((*_FREE, "delay", "hosted")),
    "mlrl": Model(_CENTRAL),
    "drlvne": Model((*_CENTRAL, "distance", "eigenvector")),
    "gcnnrl": Model((*_FREE, *_DEMAND, "chosen", "carried"), "graph"),
    "a3cgcn": Model(("capacity", "strength", *_FREE, "chosen", *_DEMAND, "pending"), "graph"),
    "deepvine": Model(("cpu", "chosen", "peer_demand", "cpu_asked", "pending"), "image"),
    "pnvne": Model(
        (*_FREE, "narrowest", "widest", *_DEMAND, "least_asked", "most_asked"), "attention"
    ),
    "a2crl": Model((*_FREE, *_DEMAND, "pending", "lifetime")),
}
MODELS = {
    "sirl": Model(_SIRL, is_ranked=True),
    "sirl-raw": Model(_SIRL),
    "sirl-plus": Model(SHORTLISTED, is_shortlisted=True, width=64),
    **EARLIER,
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        fix = suggest(name, MODELS) or f"; use {', '.join(MODELS)}"
        raise InputError(f"unknown agent {name!r}{fix}")
    return MODELS[name]
