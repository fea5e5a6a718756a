"""What calls are answered, for the OpenAPI document."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from netcordon.controller.credentials import Role
from netcordon.slices.requests import Cause, Request
from netcordon.validation import Id


class Problem(TypedDict):
    detail: str


class PlanEdit(TypedDict):
    service: Id
    action: Literal["add", "remove"]
    node: NotRequired[Id]
    source: NotRequired[Id]
    target: NotRequired[Id]


class UnservedService(TypedDict):
    service: Id
    reason: str


class PlacedNode(TypedDict):
    id: Id
    host: Id


class RoutedLink(TypedDict):
    source: Id
    target: Id
    path: list[Id]


class Slice(TypedDict):
    """A listed slice that is not `accepted` is stranded: it was admitted, and no longer fits."""

    id: Id
    accepted: bool
    nodes: NotRequired[list[PlacedNode]]
    edges: NotRequired[list[RoutedLink]]
    reason: NotRequired[str]
    cause: NotRequired[Cause]
    request: NotRequired[Request]


class SliceChanges(TypedDict):
    moved: list[Slice]
    stranded: list[Slice]


class Outcome(TypedDict):
    """`edits` are what the change revoked; with `wait` or `dry_run`, the repair's are included."""

    change: dict[str, Any]
    revision: NotRequired[int]
    edits: NotRequired[list[PlanEdit]]
    unserved: NotRequired[list[UnservedService]]
    slices: NotRequired[SliceChanges]
    repaired: NotRequired[bool]
    dry_run: NotRequired[bool]


class Status(TypedDict):
    revision: int
    repairing: bool
    problems: list[str]
    warnings: list[str]
    unserved: list[UnservedService]
    stranded: list[Slice]
    unsaved_changes: int
    file_differences: list[str]


class Token(TypedDict):
    id: str
    role: Role
    created: float
    node: NotRequired[str]
    note: NotRequired[str]
    token: NotRequired[str]


class HostStatus(TypedDict):
    node: Id
    revision: int | None
    current: bool
    observing: bool
    error: str | None
    last_seen: float | None


class HostScript(TypedDict):
    """`nftables` is left out if the agent has these rules already."""

    revision: int
    digest: str
    nftables: NotRequired[str]


class Decision(TypedDict):
    decision: bool
    context: dict[str, Any]


class Decisions(TypedDict):
    evaluations: list[Decision]
