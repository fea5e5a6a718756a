"""A request in the form that kernels take, checked against the network that it is for."""

from math import inf
from typing import NamedTuple

import numpy as np

from netcordon.compiled import Records
from netcordon.errors import InputError
from netcordon.network.model import Indices, Network
from netcordon.slices.kernels.state import WANTED_LINK
from netcordon.slices.requests import Request, VirtualNode
from netcordon.validation import suggest


class Demand(NamedTuple):
    """Virtual nodes, called functions from here on, are numbered in the request's order."""

    request: Request
    cpu: Records
    links: Records
    choices: dict[int, Indices]
    """The allowed hosts, sorted, of each function that has a list."""
    total_cpu: float
    total_bandwidth: float
    is_limited: bool
    """Whether it limits hosts, latency or trust."""


def encode(request: Request, network: Network, source: str = "requests") -> Demand:
    """Return a validated request as arrays, or raise an InputError if the network rejects it."""
    where = f"{source}: request {request.id!r}"
    position = {node.id: function for function, node in enumerate(request.nodes)}
    links = [
        (
            position[link.source],
            position[link.target],
            link.bandwidth,
            inf if link.max_latency is None else link.max_latency,
        )
        for link in request.edges
    ]
    has_latency_limit = any(link.max_latency is not None for link in request.edges)
    if has_latency_limit and not network.has_latency:
        raise InputError(
            f"{where} sets max_latency, but no link of {network.source} has a latency;"
            " add 'latency' to the links, or remove the limit"
        )
    choices = {
        function: _choices(node, network, where)
        for function, node in enumerate(request.nodes)
        if node.hosts is not None
    }
    cpu = [node.cpu for node in request.nodes]
    return Demand(
        request=request,
        cpu=np.array(cpu, np.float64),
        links=np.array(links, WANTED_LINK),
        choices=choices,
        total_cpu=sum(cpu),
        total_bandwidth=sum(link.bandwidth for link in request.edges),
        is_limited=bool(choices) or has_latency_limit or request.min_trust is not None,
    )


def _choices(node: VirtualNode, network: Network, where: str) -> Indices:
    for host in node.hosts or ():
        if str(host) not in network.index:
            fix = suggest(host, network.ids) or "; correct the id, or take it off the list"
            raise InputError(
                f"{where}: node {node.id!r} lists the host {host!r},"
                f" which is not in {network.source}{fix}"
            )
    return np.array(sorted({network.index[str(host)] for host in node.hosts or ()}), np.int64)
