"""Plans: the providers and links of each service's segment, and the edits between two plans."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from netcordon.segments.retirement import Memory
from netcordon.validation import Id

MEASURES = ("utility", "chains", "success", "latency", "worst_latency", "imbalance")


@dataclass(frozen=True)
class Segment:
    """The providers of each step of one service, and the directed links that they may use.

    An unserved segment is empty and has a `reason`. Latencies are in ms, and None if the service
    has no `max_latency`. A plan that was made elsewhere may lack any of the measures.
    """

    service: Id
    steps: tuple[tuple[Id, ...], ...]
    links: tuple[tuple[Id, Id], ...]
    utility: float | None = None
    chains: int | None = None
    success: float | None = None
    latency: float | None = None
    worst_latency: float | None = None
    imbalance: float | None = None
    reason: str | None = None

    @property
    def nodes(self) -> list[Id]:
        return [node for step in self.steps for node in step]


@dataclass(frozen=True)
class Edit:
    """A node (`ends` has one id) or a link (two) that a service's segment gains or loses."""

    service: Id
    action: Literal["add", "remove"]
    ends: tuple[Id, ...]

    def to_document(self) -> dict[str, Any]:
        keys = ("node",) if len(self.ends) == 1 else ("source", "target")
        ends = dict(zip(keys, self.ends, strict=True))
        return {"service": self.service, "action": self.action, **ends}


@dataclass(frozen=True)
class Plan:
    """One segment for each service. `edits` is None unless it maintains an earlier plan."""

    segments: tuple[Segment, ...]
    solver: str | None = None
    seed: int | None = None
    solve_seconds: float | None = None
    edits: tuple[Edit, ...] | None = field(default=None, repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    inputs: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The path and SHA-256 of each file that it was made from."""
    source: str = field(default="plan", repr=False, compare=False)
    digest: str | None = field(default=None, repr=False, compare=False)
    memory: Memory = field(default_factory=Memory, repr=False)
    """The addresses and ports that it covers, and the retired ones that stay denied."""
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """What the solver had to say. `legd` gives its filters, and who chose them."""

    @property
    def utility(self) -> float:
        """The sum over segments, without their weights."""
        return sum(segment.utility or 0.0 for segment in self.segments)

    @property
    def unserved(self) -> list[Segment]:
        return [segment for segment in self.segments if not any(segment.steps)]


class Unserved(Exception):
    """Some service has no valid segment. `plan` has the others', and the reasons."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.plan = plan

    def __str__(self) -> str:
        reasons = (
            f"{each.service!r} cannot be served: {each.reason}" for each in self.plan.unserved
        )
        return "\n".join(f"service {reason}" for reason in reasons)


def edits_between(old: Plan, new: Plan) -> tuple[Edit, ...]:
    """Return what turns one plan into another, removals first. Ids are compared as text."""
    before, after = dict(_items(old)), dict(_items(new))
    removed = (
        Edit(name, "remove", ends) for key, (name, ends) in before.items() if key not in after
    )
    added = (Edit(name, "add", ends) for key, (name, ends) in after.items() if key not in before)
    return (*removed, *added)


def _items(plan: Plan) -> Iterator[tuple[tuple[str, ...], tuple[Id, tuple[Id, ...]]]]:
    for segment in plan.segments:
        for ends in (*((node,) for node in segment.nodes), *segment.links):
            yield (str(segment.service), *map(str, ends)), (segment.service, ends)
