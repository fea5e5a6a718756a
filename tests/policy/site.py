"""A small site to export, and a plain statement of who may call whom on it."""

from ipaddress import ip_address, ip_network

import netcordon
from tests.policy.lab import Call

NAMES = ("a1", "a2", "b1", "b2", "c1", "c2", "jump", "client", "stranger")
ADDRESSES = {name: [f"10.0.0.{n}", f"fd00::{n}"] for n, name in enumerate(NAMES, 1)} | {
    "b1": ["10.0.0.3", "fd00::3", "10.0.1.3"],
    "stranger": ["192.0.2.9", "2001:db8::9"],
}
PROVIDERS = NAMES[:7]


def network(without=(), **changes):
    """Return providers whose type is their first letter. Nobody trusts c2, nor a2 with b1."""
    names = [name for name in PROVIDERS if name not in without]
    pairs = [pair.split() for pair in ("a1 b1", "a1 b2", "a2 b2", "b1 c1", "b2 c1")]
    return {
        "nodes": [
            {"id": name, "type": name[0], "address": ADDRESSES[name]} | changes.get(name, {})
            for name in names
        ],
        "trust": [
            {"source": a, "target": b, "trust": 0.9} for a, b in pairs if {a, b} <= set(names)
        ],
    }


def services(*flows, middle=8002, **keys):
    """Return one service, whose clients' ranges also hold every provider, and SSH from `jump`."""
    steps = [
        {"type": "a", "port": 8001},
        {"type": "b", "port": middle},
        {"type": "c", "port": 8003, "protocol": "udp"},
    ]
    web = {"name": "web", "steps": steps, "clients": ["10.0.0.0/16", "fd00::/64"], **keys}
    ssh = {"from": {"node": "jump"}, "to": "providers", "port": 22}
    return {"services": [web], "always_allow": [ssh, *flows]}


def planned(nodes=None, catalog=None):
    """Return a network, services and their plan."""
    nodes, catalog = nodes or network(), catalog or services()
    return nodes, catalog, netcordon.segment(nodes, catalog, solver="none", partial=True)


def outcomes(addresses, ports, catalog, plan, always, cordoned, closed, targets=None):
    """Return whether each call between two hosts should pass.

    `always` holds (caller, callee, port, protocol). `cordoned` and `closed` are the hosts and the
    ports that are or were providers' and services'.
    """
    allowed = set(always)
    for service, segment in zip(catalog["services"], plan.segments, strict=True):
        steps = zip(service["steps"], segment.steps, strict=True)
        listens = {n: (s["port"], s.get("protocol", "tcp")) for s, nodes in steps for n in nodes}
        allowed |= {(a, b, *listens[b]) for a, b in segment.links}
    return {
        Call(caller, address, *port): (caller, callee, *port) in allowed
        or callee not in cordoned
        or (caller not in cordoned and port not in closed)
        or (
            caller not in cordoned
            and _is_client(addresses[caller], address, callee, port, catalog, plan)
        )
        for caller in addresses
        for callee in targets or addresses
        if caller != callee
        for address in addresses[callee]
        for port in ports
    }


def _is_client(own, called, callee, port, catalog, plan):
    [source, *_] = [a for a in map(ip_address, own) if a.version == ip_address(called).version]
    return any(
        callee in segment.steps[0]
        and port == (service["steps"][0]["port"], service["steps"][0].get("protocol", "tcp"))
        and any(source in ip_network(block) for block in service["clients"])
        for service, segment in zip(catalog["services"], plan.segments, strict=True)
    )
