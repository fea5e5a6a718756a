"""The paper's Fig. 6, 7, 9 and 11, from a reproduction's curves."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netcordon.experiments.legd.findings import by_network, recovery
from netcordon.experiments.legd.reproduction import FIGURES, PARTITIONS, YARDSTICKS, Results
from netcordon.formats.files import PathLike
from netcordon.report.page import Chart, Section, write_page

_WAYS = ("fine-tuning", "retraining")


def write_figures(results: Results, path: PathLike) -> None:
    sections = [
        Section("Training", list(_training(results))),
        Section("Maintenance", list(_maintenance(results))),
    ]
    write_page(path, "LEGD in paper mode", sections, "Each curve is a mean over the networks.")


def _training(results: Results) -> Iterator[Chart]:
    for position, (title, variants) in enumerate(FIGURES.items()):
        lines = [_curve(name, [each["curve"] for each in results.fits[name]]) for name in variants]
        for name in (*PARTITIONS, *YARDSTICKS) if position == 0 else ():
            level, ends = by_network(results, name).mean(), [0, lines[0]["x"][-1]]
            dashed = {"mode": "lines", "line": {"dash": "dash", "width": 1}}
            lines.append({"name": name, "x": ends, "y": [level] * 2} | dashed)
        yield _chart(title, "epoch", lines)


def _maintenance(results: Results) -> Iterator[Chart]:
    for change, adaptations in results.adaptations.items():
        lines = [_curve(way, [each[way] for each in adaptations]) for way in _WAYS]
        yield _chart(f"Fig. 9: {change}", "epoch", lines)
    for change, adaptations in results.adaptations.items():
        before = np.mean([each["before"] for each in adaptations])
        _, *outages, whole = np.mean([recovery(each) for each in adaptations], 0)
        lines, end = [], 1.1 * max(*outages, whole)
        for way, outage in zip(_WAYS, outages, strict=True):
            after = np.mean([np.max(each[way], 0)[2] for each in adaptations])
            times, levels = [-end / 4, 0, outage, end], [before, 0, after, after]
            lines.append({"name": way, "x": times, "y": levels, "line": {"shape": "hv"}})
        yield _chart(f"Fig. 11: {change}", "seconds after the change", lines)


def _curve(name: str, curves: list[Any]) -> dict[str, Any]:
    epochs, _, rewards = np.mean(curves, 0).T.tolist()
    return {"name": name, "x": epochs, "y": rewards, "mode": "lines"}


def _chart(title: str, along: str, lines: list[dict[str, Any]]) -> Chart:
    axes = {"xaxis": {"title": {"text": along}}, "yaxis": {"title": {"text": "mean reward"}}}
    return Chart({"data": lines, "layout": axes}, title)
