"""Datasets that Virne saves: a physical network, and one GML file for each request."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.formats.files import FolderReader

# The whole dataset or either half of it, which Virne may put in a folder named after its settings.
_NETWORK_FOLDERS = ("", "p_net/", "p_net/*/", "*/")
_REQUEST_FOLDERS = ("", "v_nets/", "v_nets/v_nets/", "v_nets/*/v_nets/", "*/v_nets/")
_DEMANDS = {"cpu": "cpu", "bw": "bandwidth", "ltc": "max_latency", "latency": "max_latency"}
_BOOKKEEPING = ("extrema", "status")


def find_network(folder: Path) -> Path | None:
    """Return the physical network's file, if the folder is a dataset."""
    return next(iter(_find(folder, _NETWORK_FOLDERS, "p_net.gml")), None)


def request_items(folder: Path) -> tuple[Iterator[tuple[str, Any]], str, str]:
    """Return each request's file and data, the dataset's name, and its digest.

    Each file has its own arrival and lifetime, so `events.yaml`, which repeats them, is not read.
    """
    from netcordon.formats.gml import parse_gml

    paths = _find(folder, _REQUEST_FOLDERS, "v_net-*.gml")
    if not paths:
        raise InputError(
            f"{folder}: is a folder with no v_nets/v_net-*.gml; give a JSON Lines file of requests,"
            " or a dataset saved by Virne"
        )
    reader = FolderReader(folder)
    texts = {path: reader.read(path) for path in paths}
    items = (
        (path.relative_to(folder).as_posix(), _request(parse_gml(text, str(path)), path))
        for path, text in texts.items()
    )
    return items, str(folder), reader.digest


def _find(folder: Path, places: tuple[str, ...], pattern: str) -> list[Path]:
    for place in places:
        # Shorter names first, as Virne pads its numbers to only five digits.
        paths = sorted(folder.glob(place + pattern), key=lambda path: (len(path.name), path))
        homes = sorted({str(path.parent) for path in paths})
        if len(homes) > 1:
            raise InputError(f"{folder}: holds {len(homes)} datasets; give one, such as {homes[0]}")
        if paths:
            return paths
    return []


def _request(data: dict[str, Any], path: Path) -> dict[str, Any]:
    graph = data["graph"]
    # Placing the request without one of its demands would answer another problem.
    if others := [name for name in _demands(graph) if name not in _DEMANDS]:
        raise InputError(
            f"{path}: the request demands {others[0]!r}, which netcordon does not model; save a"
            " dataset with only cpu on nodes, and bw and ltc on links"
        )
    return {
        **_renamed(graph, {"id": "id", "arrival_time": "arrival", "lifetime": "lifetime"}),
        "nodes": [_renamed(node, {"id": "id"} | _DEMANDS) for node in data["nodes"]],
        "edges": [
            _renamed(link, {"source": "source", "target": "target"} | _DEMANDS)
            for link in data["edges"]
        ],
    }


def _demands(graph: dict[str, Any]) -> Iterator[str]:
    for owner in ("node", "link", "graph"):
        settings = graph.get(f"{owner}_attrs_setting")
        for setting in settings if isinstance(settings, list) else [settings]:
            if isinstance(setting, dict) and setting.get("type") not in _BOOKKEEPING:
                yield str(setting.get("name"))
    if "max_latency" in graph:  # One limit for the whole request, and not for each link.
        yield "max_latency"


def _renamed(record: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {ours: record[theirs] for theirs, ours in names.items() if theirs in record}
