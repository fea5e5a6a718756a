"""How long a slice stays, beside the others. Python and kernels both call these functions."""

from collections.abc import Callable
from typing import cast

from numba.extending import register_jitable

from netcordon.compiled import F, Record

_shared = cast("Callable[[F], F]", register_jitable(_nrt=False, error_model="numpy"))


@_shared
def observe_stay(seen: Record, lifetime: float) -> float:
    """Count a lifetime, and return it over the mean so far: 1 if it is NaN, for unknown.

    `seen` keeps their sum in `lifetimes` and their number in `timed`.
    """
    if not lifetime >= 0:
        return 1.0
    seen.lifetimes += lifetime
    seen.timed += 1
    return lifetime * seen.timed / seen.lifetimes if seen.lifetimes > 0 else 1.0


@_shared
def stake(stay: float) -> float:
    """Return how much a slice's placement matters, since it lasts as long as the slice does."""
    return 0.4 + 0.6 * min(stay, 2.0)
