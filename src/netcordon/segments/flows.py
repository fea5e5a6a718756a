"""Flows outside the chains that must keep working: the `always_allow` of a services file."""

import re
import reprlib
from dataclasses import dataclass
from ipaddress import ip_interface, ip_network
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictStr,
    with_config,
)

from netcordon.validation import Id, checked

PORTED_PROTOCOLS = ("tcp", "udp", "sctp")
MAX_PORT = 65535

_PORT_RANGE = re.compile(r"([1-9][0-9]{0,4}) ?- ?([1-9][0-9]{0,4})")


def _cidr(text: str) -> str:
    try:
        block = ip_network(text, strict=False)
    except ValueError:
        raise ValueError(f"{text!r} is not a CIDR such as 10.0.0.0/24 or 2001:db8::/32") from None
    if "%" in text:
        raise ValueError(f"{text!r} names a zone, which a firewall rule cannot; leave it out")
    if (host := ip_interface(text).ip) != block.network_address:
        raise ValueError(f"{text!r} has host bits set; write {block}, or {host} for that one host")
    return text


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def port_span(port: int | str) -> tuple[int, int]:
    """Return the first and last of a port or a range, or raise a ValueError.

    >>> port_span(22), port_span("8000-8100")
    ((22, 22), (8000, 8100))
    """
    first = last = port if type(port) is int else 0
    if isinstance(port, str) and (ends := _PORT_RANGE.fullmatch(port)):
        first, last = int(ends[1]), int(ends[2])
    if not 1 <= first <= last <= MAX_PORT:
        raise ValueError(
            f"{reprlib.repr(port)} is not a port from 1 to {MAX_PORT}, without quotes, or a range"
            " such as 8000-8100; put several in [brackets]"
        )
    return first, last


def _port(value: Any) -> Any:
    port_span(value)
    return value


def _hosts(value: object) -> object:
    if value in ("any", "providers", "outsiders"):
        return {value: True}
    if not isinstance(value, dict | Hosts):
        raise ValueError(
            "give any, providers, outsiders, or one of {node: ID}, {type: TYPE} and {cidr: CIDR},"
            f" not {reprlib.repr(value)}"
        )
    return value


Cidrs = Annotated[tuple[Annotated[StrictStr, AfterValidator(_cidr)], ...], BeforeValidator(_listed)]
_Ids = Annotated[tuple[Id, ...], BeforeValidator(_listed)]
_Port = Annotated[int | str, PlainValidator(_port, json_schema_input_type=int | str)]
_Protocol = Literal["tcp", "udp", "sctp", "icmp", "vrrp", "esp", "gre"]


@checked
@dataclass(frozen=True)
class Hosts:
    """One end of a flow: all the hosts that any of its fields picks."""

    node: _Ids = ()
    type: _Ids = ()
    cidr: Cidrs = ()
    providers: StrictBool = False
    any: StrictBool = False
    outsiders: StrictBool = False

    def __post_init__(self) -> None:
        if not any(vars(self).values()):
            raise ValueError("it picks no host; give a node, a type or a cidr")

    def __str__(self) -> str:
        words = [*map(str, self.node), *(f"type {kind}" for kind in self.type), *self.cidr]
        groups = ["every provider"] * self.providers + ["outsiders"] * self.outsiders
        return "anyone" if self.any else ", ".join(groups + words)


_End = Annotated[Hosts, BeforeValidator(_hosts)]


# As `checked`, but the fields' own names must be valid too, to check an object built by hand.
@with_config(ConfigDict(extra="forbid", revalidate_instances="always", populate_by_name=True))
@dataclass(frozen=True)
class Flow:
    """Calls that pass whatever the plan says. A file writes the ends as `from` and `to`."""

    source: Annotated[_End, Field(validation_alias="from")]
    target: Annotated[_End, Field(validation_alias="to")]
    port: Annotated[tuple[_Port, ...], BeforeValidator(_listed)] = ()
    protocol: Annotated[tuple[_Protocol, ...], Field(min_length=1), BeforeValidator(_listed)] = (
        "tcp",
    )
    name: Id | None = None

    def __post_init__(self) -> None:
        for protocol in self.protocol:
            if protocol in PORTED_PROTOCOLS and not self.port:
                raise ValueError(f"{protocol} needs a port; add one, or 1-{MAX_PORT} for all")
            if protocol not in PORTED_PROTOCOLS and self.port:
                raise ValueError(f"{protocol} has no ports; give it a flow of its own, without one")

    def __str__(self) -> str:
        ports = ",".join(map(str, self.port))
        way = " ".join(f"{ports}/{protocol}".lstrip("/") for protocol in self.protocol)
        return f"{self.source} -> {self.target} on {way}"
