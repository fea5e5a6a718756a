"""A placement run's two output files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import StrictInt, StrictStr, TypeAdapter

from netcordon.formats.files import PathLike, write_files
from netcordon.formats.json_text import json_lines, json_records
from netcordon.validation import Amount, Count, Share, validate

if TYPE_CHECKING:
    from netcordon.slices.simulation import PlacementResult

PLACEMENTS, SUMMARY = "placements.jsonl", "summary.json"


@dataclass(frozen=True)
class Summary:
    """What a summary.json says of its run. Other keys are ignored."""

    source: str
    requests: Count
    acceptance: Share
    revenue: float
    revenue_to_cost: float
    damage: dict[str, float]
    solver: StrictStr | None = None
    seed: StrictInt | None = None
    solve_seconds: Amount | None = None
    options: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)


def build_summary(data: Mapping[str, Any], source: str) -> Summary:
    """Validate the content of a summary.json."""
    return validate(TypeAdapter(Summary), {**data, "source": source}, source)


def write_placements(result: "PlacementResult", folder: PathLike) -> None:
    """Write placements.jsonl and summary.json. Earlier ones stay until both are complete."""
    lines = (decision.placement(result.network).to_document() for decision in result.decisions)
    write_files(
        {
            Path(folder, PLACEMENTS): json_lines(lines),
            Path(folder, SUMMARY): json_records(result.summary()),
        }
    )
