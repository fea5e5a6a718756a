"""Where nodes are on Earth, and how long light takes between them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from netcordon.network.model import Floats, Indices

KM_PER_MS = 200  # Light in fibre.
LONGITUDE_KEYS = ("lon", "Longitude", "longitude", "lng")
LATITUDE_KEYS = ("lat", "Latitude", "latitude")

_EARTH_RADIUS_KM = 6371.0


def coordinates(nodes: Sequence[Mapping[str, Any]]) -> Floats:
    """Return each node's longitude and latitude, with NaN where one is absent or not degrees.

    >>> coordinates([{"Longitude": 13.4, "Latitude": 52.5}, {"lon": 10, "lat": 300}]).tolist()
    [[13.4, 52.5], [10.0, nan]]
    """
    pairs = [(_angle(n, LONGITUDE_KEYS, 180), _angle(n, LATITUDE_KEYS, 90)) for n in nodes]
    return np.array(pairs, dtype=np.float64).reshape(-1, 2)


def great_circle_km(places: Floats, pairs: Indices) -> Floats:
    """Return the distance between each pair of places, by the haversine formula."""
    (lon_a, lat_a), (lon_b, lat_b) = (np.radians(places[end]).T for end in pairs.T)
    across = np.cos(lat_a) * np.cos(lat_b) * np.sin((lon_b - lon_a) / 2) ** 2
    haversine = np.minimum(np.sin((lat_b - lat_a) / 2) ** 2 + across, 1)
    distances: Floats = 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine))
    return distances


def _angle(node: Mapping[str, Any], keys: tuple[str, ...], limit: float) -> float | None:
    value = next((node[key] for key in keys if key in node), None)
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= limit:
        return value
    return None
