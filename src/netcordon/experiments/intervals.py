"""Means over seeds, with their 95% confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    """A mean, and the half-width of its interval, which a single value does not have."""

    mean: float
    half_width: float | None

    def format(self, digits: int = 3) -> str:
        return " ± ".join(f"{part:.{digits}f}" for part in self if part is not None)


def estimate(values: Sequence[float]) -> Estimate:
    """Return the mean of independent values, with its interval by Student's t."""
    from scipy.special import stdtrit

    if (count := len(values)) == 1:
        return Estimate(float(values[0]), None)
    error = stdev(map(float, values)) / sqrt(count)
    return Estimate(fmean(values), float(stdtrit(count - 1, 0.975)) * error)


def interval(values: Sequence[float], digits: int = 3) -> str:
    """Return the mean with the half-width of its 95% interval, as text.

    >>> interval([1, 2, 3], 2), interval([4], 1)
    ('2.00 ± 2.48', '4.0')
    """
    return estimate(values).format(digits)
