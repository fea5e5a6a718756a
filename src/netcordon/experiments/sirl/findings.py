"""The comparison's figures, and the paper's claims beside them."""

from collections.abc import Callable
from statistics import fmean

import numpy as np

from netcordon.experiments.claims import claim_rows
from netcordon.experiments.intervals import Estimate, estimate, interval
from netcordon.experiments.results import Comparison
from netcordon.experiments.sirl.scenarios import SCENARIOS, make_network
from netcordon.experiments.tables import markdown
from netcordon.network.model import Floats
from netcordon.slices.sirl.models import EARLIER, MODELS


def findings(comparison: Comparison) -> str:
    """Return two Markdown tables: each model's means over the scenarios, and the claims."""
    return f"{markdown(_figures(comparison), 1)}\n{markdown(_claims(comparison), 1)}"


def _by_seed(comparison: Comparison, solver: str, metric: str) -> Floats:
    values: dict[int, list[float]] = {}
    for row in comparison.rows:
        if row["solver"] == solver:
            values.setdefault(row["seed"], []).append(row[metric])
    return np.array([fmean(values[seed]) for seed in sorted(values)])


def _bits(agent: str) -> float:
    return fmean(MODELS[agent].state_bits(len(make_network(name).ids)) for name in SCENARIOS)


def _figures(comparison: Comparison) -> list[list[str]]:
    rows = [["model", "accepted, %", "state, bits", "mean damage", "worst damage", "solving, ms"]]
    for solver in dict.fromkeys(row["solver"] for row in comparison.rows):
        accepted, mean, worst, seconds = (
            _by_seed(comparison, solver, metric) for metric in comparison.headline
        )
        has_state = solver in MODELS and not MODELS[solver].is_shortlisted
        bits = f"{_bits(solver):,.0f}" if has_state else ""
        damage = interval(mean.tolist()), interval(worst.tolist())
        time = interval((1000 * seconds).tolist(), 0)
        rows.append([solver, interval((100 * accepted).tolist(), 1), bits, *damage, time])
    return rows


def _claims(comparison: Comparison) -> list[list[str]]:
    def change(metric: str, of: Callable[[Floats], Floats], others: list[str]) -> Estimate:
        """Return how far SIRL is from the others, in per cent."""
        theirs = of(np.array([_by_seed(comparison, other, metric) for other in others]))
        return estimate((100 * (_by_seed(comparison, "sirl", metric) / theirs - 1)).tolist())

    def mean(values: Floats) -> Floats:
        return values.mean(axis=0)  # type: ignore[no-any-return]

    def best(values: Floats) -> Floats:
        return values[values.mean(axis=1).argmax()]  # type: ignore[no-any-return]

    ten = list(EARLIER)
    smaller = Estimate(100 * (_bits("sirl") / fmean(map(_bits, ten)) - 1), None)
    changes: dict[str, tuple[int | None, Estimate]] = {
        "acceptance, against the ten's mean": (70, change("acceptance", mean, ten)),
        "acceptance, against their best": (19, change("acceptance", best, ten)),
        "mean damage, against their mean": (-8, change("mean_hosted", mean, ten)),
        "state size, against their mean": (-95, smaller),
        "worst damage, against their mean": (None, change("worst_hosted", mean, ten)),
        "acceptance, against raw features": (None, change("acceptance", mean, ["sirl-raw"])),
    }
    return claim_rows("SIRL's", changes)
