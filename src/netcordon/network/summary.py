"""A network in a few figures."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from netcordon.network.model import Floats, Network


def summarize(network: Network) -> dict[str, Any]:
    """Return counts, the range of each quantity and the reader's notes, as plain data."""
    nodes = len(network.ids)
    matrix = coo_array((np.ones(len(network.links)), network.links.T), (nodes, nodes))
    components, labels = connected_components(matrix, directed=False)
    types = Counter(str(a["type"]) for a in network.attributes if a.get("type") is not None)
    return {
        "source": network.source,
        "sha256": network.digest,
        "nodes": nodes,
        "links": len(network.links),
        "components": int(components),
        "largest_component": int(np.bincount(labels).max()),
        "trust_pairs": len(network.trust),
        "quarantined": int(network.quarantined.sum()),
        "addressed": sum(bool(a.get("address")) for a in network.attributes),
        "radio": "radio" in network.graph,
        "types": dict(types.most_common()),
        "cpu": _spread(network.cpu),
        "bandwidth": _spread(network.bandwidth),
        "latency": _spread(network.latency),
        "trust": _spread(network.trust),
        "notes": list(network.notes),
    }


def _spread(values: Floats) -> dict[str, float | None]:
    known = values[~np.isnan(values)]
    return {
        "known": len(known),
        "missing": len(values) - len(known),
        "min": float(known.min()) if len(known) else None,
        "max": float(known.max()) if len(known) else None,
    }
