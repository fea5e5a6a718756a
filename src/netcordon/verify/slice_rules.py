"""The rules that one placement must meet whatever else is on the network."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from netcordon.errors import Violation
from netcordon.formats.placement_lines import PlacedNode, PlacementLine, RoutedLink
from netcordon.network.model import Indices, Network
from netcordon.slices.requests import Request, VirtualLink
from netcordon.validation import Id, suggest
from netcordon.verify.ledgers import SLACK


@dataclass(frozen=True, slots=True)
class Claim:
    """What an accepted slice holds, by the positions of nodes and links."""

    cpu: list[tuple[int, float]]
    bandwidth: list[tuple[int, float]]
    hosts: set[int]
    transit: set[int]


class Rules:
    """Checks placements on one network, raising a Violation at the first fault."""

    def __init__(self, network: Network, colocate: bool) -> None:
        self._network, self._colocate = network, colocate
        self._links = _positions(network.links)
        self._trusted = _positions(network.trust_pairs)
        self._latency: list[float] = network.latency.tolist()

    def claim(self, request: Request, line: PlacementLine) -> Claim:
        """Return what an accepted placement takes, once its hosts and paths are found sound."""
        hosts, routes = self._hosts(request, line.nodes or ()), line.edges or ()
        if len(routes) != len(request.edges):
            raise Violation(f"it has {len(request.edges)} links but {len(routes)} paths")
        cpu = [(hosts[node.id], node.cpu) for node in request.nodes]
        claim = Claim(cpu, [], set(hosts.values()), set(hosts.values()))
        for position, (link, route) in enumerate(zip(request.edges, routes, strict=True)):
            ends = hosts[link.source], hosts[link.target]
            try:
                path = self._path(link, route, ends)
                hops = [self._hop(a, b) for a, b in pairwise(path)]
                self._check_latency(hops, link.max_latency)
                self._check_trust(*ends, request.min_trust)
            except Violation as fault:
                name = f"edges[{position}] ({link.source!r} - {link.target!r})"
                raise Violation(f"{name}: {fault}") from None
            claim.bandwidth.extend((hop, link.bandwidth) for hop in hops)
            claim.transit.update(path)
        return claim

    def name(self, *nodes: int) -> str:
        """Return a node, or the two ends of a link, as messages give them."""
        return " - ".join(repr(self._network.ids[node]) for node in nodes)

    def _hosts(self, request: Request, placed: tuple[PlacedNode, ...]) -> dict[Id, int]:
        wanted = {str(node.id): node for node in request.nodes}
        hosts: dict[Id, int] = {}
        guests: dict[int, Id] = {}
        for entry in placed:
            if (node := wanted.get(str(entry.id))) is None:
                raise Violation(f"node {entry.id!r} is placed but is not in the request")
            if node.id in hosts:
                raise Violation(f"node {node.id!r} is placed twice")
            host = hosts[node.id] = self._node(entry.host, f"node {node.id!r} is on")
            if node.hosts is not None and str(entry.host) not in map(str, node.hosts):
                raise Violation(
                    f"node {node.id!r} is on {entry.host!r}, not one of its allowed hosts"
                    f" {list(node.hosts)}"
                )
            if guests.setdefault(host, node.id) != node.id and not self._colocate:
                raise Violation(
                    f"nodes {guests[host]!r} and {node.id!r} share the host {entry.host!r},"
                    " which only --colocate allows"
                )
        for node in request.nodes:
            if node.id not in hosts:
                raise Violation(f"node {node.id!r} has no host")
        return hosts

    def _node(self, name: Id, use: str) -> int:
        if (node := self._network.index.get(str(name))) is None:
            fix = suggest(name, self._network.ids)
            raise Violation(f"{use} {name!r}, which is not in the network{fix}")
        if self._network.quarantined[node]:
            raise Violation(f"{use} {name!r}, which is quarantined")
        return node

    def _path(self, link: VirtualLink, route: RoutedLink, ends: tuple[int, int]) -> list[int]:
        if (str(route.source), str(route.target)) != (str(link.source), str(link.target)):
            raise Violation(
                f"the path in its place is for {route.source!r} - {route.target!r};"
                " paths must be in the request's order"
            )
        path = [self._node(step, "the path visits") for step in route.path]
        if not path or (path[0], path[-1]) != ends:
            raise Violation(
                f"the path must run from {self.name(ends[0])} to {self.name(ends[1])},"
                f" but is {list(route.path)}"
            )
        if len(set(path)) < len(path):
            [(node, visits)] = Counter(path).most_common(1)
            raise Violation(f"the path has a loop: it visits {self.name(node)} {visits} times")
        return path

    def _hop(self, a: int, b: int) -> int:
        if (link := self._links.get(_unordered(a, b))) is None:
            raise Violation(f"the path takes {self.name(a, b)}, which is not a link")
        return link

    def _check_latency(self, hops: list[int], limit: float | None) -> None:
        if limit is None:
            return
        for hop in hops:
            if math.isnan(self._latency[hop]):
                raise Violation(
                    f"the path takes {self.name(*self._network.links[hop])}, whose latency is"
                    f" unknown, but max_latency is {limit:.12g}"
                )
        if (latency := math.fsum(self._latency[hop] for hop in hops)) > limit * SLACK:
            raise Violation(f"the path takes {latency:.12g} ms, but max_latency is {limit:.12g}")

    def _check_trust(self, a: int, b: int, least: float | None) -> None:
        if least is None or a == b:
            return
        pair = self._trusted.get(_unordered(a, b))
        if pair is None or self._network.trust[pair] < least:
            found = "no listed trust" if pair is None else f"trust {self._network.trust[pair]}"
            raise Violation(f"the hosts {self.name(a, b)} have {found}, but min_trust is {least}")


def _unordered(a: int, b: int) -> tuple[int, int]:
    return (a, b) if a < b else (b, a)


def _positions(pairs: Indices) -> dict[tuple[int, int], int]:
    return {_unordered(a, b): position for position, (a, b) in enumerate(pairs.tolist())}
