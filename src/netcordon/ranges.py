"""Quantities to draw at random: one number, or a range such as `50..100`."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcordon.errors import InputError
from netcordon.validation import Amount, check_option, plain_scalar

RangeLike = float | tuple[float, float]

_DIGITS = 5


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, inclusive: only the whole ones if `whole`."""

    low: float
    high: float
    whole: bool

    def draw(self, count: int, rng: "np.random.Generator") -> list[float]:
        """Return `count` uniform draws."""
        if self.low == self.high:
            return [self.low] * count
        values: NDArray[Any]
        if self.whole:
            values = rng.integers(int(self.low), int(self.high), count, endpoint=True)
        else:
            # Short numbers keep files readable. Digits follow the width, so any unit works.
            decimals = min(_DIGITS - math.ceil(math.log10(self.high - self.low)), 300)
            values = rng.uniform(self.low, self.high, count).round(decimals)
        draws: list[float] = values.clip(self.low, self.high).tolist()
        return draws


def check_range(name: str, value: RangeLike, kind: Any = Amount, fractional: bool = False) -> Range:
    """Return a number or a pair as a Range whose bounds are of type `kind`.

    Two `int` bounds draw whole numbers, unless the quantity is `fractional` by nature.
    """
    bounds = value if isinstance(value, tuple | list) else (value, value)
    if len(bounds) != 2:
        raise InputError(f"bad option: {name} must be a number or (low, high), not {value!r}")
    low, high = (check_option(name, bound, kind) for bound in bounds)
    if low > high:
        raise InputError(f"bad option: {name} runs from {low:g} to {high:g}; put the lower first")
    whole = not fractional and all(isinstance(plain_scalar(bound), int) for bound in bounds)
    return Range(low, high, whole and high < 2**53)


def parse_range(name: str, text: str) -> RangeLike:
    """Return the number or pair that a command-line option spells.

    >>> parse_range("cpu", "50..100"), parse_range("cpu", "2.5")
    ((50, 100), 2.5)
    """
    low, dots, high = text.partition("..")
    if "..." not in text:  # "0...5" could end in .5 or in 5.
        with suppress(ValueError):
            return (_number(low), _number(high)) if dots else _number(text)
    raise InputError(
        f"bad option: {name} must be a number or a range written LOW..HIGH, not {text!r}"
    )


def _number(text: str) -> float:
    try:
        return int(text)
    except ValueError:
        return float(text)
