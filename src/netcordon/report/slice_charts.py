"""A run's acceptance, load and damage over time, and its refusals by cause."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from netcordon.network.model import Floats
from netcordon.report.history import History, cause_of
from netcordon.report.page import COLOURS, Chart, plain
from netcordon.wording import count

_POINTS = 100
_LEAST_WINDOW = 50
_MOST_BARS = 12
_MEANINGS = {
    "cpu": "No host has the CPU",
    "bandwidth": "No links have room",
    "hosts": "Too few hosts",
    "latency": "Paths are too slow",
    "trust": "Hosts lack trust",
    "capacity": "Fits only an emptier network",
    "search": "No placement found",
    "reserved": "Declined, to keep room",
}


def run_charts(history: History) -> Iterator[Chart]:
    if not (total := len(history.requests)):
        return
    step = -(-total // _POINTS)
    window = max(_LEAST_WINDOW, 5 * step)
    ends = np.minimum(np.arange(step, total + step, step), total)
    times = np.array([request.arrival for request in history.requests])
    x, axis = (times[ends - 1], "Time") if np.ptp(times) else (ends, "Requests decided")
    ones = np.ones(total)

    def share(part: Floats, whole: Floats, span: int) -> Floats:
        """Return one sum over the other, for the `span` arrivals up to each point."""
        sums = np.pad([part, whole], ((0, 0), (1, 0))).cumsum(axis=1)
        above, below = sums[:, ends] - sums[:, np.maximum(ends - span, 0)]
        shares: Floats = above / np.where(below, below, np.nan)
        return shares

    def lines(series: Mapping[str, Floats], top: float | None = None) -> dict[str, object]:
        mode = "lines" if total > 20 else "lines+markers"
        return {
            "data": [
                {"type": "scatter", "mode": mode, "name": name, "x": x, "y": y}
                for name, y in series.items()
            ],
            "layout": {
                "hovermode": "x unified",
                "xaxis": {"title": {"text": axis}, "showgrid": False},
                "yaxis": {"tickformat": ".3~p", "rangemode": "tozero", "range": top and [0, top]},
            },
        }

    accepted = np.array([line.accepted for line in history.lines], float)
    acceptance = {"So far": share(accepted, ones, total)}
    if window < total:
        acceptance[f"The last {window:,} requests"] = share(accepted, ones, window)
    yield Chart(lines(acceptance, top=1.03), "Acceptance over time")

    averaged = f" Each point averages {count(step, 'arrival')}." if step > 1 else ""
    load = {"CPU": history.cpu, "Bandwidth": history.bandwidth}
    yield Chart(
        lines({name: share(values, ones, step) for name, values in load.items()}),
        "Load over time",
        f"The share of the whole network's capacity in use.{averaged}",
    )
    lost = {"The worst node": history.worst_lost, "An average node": history.mean_lost}
    yield Chart(
        lines({name: share(values, history.active, step) for name, values in lost.items()}),
        "Damage over time",
        "The share of active slices lost if one node is flooded, the worst at each moment.",
    )
    if causes := Counter(cause_of(line) for line in history.lines if not line.accepted):
        yield _refusals(causes)


def _refusals(causes: Counter[str]) -> Chart:
    names, counts = zip(*causes.most_common(_MOST_BARS), strict=True)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": counts,
        "y": [
            f"{_MEANINGS[name]} ({name})" if name in _MEANINGS else plain(name) for name in names
        ],
        "text": [f"{number:,}" for number in counts],
        "textposition": "outside",
        "width": min(0.7, 0.18 * len(names)),
        "marker": {"color": COLOURS[1]},
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": {"visible": False, "range": [0, 1.15 * counts[0]]},
        "yaxis": {"type": "category", "autorange": "reversed", "ticklabelstandoff": 6},
    }
    shown = f"The {len(names)} commonest of {len(causes):,}. " if len(names) < len(causes) else ""
    caption = f"{shown}The list of slices beside the map gives each one's full reason."
    return Chart({"data": [bars], "layout": layout}, "Refusals by reason", caption)
