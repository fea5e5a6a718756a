"""The figures of a reproduction, and the paper's claims beside them."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from netcordon.experiments.claims import claim_rows
from netcordon.experiments.intervals import Estimate, estimate, interval
from netcordon.experiments.legd.reproduction import (
    DRL,
    LEGD,
    PARTITIONS,
    REPAIRED,
    UNFILTERED,
    Results,
)
from netcordon.experiments.tables import markdown
from netcordon.network.model import Floats

REGAINED = 0.95


class Recovery(NamedTuple):
    """How one network came through a change. Times are seconds of training."""

    share: float
    """Of the retrained model's utility, that the fine-tuned one reaches."""
    tuned: float
    """Until each had 95% of that utility. If fine-tuning never does, retraining follows it."""
    retrained: float
    retraining: float
    """The whole of it."""


def findings(results: Results) -> str:
    """Return Markdown: each method's means over the networks, maintenance, and the claims."""
    tables = (_methods(results), _maintenance(results), _claims(results))
    choices = [each for fit in results.fits[LEGD] for each in fit["choices"]]
    choosers = Counter(each["chosen_by"] for each in choices)
    who = " and ".join(f"{count} times by the {name}" for name, count in choosers.items())
    return "\n".join(
        [*(markdown(each, 1) for each in tables), f"LEGD's filters were chosen {who}.\n"]
    )


def recovery(adaptation: dict[str, Any]) -> Recovery:
    tuned, retrained = (np.array(adaptation[name]) for name in ("fine-tuning", "retraining"))
    goal = retrained[:, 2].max()

    def outage(curve: Floats) -> float:
        return float(curve[curve[:, 2] >= REGAINED * goal, 1].min(initial=inf))

    share, anew = tuned[:, 2].max() / goal if goal else 1.0, outage(retrained)
    return Recovery(share, min(outage(tuned), tuned[-1, 1] + anew), anew, retrained[-1, 1])


def gain(ours: Floats, theirs: Floats) -> Estimate | None:
    """Return the per cent by which paired means differ, or None if theirs is nothing.

    Some networks score nothing, so this is a ratio of means, with the delta method's interval.
    """
    if not (base := theirs.mean()):
        return None
    ratio = ours.mean() / base
    return estimate((100 * (ratio - 1 + (ours - ratio * theirs) / base)).tolist())


def by_network(results: Results, solver: str) -> Floats:
    """Return a solver's mean utility on each network. A sample over its limit has none."""
    values: dict[str, list[float]] = {}
    for row in results.comparison.rows:
        if row["solver"] == solver:
            values.setdefault(row["scenario"], []).append(row["utility"])
    return np.array([fmean(each) for each in values.values()])


def _methods(results: Results) -> list[list[str]]:
    rows = [["method", "reward", "% of the optimum", "training, s"]]
    optimum = by_network(results, "exact")
    for solver in dict.fromkeys(row["solver"] for row in results.comparison.rows):
        found, fits = by_network(results, solver), results.fits.get(solver)
        seconds = f"{fmean(each['curve'][-1][1] for each in fits):.1f}" if fits else ""
        rows.append([solver, f"{found.mean():.1f}", interval([*100 * found / optimum], 1), seconds])
    return rows


def _maintenance(results: Results) -> list[list[str]]:
    header = ["change", "regains 95%", "utility, % of retrained", "outage, s: fine-tuning"]
    rows = [[*header, "retraining", "whole retraining, s"]]
    for change, adaptations in results.adaptations.items():
        shares, *times = zip(*map(recovery, adaptations), strict=True)
        regained = f"{sum(share >= REGAINED for share in shares)} of {len(shares)}"
        percent = interval([100 * share for share in shares], 1)
        rows.append([change, regained, percent, *(interval(each, 2) for each in times)])
    return rows


def _claims(results: Results) -> list[list[str]]:
    def over(*solvers: str) -> Estimate | None:
        theirs = np.mean([by_network(results, solver) for solver in solvers], 0)
        return gain(by_network(results, LEGD), theirs)

    def best(solvers: Sequence[str]) -> str:
        return max(solvers, key=lambda name: by_network(results, name).mean())

    changes: dict[str, tuple[int | None, Estimate | None]] = {
        "reward, against the five baselines' mean": (90, over(*PARTITIONS, DRL)),
        "reward, against the best partition": (90, over(best(PARTITIONS))),
        "reward, against the plain policy gradient": (90, over(DRL)),
        "reward, against itself with no filters": (40, over(UNFILTERED)),
        "reward, against the best partition after repair": (None, over(best(REPAIRED))),
        "reward, against repair": (None, over("repair")),
    }
    for change, adaptations in results.adaptations.items():
        _, tuned, retrained, _ = np.transpose([recovery(each) for each in adaptations])
        changes[f"outage after a {change}, against retraining"] = (-50, gain(tuned, retrained))
    return claim_rows("LEGD's", changes)
