"""Bandwidth and latency for links that give them under another name, or only imply them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from netcordon.errors import InputError
from netcordon.network.geography import (
    KM_PER_MS,
    LATITUDE_KEYS,
    LONGITUDE_KEYS,
    coordinates,
    great_circle_km,
)
from netcordon.network.model import Floats, Indices
from netcordon.validation import Amount, validate

Records = Sequence[Mapping[str, Any]]

# Each key, best first, with its unit and how many of that make one Mbit/s or one ms.
BANDWIDTH_KEYS = {"bw": ("Mbit/s", 1), "capacity": ("Mbit/s", 1), "LinkSpeedRaw": ("bit/s", 10**6)}
LATENCY_KEYS = {"ltc": ("ms", 1), "dist": ("km", KM_PER_MS), "distance": ("km", KM_PER_MS)}

_AMOUNTS = TypeAdapter(dict[str, Amount])


def derive_bandwidth(bandwidth: Floats, links: Records, where: str, notes: list[str]) -> None:
    """Fill in unknown bandwidths, in place, from other tools' keys."""
    _from_keys("bandwidth", bandwidth, BANDWIDTH_KEYS, links, where, notes)


def derive_latency(
    latency: Floats, links: Records, nodes: Records, ends: Indices, notes: list[str]
) -> None:
    """Fill in unknown latencies, in place, from other tools' keys or else from coordinates."""
    # Latency is optional, so a stray `distance` or `lat` is reported but does not stop the file.
    try:
        _from_keys("latency", latency, LATENCY_KEYS, links, "link", notes)
    except InputError as error:
        notes.append(f"not used for latency: {error}")
    if not (unknown := np.isnan(latency)).any():
        return
    places = coordinates(nodes)
    misplaced = [
        nodes[row]["id"]
        for keys, angles in zip((LONGITUDE_KEYS, LATITUDE_KEYS), places.T, strict=True)
        for row in np.flatnonzero(np.isnan(angles)).tolist()
        if any(nodes[row].get(key) is not None for key in keys)
    ]
    if misplaced:
        notes.append(
            f"nodes whose coordinates are not degrees, such as {misplaced[0]!r}:"
            f" {len(set(misplaced))}"
        )
    latency[unknown] = (great_circle_km(places, ends[unknown]) / KM_PER_MS).round(5)
    if found := np.count_nonzero(~np.isnan(latency[unknown])):
        notes.append(f"latency taken from coordinates, at {KM_PER_MS} km per ms: {found}")


def _from_keys(
    name: str,
    values: Floats,
    keys: Mapping[str, tuple[str, int]],
    links: Records,
    where: str,
    notes: list[str],
) -> None:
    for key, (unit, scale) in keys.items():
        unknown = np.flatnonzero(np.isnan(values)).tolist()
        if rows := [row for row in unknown if links[row].get(key) is not None]:
            values[rows] = [_amount(links[row], key, where) / scale for row in rows]
            notes.append(f"{name} taken from {key!r}, read as {unit}: {len(rows)}")


def _amount(link: Mapping[str, Any], key: str, where: str) -> float:
    item = f"{where} {link['source']!r} - {link['target']!r}"
    return validate(_AMOUNTS, {key: link[key]}, item)[key]
