"""Seeded capacities and trust for node-link data that lacks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from netcordon.errors import InputError
from netcordon.ranges import Range, RangeLike, check_range
from netcordon.validation import Count, Share, check_option

DEFAULT_CAPACITY = (50, 100)
# Trust is listed pair by pair: this is two million pairs, and over 100 MB of file.
MAX_TRUSTED_NODES = 2_000


@dataclass(frozen=True)
class Capacities:
    """Checked ranges to draw from, so that a bad option is refused before any work is done."""

    cpu: Range
    bandwidth: Range
    trust: Range | None
    seed: int

    def check_size(self, nodes: int) -> None:
        """Raise an InputError if trust is wanted among more nodes than can be listed."""
        if self.trust and nodes > MAX_TRUSTED_NODES:
            raise InputError(
                f"bad option: trust is drawn for every pair, so it is limited to"
                f" {MAX_TRUSTED_NODES:,} nodes, not {nodes:,}; leave it out or use fewer nodes"
            )

    def fill(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """Return canonical node-link data with what it lacks drawn; given values are kept."""
        self.check_size(len(data["nodes"]))
        cpu_rng, bandwidth_rng, trust_rng = streams(self.seed)
        filled = dict(data)
        filled["nodes"] = _fill(data["nodes"], "cpu", self.cpu, cpu_rng)
        filled["edges"] = _fill(data["edges"], "bandwidth", self.bandwidth, bandwidth_rng)
        if self.trust and not data.get("trust"):
            pairs = list(combinations((node["id"] for node in data["nodes"]), 2))
            filled["trust"] = [
                {"source": a, "target": b, "trust": trust}
                for (a, b), trust in zip(pairs, self.trust.draw(len(pairs), trust_rng), strict=True)
            ]
        return filled


def capacities(
    cpu: RangeLike = DEFAULT_CAPACITY,
    bandwidth: RangeLike = DEFAULT_CAPACITY,
    trust: RangeLike | None = None,
    seed: int = 0,
) -> Capacities:
    """Check the ranges for each node's CPU, each link's bandwidth and each pair's trust.

    >>> capacities(cpu=8).fill({"nodes": [{"id": "a"}, {"id": "b", "cpu": 0}], "edges": []})
    {'nodes': [{'id': 'a', 'cpu': 8.0}, {'id': 'b', 'cpu': 0}], 'edges': []}
    """
    return Capacities(
        check_range("cpu", cpu),
        check_range("bandwidth", bandwidth),
        None if trust is None else check_range("trust", trust, Share, fractional=True),
        check_option("seed", seed, Count),
    )


def streams(seed: int) -> "list[np.random.Generator]":
    """Return generators for CPU, bandwidth and trust, so that no range moves another's draws."""
    return np.random.default_rng(seed).spawn(3)


def _fill(
    records: Sequence[dict[str, Any]], key: str, values: Range, rng: "np.random.Generator"
) -> list[dict[str, Any]]:
    return [
        record | {key: value} if record.get(key) is None else record
        for record, value in zip(records, values.draw(len(records), rng), strict=True)
    ]
