"""Exported nftables rules, applied on hosts in network namespaces and tried with real sockets."""

import json
import re
import shutil
import socket
import struct
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

import netcordon
from netcordon.policy.nftables import host_ruleset
from netcordon.policy.rules import build_rules, way_to
from tests.policy.lab import PATIENCE, QUIET, Call, Lab, echoes
from tests.policy.site import ADDRESSES, PROVIDERS, network, outcomes, planned, services

SERVICE_PORTS = [(8001, "tcp"), (8002, "tcp"), (8003, "udp")]
PORTS = [*SERVICE_PORTS, (8012, "tcp"), (8002, "udp"), (22, "tcp")]


def started(names):
    with Lab({name: ADDRESSES[name] for name in names}) as lab:
        for host in lab.hosts:
            for port in PORTS:
                lab.listen(host, *port)
        yield lab


@pytest.fixture
def lab():
    yield from started(ADDRESSES)


@pytest.fixture
def few():
    yield from started(["a1", "a2", "b1", "client", "stranger"])


@pytest.fixture
def enforce(tmp_path):
    def run(lab, site, hosts=None, **options):
        export = netcordon.export(*site, tmp_path, **options)
        for host in hosts or export.names.keys() & lab.hosts.keys():
            lab.run(host, "nft", "-f", tmp_path / export.names[host])

    return run


def expected(site, closed=SERVICE_PORTS, targets=None):
    nodes, catalog, plan = site
    ssh = [("jump", node["id"], 22, "tcp") for node in nodes["nodes"]]
    return outcomes(ADDRESSES, PORTS, catalog, plan, ssh, PROVIDERS, closed, targets)


def maintained(site, nodes=None, catalog=None, **options):
    nodes, catalog = nodes or site[0], catalog or site[1]
    return nodes, catalog, netcordon.maintain(nodes, catalog, site[2], **options)


def both(caller, callee, *port):
    return [Call(caller, address, *port) for address in ADDRESSES[callee][:2]]


def denied(lab, host):
    listing = json.loads(lab.run(host, "nft", "-j", "list counter inet netcordon denied"))
    return listing["nftables"][-1]["counter"]["packets"]


def test_every_pair_follows_the_plan_through_its_changes(lab, enforce):
    lab.expect(dict.fromkeys(expected(site := planned()), True))
    assert len(site[2].segments[0].links) == 5
    enforce(lab, site)
    lab.expect(expected(site))

    # From here on, b1 is in an intruder's hands and filters nothing.
    lab.apply("b1", "delete table inet netcordon")
    honest = [name for name in PROVIDERS if name != "b1"]
    targets = [name for name in ADDRESSES if name != "b1"]
    enforce(lab, site := maintained(site, network(b1={"quarantined": True})), honest)
    assert "b1" not in site[2].segments[0].nodes
    lab.expect(expected(site, targets=targets))

    enforce(lab, site := maintained(site, network(without=["b1"])), honest)
    lab.expect(expected(site, targets=targets))
    lab.expect({call: False for host in honest for call in both(host, "b1", 22)})

    enforce(lab, site := maintained(site, catalog=services(middle=8012)), honest)
    closed = [*SERVICE_PORTS, (8012, "tcp")]
    lab.expect(expected(site, closed, targets))

    enforce(lab, site := maintained(site, catalog=services(middle=8012, min_trust=0.99)), honest)
    assert site[2].unserved
    lab.expect(expected(site, closed, targets))

    enforce(lab, maintained(site, clear=True), honest)
    lab.expect(dict.fromkeys(both("b1", "b2", 22) + both("stranger", "b2", 8002), True))


@pytest.mark.parametrize("end", ["a1", "b1"])
def test_either_end_alone_cuts_a_revoked_connection_and_no_other(few, enforce, end):
    enforce(few, site := planned())
    revoked = [few.connect(call) for call in both("a1", "b1", 8002)]
    kept = [few.connect(call) for call in both("client", "a1", 8001) + both("stranger", end, 22)]
    assert all(map(echoes, revoked + kept))
    enforce(few, maintained(site, network(b1={"quarantined": True})), [end])
    assert all(map(echoes, kept))
    assert not any(echoes(each, QUIET, b"secret") for each in revoked)
    assert ("b1", 8002, b"secret") not in few.heard


@pytest.mark.parametrize("observed", [False, True])
def test_connections_from_before_the_first_apply_are_judged_alike(few, enforce, observed):
    """The callee speaks first, so conntrack takes it for the caller."""
    passes = {("a1", 8002): True, ("a2", 8002): False, ("stranger", 8002): False}
    passes |= {("stranger", 22): True, ("a1", 22): False}
    ends = {}
    with few.inside("b1"), socket.socket() as ssh, socket.socket() as web:
        for port, server in ((22, ssh), (8002, web)):
            few.stop("b1", port)
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            server.bind(("10.0.0.3", port))
            server.listen()
        for host, port in passes:
            client = few.connect(Call(host, "10.0.0.3", port))
            ends[host, port] = client, few.keep((ssh if port == 22 else web).accept()[0])
    if observed:
        enforce(few, planned(), observe=True)
        for client, server in ends.values():
            assert arrives(server, client)
    enforce(few, planned())
    for call, (client, server) in ends.items():
        seconds = PATIENCE if passes[call] else QUIET / 2
        assert arrives(server, client, seconds) == passes[call], call
        assert arrives(client, server, seconds) == passes[call], call


def arrives(sender, receiver, seconds=PATIENCE):
    receiver.settimeout(seconds)
    with suppress(OSError):
        sender.send(b"x")
        return receiver.recv(9) == b"x"
    return False


def test_a_udp_flow_that_conntrack_has_backwards_still_gets_answers(few, enforce):
    site = planned(catalog=services({"from": "providers", "to": "any"} | udp(7000)))
    enforce(few, site, observe=True)
    server = few.connect(Call("b1", "10.0.0.1", 40000, "udp", source_port=7000))
    client = few.connect(Call("a1", "10.0.0.3", 7000, "udp", source_port=40000))
    assert arrives(server, client)
    enforce(few, site)
    assert arrives(client, server) and arrives(server, client)


def udp(port):
    return {"port": port, "protocol": "udp"}


def test_a_callee_cannot_call_back_from_its_allowed_port(few, enforce):
    flow = {"from": {"node": "a1"}, "to": {"node": "b1"}, "port": 7000, "protocol": ["tcp", "udp"]}
    enforce(few, planned(catalog=services(flow)), ["a1"])
    calls = [Call("b1", "10.0.0.1", *port, source_port=7000) for port in PORTS]
    few.expect(dict.fromkeys(calls, False))
    assert not few.heard


def test_a_call_to_an_outsider_may_leave_from_a_service_port(few, enforce):
    few.stop("a2", 8002)
    enforce(few, planned())
    few.expect({Call("a2", "192.0.2.9", 22, source_port=8002): True})


PUBLISH = """table inet containers {
    chain published {
        type nat hook prerouting priority dstnat
        fib daddr type local meta nfproto ipv4 tcp dport 8002 dnat ip to 172.17.0.2:80
        fib daddr type local meta nfproto ipv6 tcp dport 8002 dnat ip6 to [fd17::2]:80
    }
    chain outgoing { type nat hook postrouting priority srcnat; iifname "docker0" masquerade; }
}"""


def test_a_container_counts_as_its_host(lab, enforce):
    lab.add_behind("b1", "box", ["172.17.0.1", "fd17::1"], ["172.17.0.2", "fd17::2"], "docker0")
    lab.listen("box", 80)
    lab.apply("b1", PUBLISH)
    lab.ip(
        "a2", "route add 172.17.0.2 via 10.0.0.3", "route add fd17::2 via fd00::3 dev eth0 onlink"
    )
    passing = both("a1", "b1", 8002) + both("box", "c1", 8003, "udp") + both("box", "stranger", 22)
    passing += [Call("b1", address, 80) for address in lab.hosts["box"]] + both("box", "b1", 8001)
    blocked = both("a2", "b1", 8002) + both("stranger", "b1", 8002) + both("box", "c2", 22)
    blocked += [Call("a2", address, 80) for address in lab.hosts["box"]]
    lab.expect(dict.fromkeys(passing + blocked, True))
    connection = lab.connect(passing[0])
    enforce(lab, site := planned(), ["b1"])
    lab.expect(dict.fromkeys(passing, True) | dict.fromkeys(blocked, False))
    assert echoes(connection, data=b"published") and ("box", 80, b"published") in lab.heard

    enforce(lab, maintained(site, network(a1={"quarantined": True})), ["b1"])
    assert not echoes(connection, QUIET)
    assert "table inet containers" in lab.run("b1", "nft", "list tables")


@pytest.mark.parametrize("target", ["redirect to :22", "dnat ip to 172.17.0.2:22"])
def test_a_nat_rule_for_any_address_is_no_way_round(few, enforce, target):
    """A neighbour can send a call for a made-up address through the host."""
    few.add_behind("b1", "box", ["172.17.0.1"], ["172.17.0.2"], "docker0")
    few.add_behind("b1", "pod", ["10.244.0.1"], ["10.244.0.2"], "cni0")
    few.listen("box", 22)
    rule = f"type nat hook prerouting priority dstnat; tcp dport {{ 8002, 8012 }} {target};"
    few.apply("b1", f"table ip mine {{ chain published {{ {rule} }}; }}")
    for host in ("a1", "a2", "client"):
        few.ip(host, "route add 198.51.100.7 via 10.0.0.3 dev eth0 onlink")
    passes = {("a1", 8002): True, ("a2", 8002): False, ("client", 8002): False}
    passes |= {("pod", 8002): True, ("a1", 8012): False, ("client", 8012): True}
    calls = {Call(host, "198.51.100.7", port): ok for (host, port), ok in passes.items()}
    few.expect(dict.fromkeys(calls, True))
    enforce(few, planned(), ["b1"])
    few.expect(calls)


def test_a_provider_that_routes_passes_others_traffic_and_reports_its_mtu(few, enforce):
    """c1 is behind a1, on a narrower link. So b1 needs the ICMP errors of a host that it denies."""
    few.add_behind("a1", "c1", ["10.0.0.1", "fd00::1"], ADDRESSES["c1"])
    few.listen("c1", 8003, "udp")
    few.ip("a1", "link set inner mtu 1300")
    few.ip("c1", "link set eth0 mtu 1300")
    routes = ["route add 10.0.0.5 via 10.0.0.1", "route add fd00::5 via fd00::1 dev eth0 onlink"]
    few.ip("b1", *routes)
    enforce(few, planned())
    for call in both("b1", "c1", 8003, "udp"):
        client = few.connect(call)
        assert echoes(client)
        assert not echoes(client, data=bytes(1400))  # It learns of the narrow link.
        assert "mtu 1300" in few.run("b1", "ip", "route", "get", call.address)
        assert echoes(client, data=bytes(5000))  # In fragments.


def test_an_unlisted_address_is_no_way_in(few, enforce):
    few.ip("b1", "address add 10.9.9.9 dev eth0")
    calls = [Call("a2", "10.9.9.9", port) for port in (22, 8002)]
    few.expect(dict.fromkeys(calls, True))
    enforce(few, planned(), ["b1"])
    local = [Call("b1", address, 8002) for address in ("127.0.0.1", "::1", *ADDRESSES["b1"])]
    few.expect(dict.fromkeys(calls, False) | dict.fromkeys(local, True))


def test_link_local_calls_open_no_service_and_lock_no_outsider_out(few, enforce):
    near = {name: f"fe80::{number}" for number, name in enumerate(ADDRESSES, 1)}
    for name in few.hosts:
        add = f"address add {near[name]}/64 dev eth0 nodad"
        few.ip(name, "address flush dev eth0 scope link", add)
    few.listen("client", 53)

    def calls(*triples):
        return [Call(caller, near[callee], port) for caller, callee, port in triples]

    def expect(passing, blocked):
        few.expect(dict.fromkeys(passing, True) | dict.fromkeys(blocked, False))

    passing = calls(("client", "a1", 22), ("a1", "client", 53)) + both("client", "a1", 8001)
    # b1 filters nothing, and neither `::/0` nor `any` may let it in.
    blocked = calls(("b1", "a1", 8001), ("b1", "a1", 8002), ("a2", "a1", 22))
    expect(passing + blocked, [])
    session = few.connect(passing[0])
    catalog = services(
        {"from": "any", "to": {"node": "a1"}, "port": 8002}, clients=["0.0.0.0/0", "::/0"]
    )
    enforce(few, planned(catalog=catalog), ["a1", "a2"])
    expect(passing, blocked)
    assert echoes(session)

    listed = {name: {"address": [*ADDRESSES[name], near[name]]} for name in PROVIDERS}
    enforce(few, planned(network(**listed), catalog), ["a1", "a2"])
    expect(passing + calls(("a1", "client", 22)), calls(("b1", "a1", 22), ("b1", "a1", 8001)))


def test_a_broadcast_is_no_way_round(few, enforce):
    with few.inside("b1"):
        server = few.keep(socket.socket(type=socket.SOCK_DGRAM))
    server.bind(("", 7000))
    enforce(few, planned(), ["b1"])
    for host in ("a2", "client"):
        with few.inside(host), socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            sender.sendto(host.encode(), ("255.255.255.255", 7000))
    server.settimeout(PATIENCE)
    assert server.recv(99) == b"client"


def test_untracked_packets_follow_the_plan(few, enforce):
    chains = (
        f"chain {hook} {{ type filter hook {hook} priority raw; notrack; }}"
        for hook in ("prerouting", "output")
    )
    script = "table inet fast {\n" + "\n".join(chains) + "\n}"
    flow = {"from": {"node": "a1"}, "to": {"node": "b1"}} | udp(8003)
    for host in ("a1", "b1"):
        few.apply(host, script)
    enforce(few, planned(catalog=services(flow)), ["a1", "b1"])
    passing = both("a1", "b1", 8002) + both("a1", "b1", 8003, "udp") + both("client", "a1", 8001)
    blocked = both("a2", "b1", 8002) + both("b1", "a1", 8003, "udp") + both("client", "b1", 8002)
    few.expect(dict.fromkeys(passing, True) | dict.fromkeys(blocked, False))


@pytest.mark.parametrize(
    ("flow", "protocol", "packet"),
    [
        ({"protocol": "sctp", "port": "7000-7001"}, 132, struct.pack("!HH8x", 40000, 7001)),
        ({"protocol": "icmp"}, 1, bytes.fromhex("0800f7ff00000000")),
        ({"protocol": "vrrp"}, 112, bytes(8)),
    ],
    ids=["sctp", "icmp", "vrrp"],
)
def test_other_protocols_pass_only_where_allowed(few, enforce, flow, protocol, packet):
    """With raw sockets, since many kernels have no SCTP."""
    catalog = services({"from": {"node": "a1"}, "to": {"type": "b"}} | flow)
    enforce(few, planned(catalog=catalog), ["a1", "b1"])
    ends = {}
    for host in ("b1", "a2", "a1"):
        with few.inside(host):
            ends[host] = few.keep(socket.socket(socket.AF_INET, socket.SOCK_RAW, protocol))
    for host in ("a2", "a1"):
        ends[host].sendto(packet, ("10.0.0.3", 0))
    ends["b1"].settimeout(PATIENCE)
    assert ends["b1"].recvfrom(99)[1][0] == "10.0.0.1"
    assert denied(few, "b1") == 1


def test_a_flow_to_a_range_opens_only_the_addresses_in_it(few, enforce):
    flow = {"from": {"type": "a"}, "to": {"cidr": "10.0.1.0/24"}, "port": 8012}
    enforce(few, planned(network(a2={"quarantined": True}), services(flow)), ["a1", "b1"])
    calls = [Call(host, address, 8012) for host in ("a1", "a2") for address in ADDRESSES["b1"]]
    few.expect({call: (call.host, call.address) == ("a1", "10.0.1.3") for call in calls})


def test_a_flow_from_all_providers_leaves_out_quarantined_and_retired_ones(lab, enforce):
    catalog = services({"from": "providers", "to": {"type": "b"}, "port": 8002})
    nodes = network(["c2"], c1={"quarantined": True})
    nodes["nodes"] += [{"id": n, "type": "x", "address": f"10.0.7.{n}"} for n in range(1, 40, 3)]
    enforce(lab, maintained(planned(), nodes, catalog), ["b1"])
    calls = [call for host in ("a2", "c1", "c2", "client") for call in both(host, "b1", 8002)]
    lab.expect({call: call.host == "a2" for call in calls})


def test_flows_with_outsiders_open_nothing_between_providers(few, enforce):
    inward = {"from": "outsiders", "to": {"type": "b"}, "port": 8002}
    outward = {"from": "providers", "to": "outsiders", "port": 8002}
    enforce(few, planned(catalog=services(inward, outward)), ["b1"])
    calls = both("stranger", "b1", 8002) + both("a2", "b1", 8002) + both("b1", "a2", 8002)
    few.expect({call: call.host == "stranger" for call in calls})


def test_an_extra_flow_holds_for_a_quarantined_host_too(few):
    nodes, catalog, plan = planned(network(a2={"quarantined": True}))
    inputs = netcordon.read_network(nodes), netcordon.read_services(catalog), plan
    rules = replace(build_rules(*inputs), extra=(way_to(["10.0.0.3"], 8012),))
    for host in ("a1", "a2", "b1"):
        few.apply(host, host_ruleset(rules, host))
    calls = [call for host in ("a1", "a2") for call in both(host, "b1", 8012)]
    few.expect({call: call.address == "10.0.0.3" for call in calls})


def test_observing_counts_what_it_would_drop_and_drops_nothing(few, enforce):
    enforce(few, planned(), observe=True)
    few.expect(dict.fromkeys(both("a1", "b1", 8002) + both("stranger", "b1", 22), True))
    assert denied(few, "b1") == 0
    few.expect(dict.fromkeys(both("a2", "b1", 8002) + both("stranger", "b1", 8002), True))
    assert denied(few, "b1") >= 4
    listing = few.run("b1", "nft", "list ruleset")
    assert 'log prefix "netcordon would drop: "' in listing and "drop\n" not in listing


def test_the_documented_first_apply_rolls_back_even_if_it_is_run_twice(few, enforce, tmp_path):
    """The stand-in for systemd-run refuses a name that is in use, as the real one does."""
    page = (Path(__file__).parents[2] / "docs" / "enforcement.md").read_text()
    [commands] = re.findall(r"```sh\n(systemd-run.*?)```", page, re.DOTALL)
    stand_in = f'systemd-run() {{ mkdir {tmp_path}/timer && echo "${{*: -3}}" > {tmp_path}/undo; }}'
    script = re.sub("/run|/root", str(tmp_path), commands)
    flow = {"from": {"node": "jump"}, "to": "any", "port": [1, "7-9"], "protocol": ["tcp", "udp"]}
    calls = [call for host in ("a1", "a2") for call in both(host, "b1", 8002)]

    for earlier in (None, planned(catalog=services(flow))):
        if earlier:
            enforce(few, earlier, ["b1"])
        netcordon.export(*planned(catalog=services(min_trust=0.99)), tmp_path)
        shutil.copy(tmp_path / "b1.nft", tmp_path / "new.nft")
        few.run("b1", "bash", text=f"{stand_in}\n{script}{script}true")
        few.expect(dict.fromkeys(calls, False))
        few.run("b1", "sh", tmp_path / "undo")
        (tmp_path / "timer").rmdir()
        few.expect({call: not earlier or call.host == "a1" for call in calls})


def test_names_stay_text_in_rules(tmp_path):
    hostile = 'x"\n}\nflush ruleset\n#\\$é' * 9
    nodes = network(c2={"id": hostile})
    catalog = services({"from": "any", "to": {"node": hostile}, "port": 1}, name=hostile)
    export = netcordon.export(*planned(nodes, catalog), tmp_path)
    with Lab({"host": []}) as lab:
        lab.apply("host", "table ip mine")
        for node in (hostile, "b1"):
            lab.run("host", "nft", "-f", tmp_path / export.names[node])
        assert lab.run("host", "nft", "list tables") == "table ip mine\ntable inet netcordon\n"
