"""The real topologies that the topohub package ships, as node-link data."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.network.geography import KM_PER_MS
from netcordon.validation import suggest

TOPOHUB_PREFIX = "topohub:"


def topohub_data(key: str) -> dict[str, Any]:
    """Return a topology, such as "sndlib/germany50", with latencies but no capacities.

    Ids are the nodes' names if each has its own, and otherwise topohub's numbers, with any
    `name` beside them. Positions are `lon` and `lat`, or `x` and `y` if they cannot be degrees.
    """
    topology = json.loads(_find(key).read_bytes())
    nodes = topology["nodes"]
    named = len({node["name"] for node in nodes if node.get("name")}) == len(nodes)
    ids = {node["id"]: node["name"] if named else int(node["id"]) for node in nodes}
    on_earth = not key.startswith("gabriel/") and all(
        abs(node["pos"][0]) <= 180 and abs(node["pos"][1]) <= 90 for node in nodes
    )
    return {
        "graph": {"name": key},
        "nodes": [
            {"id": ids[node["id"]]}
            | ({"name": node["name"]} if node.get("name") and not named else {})
            | dict(zip(("lon", "lat") if on_earth else ("x", "y"), node["pos"], strict=True))
            for node in nodes
        ],
        "edges": [
            {
                "source": ids[link["source"]],
                "target": ids[link["target"]],
                "latency": round(link["dist"] / KM_PER_MS, 5),
            }
            for link in topology["edges"]
        ],
    }


def _find(key: str) -> Path:
    # The key is looked up and never joined to a path, so it cannot leave the folder.
    folder = Path(str(files("topohub") / "data"))
    paths = {
        path.relative_to(folder).with_suffix("").as_posix(): path
        for path in sorted(folder.rglob("*.json"))
    }
    if isinstance(key, str) and key in paths:
        return paths[key]
    same_name = [known for known in paths if known.lower().endswith(f"/{key}".lower())]
    groups = ", ".join(sorted({known.partition("/")[0] for known in paths}))
    fix = (
        f"; did you mean {' or '.join(map(repr, same_name[:3]))}?"
        if same_name
        else suggest(key, paths) or f"; keys look like 'sndlib/germany50', in the groups {groups}"
    )
    raise InputError(f"topohub has no topology {key!r}{fix}")
