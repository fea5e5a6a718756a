"""Slice requests, and the placements that answer them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from netcordon.errors import InputError
from netcordon.validation import Amount, Id, Number, Share, checked, index_ids, suggest, validate

MAX_VIRTUAL_NODES = 500
MAX_VIRTUAL_LINKS = 5_000


@checked
@dataclass(frozen=True, slots=True)
class VirtualNode:
    """A network function that needs `cpu` on one host, which is among `hosts` if given."""

    id: Id
    cpu: Amount
    hosts: tuple[Id, ...] | None = None


@checked
@dataclass(frozen=True, slots=True)
class VirtualLink:
    """A need for `bandwidth` (Mbit/s) on one path, within `max_latency` (ms) if given."""

    source: Id
    target: Id
    bandwidth: Amount
    max_latency: Amount | None = None


@checked
@dataclass(frozen=True, slots=True)
class Request:
    """A slice to place whole or refuse. Only a simulation needs `arrival` and `lifetime`."""

    id: Id
    nodes: Annotated[tuple[VirtualNode, ...], Field(min_length=1, max_length=MAX_VIRTUAL_NODES)]
    edges: Annotated[tuple[VirtualLink, ...], Field(max_length=MAX_VIRTUAL_LINKS)]
    arrival: Number | None = None
    lifetime: Amount | None = None
    min_trust: Share | None = None

    def to_document(self) -> dict[str, Any]:
        """Return the request as it stands in a requests file."""
        document: dict[str, Any] = _plain(self)
        return document


RequestLike = Request | Mapping[str, Any]
Cause = Literal["cpu", "bandwidth", "hosts", "latency", "trust", "capacity", "search", "reserved"]


@dataclass(frozen=True, slots=True)
class Placement:
    """The decision on one request: its hosts and paths, or why it was refused."""

    request: Request
    hosts: dict[Id, Id]
    """The host of each virtual node; empty if refused."""
    paths: list[list[Id]]
    """For each of the request's edges, the nodes from the source's host to the target's."""
    reason: str | None = None
    cause: Cause | None = None

    @property
    def accepted(self) -> bool:
        return self.reason is None

    def to_document(self) -> dict[str, Any]:
        """Return the placement as it stands in a placements file."""
        head = {"id": self.request.id, "accepted": self.accepted}
        if not self.accepted:
            return head | {"reason": self.reason, "cause": self.cause}
        return head | {
            "nodes": [{"id": node, "host": host} for node, host in self.hosts.items()],
            "edges": [
                {"source": link.source, "target": link.target, "path": path}
                for link, path in zip(self.request.edges, self.paths, strict=True)
            ],
        }


_REQUEST = TypeAdapter(Request)


def build_request(data: object, where: str = "request") -> Request:
    """Validate one request, given as a Request or as the data of one line of a requests file."""
    request = validate(_REQUEST, data, where)
    names = [node.id for node in request.nodes]
    index_ids(names, where, "nodes")
    known = set(names)
    for position, link in enumerate(request.edges):
        if link.source not in known or link.target not in known:
            name = link.target if link.source in known else link.source
            fix = suggest(name, names) or "; add it to the request's nodes, or correct the id"
            raise InputError(f"{where}: edges[{position}]: unknown node {name!r}{fix}")
    return request


@dataclass(frozen=True)
class Workload:
    """Validated requests with distinct ids and known times, in the order given."""

    requests: list[Request]
    source: str = "requests"
    digest: str | None = None

    def __len__(self) -> int:
        return len(self.requests)


def build_workload(
    items: Iterable[tuple[str, object]], source: str = "requests", digest: str | None = None
) -> Workload:
    """Validate a stream of requests, each with the place, such as "line 3", that messages give."""
    requests, places = [], dict[str, str]()
    for place, data in items:
        where = f"{source}, {place}"
        request = build_request(data, where)
        if request.arrival is None or request.lifetime is None:
            key = "arrival" if request.arrival is None else "lifetime"
            raise InputError(f"{where}: the key {key!r} is missing; add it")
        if (first := places.setdefault(str(request.id), place)) != place:
            raise InputError(
                f"{where}: the id {request.id!r} is repeated from {first}; give each its own"
            )
        requests.append(request)
    return Workload(requests, source, digest)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        items = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: _plain(item) for name, item in items if item is not None}
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
