"""Setting a measured change beside the one that a paper claims."""

from collections.abc import Mapping

import numpy as np

from netcordon.experiments.intervals import Estimate

_NEARLY = 0.95  # Papers give their figures as "about" and "nearly".


def verdict(found: Estimate, claimed: float) -> str:
    """Say whether a change reaches the claimed one, or at least has its sign.

    >>> [verdict(Estimate(mean, 2.0), -8) for mean in (-11, -7, -3, -1)]
    ['holds', 'within the interval', 'only the sign holds', 'does not hold']
    """
    size, half = found.mean * np.sign(claimed), found.half_width or 0
    goal = _NEARLY * abs(claimed)
    if size - half >= goal:
        return "holds"
    if size - half <= 0:
        return "does not hold" if size + half < goal else "undecided"
    return "within the interval" if size + half >= goal else "only the sign holds"


def claim_rows(
    subject: str, changes: Mapping[str, tuple[int | None, Estimate | None]]
) -> list[list[str]]:
    """Return a table of claimed and measured changes, in per cent.

    Some may have no claim, and a change from nothing has no measure.
    """
    rows = [[subject, "paper, %", "here, %", "claim"]]
    for name, (claimed, found) in changes.items():
        here = "+" * (found.mean > 0) + found.format(1) if found else ""
        outcome = verdict(found, claimed) if found and claimed else "undecided"
        rows.append([name, f"{claimed:+}", here, outcome] if claimed else [name, "", here, ""])
    return rows
