"""Services: chains of steps, each needing a provider of one type."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictInt, TypeAdapter

from netcordon.errors import InputError
from netcordon.segments.flows import MAX_PORT, Cidrs, Flow
from netcordon.validation import Amount, Id, Location, Positive, Share, checked, validate

MAX_SERVICES = 200
MAX_STEPS = 50
MAX_FLOWS = 1000


def _three_weights(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError(
            "give three weights, on speed, chains and even trust, such as [1, 5, 1],"
            f" not {reprlib.repr(value)}"
        )
    return value


@checked
@dataclass(frozen=True)
class Threshold:
    """The trust that requests demand of a hop, as a normal distribution."""

    mean: Share = 0.5
    sd: Positive = 0.15


@checked
@dataclass(frozen=True)
class Step:
    """One stage of a service: `work` in GFLOP, then `payload` in Mbit to the next stage."""

    type: Id
    work: Amount | None = None
    payload: Amount | None = None
    port: Annotated[StrictInt, Field(ge=1, le=MAX_PORT)] | None = None
    protocol: Literal["tcp", "udp", "sctp"] = "tcp"
    threshold: Threshold = Threshold()


@checked
@dataclass(frozen=True)
class Service:
    """A chain of steps. Without `max_latency` (ms), it is planned on trust and fan-out alone."""

    name: Id
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]
    max_latency: Positive | None = None
    min_trust: Share = 0.5
    alpha: Annotated[tuple[Amount, Amount, Amount], BeforeValidator(_three_weights)] = (
        1.0,
        5.0,
        1.0,
    )
    """The utility's weights on speed, on the number of chains, and on even trust."""
    weight: Positive = 1.0
    max_fanout: Annotated[StrictInt, Field(ge=1)] | None = None
    clients: Cidrs = ()
    """The CIDRs that may call the first step."""


@checked
@dataclass(frozen=True)
class _Document:
    services: Annotated[tuple[Service, ...], Field(min_length=1, max_length=MAX_SERVICES)]
    always_allow: Annotated[tuple[Flow, ...], Field(max_length=MAX_FLOWS)] = ()


@dataclass(frozen=True)
class Catalog:
    """Validated services with distinct names, in the order given."""

    services: tuple[Service, ...]
    source: str = "services"
    digest: str | None = field(default=None, repr=False)
    always_allow: tuple[Flow, ...] = ()


_DOCUMENT = TypeAdapter(_Document)


def build_catalog(
    data: object,
    source: str = "services",
    digest: str | None = None,
    place: Callable[[Location], str] | None = None,
) -> Catalog:
    """Validate the content of a services file. `place` gives messages the line of an item."""
    document = validate(_DOCUMENT, data, place or source)
    names = set()
    for position, service in enumerate(document.services):
        where = f"{place(('services', position)) if place else source}: service {service.name!r}"
        if str(service.name) in names:
            raise InputError(f"{where}: an earlier service has this name; give each its own")
        names.add(str(service.name))
        _require_whole_timing(service, where)
    return Catalog(document.services, source, digest, document.always_allow)


def _require_whole_timing(service: Service, where: str) -> None:
    """Refuse half a latency model, since a limit that is not applied would go unnoticed."""
    steps = service.steps
    keys = {"max_latency": service.max_latency}
    keys |= {f"steps[{i}]: work": step.work for i, step in enumerate(steps)}
    keys |= {f"steps[{i}]: payload": step.payload for i, step in enumerate(steps[:-1])}
    missing = [key for key, value in keys.items() if value is None]
    if 0 < len(missing) < len(keys):
        raise InputError(
            f"{where}: {missing[0]} is missing; add it (0 is a valid work or payload), or leave out"
            " every work, payload and max_latency to plan on trust alone"
        )
