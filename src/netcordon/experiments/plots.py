"""A comparison as one offline page: its table, its failures, and a plot of each metric."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from netcordon.experiments.results import Comparison, Group
from netcordon.experiments.tables import LEGEND, as_text, table_cells
from netcordon.formats.files import PathLike
from netcordon.report.page import COLOURS, Chart, Notice, Section, Table, plain, write_page

MAX_PANELS = 24

_DASHES = ("solid", "dash", "dot")
_PATTERNS = ("", "/", ".")
_LOG_RATIO = 50


def write_report(comparison: Comparison, path: PathLike) -> None:
    """Write the page. Bars compare scenarios, and lines follow the first numeric parameter."""
    header, *rows = table_cells(comparison)
    sections = [Section("Results", [LEGEND, Table(header, rows)]), *plot_sections(comparison)]
    if failures := comparison.failures:
        notice = Notice(f"Failed runs, which no figure includes: {len(failures):,}.")
        listed = Table(["run", "error"], [[each.run, each.error] for each in failures])
        sections.insert(0, Section("Failures", [notice, listed]))
    subtitle = f"A comparison of solvers for {comparison.job}; runs: {len(comparison.rows):,}"
    write_page(path, comparison.name, sections, subtitle)


def plot_sections(comparison: Comparison) -> Iterator[Section]:
    """Yield a section of plots for each combination of whatever is not on the x axis."""
    axis = next((name for name in comparison.parameters if _is_scale(comparison, name)), "scenario")
    fixed = [key for key in comparison.keys if key not in (axis, "solver")]
    solvers = list(dict.fromkeys(group.cells["solver"] for group in comparison.groups))
    panels: dict[str, list[Group]] = {}
    for group in comparison.groups:
        if group.estimates:
            heading = ", ".join(f"{key} {as_text(group.cells[key])}" for key in fixed)
            panels.setdefault(heading or "Plots", []).append(group)
    for heading, groups in list(panels.items())[:MAX_PANELS]:
        charts = [Chart(_figure(groups, solvers, axis, name), name) for name in comparison.headline]
        yield Section(heading[0].upper() + heading[1:], charts)
    if len(panels) > MAX_PANELS:
        text = f"Only {MAX_PANELS} of {len(panels):,} combinations are plotted; the table has all."
        yield Section("Not plotted", [Notice(text)])


def _is_scale(comparison: Comparison, parameter: str) -> bool:
    values = {group.cells[parameter] for group in comparison.groups}
    return len(values) > 1 and all(type(value) in (int, float) for value in values)


def _figure(groups: list[Group], solvers: list[str], axis: str, metric: str) -> dict[str, Any]:
    is_bars = axis == "scenario"
    traces = []
    for position, (solver, colour) in enumerate(zip(solvers, cycle(COLOURS))):
        own = [group for group in groups if group.cells["solver"] == solver]
        lap = position // len(COLOURS) % len(_DASHES)  # Tells apart solvers that share a colour.
        style: dict[str, Any]
        if is_bars:
            style = {"type": "bar", "x": [plain(group.cells[axis]) for group in own]}
            style["marker"] = {"color": colour, "pattern": {"shape": _PATTERNS[lap]}}
        else:
            own.sort(key=lambda group: group.cells[axis])
            style = {"type": "scatter", "x": [group.cells[axis] for group in own]}
            style |= {"mode": "lines+markers", "line": {"color": colour, "dash": _DASHES[lap]}}
        means = [group.estimates[metric].mean for group in own]
        errors = {"array": [group.estimates[metric].half_width for group in own], "thickness": 1}
        traces.append({"name": plain(solver), "y": means, "error_y": errors, **style})
    across = "category" if is_bars else _axis_type([group.cells[axis] for group in groups])
    layout = {
        "showlegend": True,
        "xaxis": {"type": across, "title": {"text": "" if is_bars else plain(axis)}},
    }
    if metric == "solve_seconds":
        layout["yaxis"] = {"type": _axis_type([group.estimates[metric].mean for group in groups])}
    return {"data": traces, "layout": layout}


def _axis_type(values: list[float]) -> str:
    return "log" if min(values) > 0 and max(values) >= _LOG_RATIO * min(values) else "linear"
