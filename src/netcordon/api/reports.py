"""Results as a page to open in a browser."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from netcordon.errors import InputError
from netcordon.formats.destinations import require_page
from netcordon.formats.files import PathLike, is_folder, read_text
from netcordon.formats.json_text import parse_json
from netcordon.formats.networks import NetworkLike
from netcordon.formats.placements import PLACEMENTS, SUMMARY, Summary, build_summary
from netcordon.formats.plans import PlanLike, build_plan, read_plan
from netcordon.formats.recorded import Recorded
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.formats.services import ServicesLike, read_services
from netcordon.report.page import Section, write_page
from netcordon.report.segments import plan_section
from netcordon.report.slices import run_section
from netcordon.segments.plans import Plan

if TYPE_CHECKING:  # It brings in Numba, which a report from files does not need.
    from netcordon.slices.simulation import PlacementResult

ResultLike: TypeAlias = "PlacementResult | PlanLike"


def write_report(
    result: "ResultLike | Sequence[ResultLike]",
    path: PathLike,
    *,
    network: "NetworkLike | None" = None,
    requests: WorkloadLike | None = None,
    services: ServicesLike | None = None,
) -> None:
    """Write one HTML page that works offline, with a section for each result.

    A result is what `place`, `segment` or `maintain` returned, a folder of placements, its
    summary.json, or a plan's file or data. Inputs that are not given are read from the files that
    the result records. One that is missing or has changed raises an InputError, and a result that
    breaks a rule raises a Violation.
    """
    require_page(path)
    several = isinstance(result, Sequence) and not isinstance(result, str)
    results: Any = result if several else [result]
    sections: list[Section] = []
    for each in map(_read, results):
        if isinstance(each, Plan):
            recorded = Recorded(each.inputs, each.source)
            physical = recorded.network(network)
            catalog = recorded.find("services", read_services, services)
            require_page(path, each.source, physical.source, catalog.source)
            sections.append(plan_section(physical, catalog, each))
        elif isinstance(each, Summary):
            recorded = Recorded(each.inputs, each.source)
            physical = recorded.network(network)
            workload = recorded.find("requests", read_requests, requests)
            placements = Path(each.source).with_name(PLACEMENTS)
            require_page(path, each.source, placements, physical.source, workload.source)
            sections.append(run_section(physical, workload, placements, each))
        else:
            require_page(path, each.network.source, each.workload.source)
            summary = build_summary(each.summary(), "summary")
            sections.append(run_section(each.network, each.workload, each.placements, summary))
    write_page(path, "netcordon report", sections)


def _read(result: ResultLike) -> "PlacementResult | Summary | Plan":
    if isinstance(result, str | os.PathLike):
        return _read_file(Path(result))
    if isinstance(result, Plan):
        return result
    from netcordon.slices.simulation import PlacementResult

    return result if isinstance(result, PlacementResult) else read_plan(result)


def _read_file(path: Path) -> Summary | Plan:
    if is_folder(path):
        path /= SUMMARY
    elif path.name == PLACEMENTS:
        path = path.with_name(SUMMARY)
    text, digest = read_text(path)
    data = parse_json(text, str(path))
    if isinstance(data, Mapping) and "segments" in data:
        return build_plan(data, str(path), digest)
    if isinstance(data, Mapping) and "acceptance" in data:
        return build_summary(data, str(path))
    raise InputError(f"{path}: is not a result; give a plan, or a folder that `place` wrote")
