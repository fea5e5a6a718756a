"""A placement run's two output files."""

from pathlib import Path

from netcordon.formats.files import PathLike, write_files
from netcordon.formats.json_text import json_lines, json_records
from netcordon.slices.simulation import PlacementResult


def write_placements(result: PlacementResult, folder: PathLike) -> None:
    """Write placements.jsonl and summary.json. Earlier ones stay until both are complete."""
    lines = (decision.placement(result.network).to_document() for decision in result.decisions)
    write_files(
        {
            Path(folder, "placements.jsonl"): json_lines(lines),
            Path(folder, "summary.json"): json_records(result.summary()),
        }
    )
