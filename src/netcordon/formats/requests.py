"""Slice requests as JSON Lines."""

import os
from collections.abc import Iterable
from pathlib import Path

from netcordon.formats.files import PathLike, read_text, write_files
from netcordon.formats.json_text import json_lines, parse_json_lines
from netcordon.slices.requests import RequestLike, Workload, build_workload

WorkloadLike = Workload | PathLike | Iterable[RequestLike]


def read_requests(source: WorkloadLike) -> Workload:
    """Return the requests in a JSON Lines file, or in an iterable of Requests or of their data."""
    if isinstance(source, Workload):
        return source
    if isinstance(source, str | os.PathLike):
        text, digest = read_text(source)
        return build_workload(parse_json_lines(text, str(source)), str(source), digest)
    return build_workload((f"item {position}", data) for position, data in enumerate(source))


def write_requests(workload: Workload, path: PathLike) -> None:
    """Write requests as JSON Lines."""
    write_files({Path(path): json_lines(request.to_document() for request in workload.requests)})
