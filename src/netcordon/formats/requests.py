"""Slice requests as JSON Lines, or from a dataset that Virne saved."""

import os
from collections.abc import Iterable
from pathlib import Path

from netcordon.formats.files import PathLike, is_folder, write_files
from netcordon.formats.json_text import json_lines, read_items
from netcordon.formats.virne import request_items
from netcordon.slices.requests import RequestLike, Workload, build_workload

WorkloadLike = Workload | PathLike | Iterable[RequestLike]


def read_requests(source: WorkloadLike) -> Workload:
    """Return the requests in a JSON Lines file, a Virne dataset, or a list of Requests or data."""
    if isinstance(source, Workload):
        return source
    if isinstance(source, str | os.PathLike) and is_folder(source):
        return build_workload(*request_items(Path(source)))
    return build_workload(*read_items(source, "requests"))


def write_requests(workload: Workload, path: PathLike) -> None:
    """Write requests as JSON Lines."""
    lines = json_lines(request.to_document() for request in workload.requests)
    write_files({Path(path): lines}, readable=True)
