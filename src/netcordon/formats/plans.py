"""Plans as JSON, checked for form but not against the rules."""

import os
import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BeforeValidator, Field, StrictInt, StrictStr, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, read_text, write_files
from netcordon.formats.json_text import json_records, parse_json
from netcordon.formats.memory import build_memory, memory_document
from netcordon.segments.plans import MEASURES, Edit, Plan, Segment
from netcordon.validation import Amount, Count, Id, validate

FORMAT = 1

PlanLike = Plan | PathLike | Mapping[str, Any]


def _whole(value: object) -> object:
    # Tools that hold every number as a double write large counts as 1e+21.
    return int(value) if isinstance(value, float) and value.is_integer() else value


_Measure = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class _Link(TypedDict):
    source: Id
    target: Id


class _Segment(TypedDict):
    service: Id
    steps: tuple[tuple[Id, ...], ...]
    links: Annotated[list[_Link], Field(fail_fast=True)]
    utility: NotRequired[_Measure | None]
    chains: NotRequired[Annotated[Count, Field(le=10**300), BeforeValidator(_whole)] | None]
    success: NotRequired[_Measure | None]
    latency: NotRequired[_Measure | None]
    worst_latency: NotRequired[_Measure | None]
    imbalance: NotRequired[_Measure | None]
    reason: NotRequired[StrictStr | None]


class _Version(TypedDict):
    format: NotRequired[Annotated[StrictInt, Field(ge=1)]]


class _Document(TypedDict):
    segments: list[_Segment]
    solver: NotRequired[StrictStr | None]
    seed: NotRequired[StrictInt | None]
    solve_seconds: NotRequired[Amount | None]
    options: NotRequired[dict[str, Any] | None]
    inputs: NotRequired[dict[str, Any] | None]


class _Edit(TypedDict):
    service: Id
    action: Literal["add", "remove"]


class _NodeEdit(_Edit):
    node: Id


class _LinkEdit(_Edit, _Link):
    pass


_VERSION, _DOCUMENT = TypeAdapter(_Version), TypeAdapter(_Document)
_EDITS: TypeAdapter[Any] = TypeAdapter(list[_LinkEdit | _NodeEdit])


def read_plan(source: PlanLike) -> Plan:
    """Return the plan in a JSON file or in its data. Keys that other tools add are ignored.

    >>> plan = read_plan({"segments": [{"service": "dns", "steps": [["a"]], "links": []}]})
    >>> plan.segments[0].nodes
    ['a']
    """
    if isinstance(source, Plan):
        return source
    if isinstance(source, str | os.PathLike):
        text, digest = read_text(source)
        return build_plan(parse_json(text, str(source)), str(source), digest)
    if not isinstance(source, Mapping):
        raise InputError(f"a plan must be a path, a dict or a Plan, not {reprlib.repr(source)}")
    return build_plan(dict(source), "plan", None)


def plan_at(path: PathLike) -> Plan | None:
    """Return the plan that writing to a path would replace, if it remembers anything."""
    try:
        text, digest = read_text(path)
        data = parse_json(text, str(path))
    except InputError:
        return None
    has_memory = isinstance(data, dict) and data.keys() & {"covered", "retired"}
    return build_plan(data, str(path), digest) if has_memory else None


def write_plan(plan: Plan, path: PathLike) -> None:
    """Write a plan whole or not at all, with each step, link and edit on a line of its own."""
    write_files({Path(path): _text(plan_document(plan))}, readable=True)


def plan_document(plan: Plan) -> dict[str, Any]:
    """Return a plan as the data of its file."""
    return _present(
        format=FORMAT,
        solver=plan.solver,
        seed=plan.seed,
        solve_seconds=plan.solve_seconds,
        options=dict(plan.options) or None,
        details=dict(plan.details) or None,
        inputs=dict(plan.inputs) or None,
        edits=None if plan.edits is None else [edit.to_document() for edit in plan.edits],
        **memory_document(plan.memory),
        segments=[
            _present(
                service=segment.service,
                reason=segment.reason,
                **{name: getattr(segment, name) for name in MEASURES},
                steps=[list(step) for step in segment.steps],
                links=[{"source": a, "target": b} for a, b in segment.links],
            )
            for segment in plan.segments
        ],
    )


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _text(document: dict[str, Any]) -> Iterator[str]:
    segments = ("".join(json_records(segment)).rstrip() for segment in document.pop("segments"))
    yield "".join(json_records(document)).removesuffix("\n}\n") + ',\n  "segments": [\n    '
    yield ",\n".join(segments).replace("\n", "\n    ") + "\n  ]\n}\n"


def build_plan(data: Any, source: str, digest: str | None) -> Plan:
    """Validate the content of a plan's file."""
    # First, as a newer format may differ in anything else.
    if (version := validate(_VERSION, data, source).get("format", FORMAT)) > FORMAT:
        raise InputError(
            f"{source}: it has format {version}, and this netcordon reads format {FORMAT};"
            " upgrade netcordon"
        )
    document = validate(_DOCUMENT, data, source)
    return Plan(
        segments=tuple(map(_segment, document["segments"])),
        solver=document.get("solver"),
        seed=document.get("seed"),
        solve_seconds=document.get("solve_seconds"),
        edits=_edits(data.get("edits")),
        options=document.get("options") or {},
        inputs=document.get("inputs") or {},
        details=details if isinstance(details := data.get("details"), dict) else {},
        source=source,
        digest=digest,
        memory=build_memory(data, source),
    )


def _segment(record: Mapping[str, Any]) -> Segment:
    links = tuple((link["source"], link["target"]) for link in record["links"])
    return Segment(**{**record, "links": links})


def _edits(data: object) -> tuple[Edit, ...] | None:
    try:
        records = _EDITS.validate_python(data)
    except ValidationError:
        return None  # They only tell a plan's history, which another tool may tell its own way.
    return tuple(
        Edit(r["service"], r["action"], (r["node"],) if "node" in r else (r["source"], r["target"]))
        for r in records
    )
