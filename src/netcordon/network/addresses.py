"""Hosts' IP addresses in one spelling, and sets of them as ranges."""

import re
import reprlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    ip_address,
    ip_interface,
    ip_network,
    summarize_address_range,
)
from typing import Any

from netcordon.errors import InputError
from netcordon.network.model import Network

_CACHED = 2**16
# Both families lie on one line of numbers, with a gap so that no range runs from one to the other.
_IPV6_START = 2**33
_MAPPED_PREFIX = 96
_ADDRESS_LIKE = re.compile(r"(?<![\w.:])\w*(?:[.:]\w*){2,}(?:/\d+)?")


def host_address(value: object) -> str:
    """Return an address as packets carry it, or raise a ValueError if no host could have it.

    >>> [host_address(text) for text in ("::ffff:10.0.0.1", "FD00:0::1/64", "fe80::1%eth0")]
    ['10.0.0.1', 'fd00::1', 'fe80::1']
    """
    if not isinstance(value, str | IPv4Address | IPv6Address):
        raise ValueError(f"{reprlib.repr(value)} is not an IP address; give it as text")
    return _host_address(str(value))


@lru_cache(_CACHED)
def _host_address(text: str) -> str:
    try:
        interface = ip_interface(text.strip())
    except ValueError:
        raise ValueError(
            f"{reprlib.repr(text)} is not an IP address such as 10.0.0.5 or 2001:db8::5"
        ) from None
    address, block = ip_address(interface.packed), interface.network
    if block.num_addresses > 2 and address.packed == block.network_address.packed:
        raise ValueError(f"{text!r} is a range; give the host's own address")
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified or address.is_multicast:
        raise ValueError(f"{text!r} is not one host's; give the address that others call it at")
    return str(address)


def address_block(text: str) -> IPv4Network | IPv6Network:
    """Return a CIDR, with an IPv4-mapped one as the IPv4 range that it stands for."""
    block = ip_network(text)
    mapped = getattr(block.network_address, "ipv4_mapped", None)
    return IPv4Network((mapped, block.prefixlen - _MAPPED_PREFIX)) if mapped else block


def node_addresses(network: Network, node: int, strict: bool = True) -> tuple[str, ...]:
    """Return a node's distinct addresses. Unless `strict`, bad ones are left out."""
    given: Any = network.attributes[node].get("address")
    found = []
    for value in given if isinstance(given, list | tuple) else [given] if given else []:
        try:
            found.append(host_address(value))
        except ValueError as error:
            if strict:
                where = f"{network.source}: node {network.ids[node]!r}"
                raise InputError(f"{where}: address {error}") from None
    return tuple(dict.fromkeys(found))


def addresses_in(value: object) -> Iterator[str]:
    """Yield the words of a text or a list that are hosts' addresses.

    >>> list(addresses_in("eth1: 10.0.0.5/24, FD00::5")), list(addresses_in(5.5))
    (['10.0.0.5', 'fd00::5'], [])
    """
    for word in _ADDRESS_LIKE.findall(str(value)):
        with suppress(ValueError):
            yield host_address(word)


def merge_spans(spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """Return ranges of numbers, each its first and last, sorted and joined where they meet."""
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return tuple(merged)


@dataclass(frozen=True)
class AddressSet:
    """Addresses of both families, as sorted ranges that neither overlap nor touch.

    >>> pool = AddressSet.of(["10.0.0.0/29", "fd00::1"]) - AddressSet.of(["10.0.0.4"])
    >>> list(pool.ranges(4)), "fd00::1" in pool
    (['10.0.0.0/30', '10.0.0.5-10.0.0.7'], True)
    """

    spans: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(cls, blocks: Iterable[str]) -> "AddressSet":
        """Return the union of addresses and CIDRs."""
        return cls(merge_spans(map(_span, blocks)))

    def __hash__(self) -> int:
        return hash(self.spans[:8])  # Or looking up a large set would cost as much as reading it.

    def __bool__(self) -> bool:
        return bool(self.spans)

    def __contains__(self, address: str) -> bool:
        number, _ = _span(address)
        after = bisect_right(self.spans, number, key=lambda span: span[0])
        return after > 0 and number <= self.spans[after - 1][1]

    def __or__(self, other: "AddressSet") -> "AddressSet":
        return AddressSet(merge_spans(self.spans + other.spans))

    def __sub__(self, other: "AddressSet") -> "AddressSet":
        kept = []
        for first, last in self.spans:
            cut = bisect_right(other.spans, first - 1, key=lambda span: span[1])
            while cut < len(other.spans) and other.spans[cut][0] <= last:
                if first < other.spans[cut][0]:
                    kept.append((first, other.spans[cut][0] - 1))
                first, cut = other.spans[cut][1] + 1, cut + 1
            if first <= last:
                kept.append((first, last))
        return AddressSet(tuple(kept))

    def ranges(self, version: int) -> Iterator[str]:
        """Yield one family's ranges, each as an address, a CIDR or `first-last`."""
        return (_range_text(span) for span in self.spans if _address(span[0]).version == version)

    def cidrs(self) -> Iterator[str]:
        """Yield the fewest CIDRs that cover exactly this set."""
        for first, last in self.spans:
            yield from map(str, summarize_address_range(_address(first), _address(last)))


@lru_cache(_CACHED)
def _span(text: str) -> tuple[int, int]:
    block = address_block(text)
    first = int(block.network_address) + (_IPV6_START if block.version == 6 else 0)
    return first, first + block.num_addresses - 1


def _address(number: int) -> Any:
    return IPv4Address(number) if number < _IPV6_START else IPv6Address(number - _IPV6_START)


@lru_cache(_CACHED)
def _range_text(span: tuple[int, int]) -> str:
    first, last = map(_address, span)
    size = span[1] - span[0] + 1
    if size == 1:
        return str(first)
    if size.bit_count() == 1 and int(first) % size == 0:
        return f"{first}/{first.max_prefixlen + 1 - size.bit_length()}"
    return f"{first}-{last}"


EVERY_CIDR = ("0.0.0.0/0", "::/0")
LINK_LOCAL_CIDR = "fe80::/10"
LINK_LOCAL = AddressSet.of([LINK_LOCAL_CIDR])
