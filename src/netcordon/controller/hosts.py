"""Each host's published rules, and what its agent last said that it has applied."""

import hashlib
import socket
import time
from dataclasses import replace
from ipaddress import ip_address
from threading import Lock
from typing import NamedTuple

from netcordon.controller.batches import Document
from netcordon.controller.snapshot import Snapshot
from netcordon.errors import InputError
from netcordon.network.build import build_network
from netcordon.policy.faults import require_common_families, require_known_hosts
from netcordon.policy.inventory import Host, read_hosts
from netcordon.policy.nftables import host_ruleset
from netcordon.policy.review import doubts
from netcordon.policy.rules import Rules, way_to
from netcordon.segments.flows import Hosts
from netcordon.segments.retirement import as_port

_GRACE_SECONDS = 30


class Script(NamedTuple):
    revision: int
    digest: str
    nftables: str


class HostRules:
    """Writes a host's script when it is asked for, so that no change waits for all of them."""

    def __init__(self, address: str, port: int) -> None:
        self._address, self._port = ip_address(address.partition("%")[0]), port
        self._lock = Lock()
        self._latest: tuple[int, Rules] | None = None
        self._warnings: tuple[int, list[str]] = 0, []

    def warnings(self, snapshot: Snapshot) -> list[str]:
        if (latest := self._warnings)[0] != snapshot.revision:
            self._warnings = latest = snapshot.revision, rule_warnings(snapshot)
        return latest[1]

    def script(self, snapshot: Snapshot, node: str, observe: bool = False) -> Script:
        removed = _removed_host(snapshot, node)
        with self._lock:
            if not self._latest or self._latest[0] != snapshot.revision:
                self._latest = snapshot.revision, self._with_way_here(snapshot.rules())
            rules = self._latest[1]
        if removed:
            rules = replace(rules, hosts={**rules.hosts, **removed})
        text = host_ruleset(rules, node, observe)
        return Script(snapshot.revision, hashlib.sha256(text.encode()).hexdigest(), text)

    def _with_way_here(self, rules: Rules) -> Rules:
        """Let every host call the controller, which may itself run on a provider."""
        known = [item for item in rules.memory.denied if not as_port(item)]
        addresses = [] if self._address.is_loopback else [str(self._address)]
        if self._address.is_unspecified:
            addresses = [address for address in known if _is_local(address, self._port)]
        if not addresses:
            return rules
        removed = tuple(address for address in known if address in rules.memory.retired)
        flow = replace(way_to(addresses, self._port), source=Hosts(any=True, cidr=removed))
        return replace(rules, extra=(flow,))


def rule_warnings(snapshot: Snapshot) -> list[str]:
    """Return why there are no rules, or what in them an operator may not intend."""
    try:
        rules = snapshot.rules()
        require_known_hosts(rules, snapshot.site.network)
        require_common_families(rules, snapshot.site.network.source)
    except InputError as error:
        return [str(error)] if snapshot.site.catalog.services else []
    return [*doubts(rules, by_address=True)]


def routes(snapshot: Snapshot, node: str | None = None) -> Rules:
    """Return the plan's rules for next hops, which are of use without addresses and ports too."""
    hosts = read_hosts(snapshot.site.network, strict=False)
    hosts |= {} if node is None else _removed_host(snapshot, node)
    return Rules(snapshot.site.catalog, snapshot.plan, hosts, snapshot.plan.memory)


def _removed_host(snapshot: Snapshot, node: str) -> dict[str, Host]:
    """Return a removed node as a quarantined host, or nothing for a present one."""
    if (remains := snapshot.site.rows["removed"].get((node,))) is None:
        snapshot.site.item("node", node)
        return {}
    return read_hosts(build_network({"nodes": [{**remains, "quarantined": True}]}), strict=False)


def _is_local(address: str, port: int) -> bool:
    """Ask the routing table, which sends nothing. A bind would succeed under ip_nonlocal_bind."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((address, port))
            return ip_address(probe.getsockname()[0]) == ip_address(address)
    except OSError:
        return False


class Roster:
    """Not stored: every living agent reports again within seconds of a restart."""

    def __init__(self) -> None:
        self._reports: dict[str, Document] = {}

    def note(self, node: str, status: Document, script: Script) -> None:
        """Record a report. Rules that equal a later revision's count as that revision."""
        is_current, earlier = status.get("digest") == script.digest, self._reports.get(node, {})
        revision = script.revision if is_current else status.get("revision")
        if not is_current and earlier.get("digest", "") == status.get("digest"):
            revision = earlier["revision"]
        self._reports[node] = {
            "revision": revision,
            "digest": status.get("digest"),
            "current_at": script.revision if is_current else None,
            "lapses": time.monotonic() + status.get("wait", 0) + _GRACE_SECONDS,
            "observing": status.get("observe", False),
            "error": status.get("error"),
            "last_seen": time.time(),
        }

    def hosts(self, snapshot: Snapshot) -> list[Document]:
        """Return every provider, and any other node whose agent has reported."""
        rows, hosts = snapshot.site.rows, list[Document]()
        for (name,), node in {**rows["node"], **rows["removed"]}.items():
            report = self._reports.get(name, {})
            if report or ("type" in node and (name,) in rows["node"]):
                shown = {key: report.get(key) for key in ("revision", "error", "last_seen")}
                # Once its agent is silent, nothing puts back a table that has been removed.
                is_heard = time.monotonic() < report.get("lapses", 0)
                is_current = is_heard and report["current_at"] == snapshot.revision
                hosts.append(
                    {"node": node["id"], "current": is_current}
                    | {"observing": report.get("observing", False), **shown}
                )
        return hosts
