"""Random numbers from the state's own generator, so that a seed repeats under any load."""

import numpy as np

from netcordon.compiled import inline
from netcordon.segments.kernels.state import State


@inline
def uniform(state: State) -> float:
    """Return a number in [0, 1), by SplitMix64."""
    header = state.header[0]
    header.random += np.uint64(0x9E3779B97F4A7C15)
    bits = (header.random ^ (header.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def below(state: State, count: int) -> int:
    return int(uniform(state) * count)
