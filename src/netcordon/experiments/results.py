"""The outcome of a comparison: a row for each run, and estimates over seeds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from netcordon.experiments.intervals import Estimate, estimate


@dataclass(frozen=True)
class Failure:
    """A run with no valid result. `details` is its traceback, if it has one."""

    run: str
    error: str
    details: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.run}: {self.error}"


@dataclass(frozen=True)
class Group:
    """The runs that differ only in their seed. `estimates` cover those that did not fail."""

    cells: dict[str, Any]
    """Its scenario, parameters and solver."""
    runs: int
    failed: int
    estimates: dict[str, Estimate]


@dataclass(frozen=True)
class Comparison:
    """Every run of an experiment. `rows` are tidy, and fit `pandas.DataFrame` as they are."""

    name: str
    job: str
    parameters: tuple[str, ...]
    metrics: tuple[str, ...] = field(repr=False)
    headline: tuple[str, ...] = field(repr=False)
    """The metrics in the table and the plots."""
    rows: list[dict[str, Any]] = field(repr=False)
    failures: list[Failure]
    reused: int
    """How many runs had been stored by an earlier call."""

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that tell one group from another."""
        return ("scenario", *self.parameters, "solver")

    @cached_property
    def groups(self) -> list[Group]:
        by_key: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
        for row in self.rows:
            by_key.setdefault(tuple(row[key] for key in self.keys), []).append(row)
        return [self._group(rows) for rows in by_key.values()]

    def _group(self, rows: list[dict[str, Any]]) -> Group:
        valid = [row for row in rows if row["error"] is None]
        estimates = {name: estimate([row[name] for row in valid]) for name in self.metrics if valid}
        cells = {key: rows[0][key] for key in self.keys}
        return Group(cells, len(rows), len(rows) - len(valid), estimates)
