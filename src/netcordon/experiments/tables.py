"""A comparison's estimates as tables, for people and for programs."""

from collections.abc import Iterator
from math import floor, log10
from typing import Any

from netcordon.experiments.results import Comparison

LEGEND = "Each figure is the mean over seeds ± the half-width of its 95% confidence interval."

_SIGNIFICANT_DIGITS = 3


def table_cells(comparison: Comparison) -> list[list[str]]:
    """Return the header, then a row for each scenario, parameter value and solver."""
    digits = {name: _decimals(comparison, name) for name in comparison.headline}
    rows = [[*comparison.keys, "seeds", *comparison.headline]]
    for group in comparison.groups:
        count = f"{group.runs - group.failed} of {group.runs}" if group.failed else str(group.runs)
        found = group.estimates
        figures = (found[name].format(digits[name]) if found else "failed" for name in digits)
        rows.append([*map(as_text, group.cells.values()), count, *figures])
    return rows


def table_text(comparison: Comparison) -> str:
    """Return the table as Markdown, with its legend."""
    return f"{markdown(table_cells(comparison), len(comparison.keys))}\n{LEGEND}\n"


def markdown(cells: list[list[str]], names: int) -> str:
    """Return a table padded so that it reads in a terminal too. Figures follow `names` columns."""
    rows = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = (
        [*map(str.ljust, row[:names], widths), *map(str.rjust, row[names:], widths[names:])]
        for row in rows
    )
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def summary_rows(comparison: Comparison) -> tuple[list[str], Iterator[list[Any]]]:
    """Return a header, and an unrounded row for each group and metric."""
    header = [*comparison.keys, "metric", "seeds", "failed", "mean", "low", "high"]
    return header, _summary_rows(comparison)


def as_text(cell: object) -> str:
    """Return a parameter's value as YAML spells it."""
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _summary_rows(comparison: Comparison) -> Iterator[list[Any]]:
    for group in comparison.groups:
        for name in comparison.metrics:
            mean, half = group.estimates.get(name, (None, None))
            bounds = [None, None] if mean is None or half is None else [mean - half, mean + half]
            counts = group.runs - group.failed, group.failed
            yield [*group.cells.values(), name, *counts, mean, *bounds]


def _decimals(comparison: Comparison, metric: str) -> int:
    """Give a whole column the decimals that its smallest figure needs, within reason."""
    means = [abs(group.estimates[metric].mean) for group in comparison.groups if group.estimates]
    smallest = min((mean for mean in means if mean), default=1)
    return min(max(_SIGNIFICANT_DIGITS - 1 - floor(log10(smallest)), 0), 5)
