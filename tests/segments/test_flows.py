import pytest

from netcordon import InputError, read_services
from netcordon.segments.flows import Flow, Hosts
from tests.segments.sites import service


def read(flow):
    return read_services({"services": [service()], "always_allow": [flow]}).always_allow[0]


def test_one_value_or_a_list_may_be_given_and_so_may_an_object():
    flow = read({"from": {"node": 7, "cidr": ["::/0"]}, "to": "providers", "port": [22, "80-89"]})
    assert flow == Flow(Hosts(node=(7,), cidr=("::/0",)), Hosts(providers=True), (22, "80-89"))
    assert read(flow) == flow


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"from": "bastion"}, "from: give any, providers, outsiders, or one of"),
        ({"source": "providers"}, "unknown key 'source'"),
        ({"to": {}}, "to: it picks no host"),
        ({"to": {"nodes": ["a"]}}, "did you mean 'node'"),
        ({"to": {"cidr": "10.0.0.1/8"}}, "host bits set"),
        ({"port": []}, "tcp needs a port"),
        ({"port": "90-80"}, "not a port"),
        ({"port": 65536}, "not a port"),
        ({"port": True}, "not a port"),
        ({"protocol": ["tcp", "icmp"]}, "icmp has no ports"),
        ({"protocol": "http"}, "must be 'tcp', 'udp'"),
    ],
)
def test_a_bad_flow_is_refused(keys, message):
    with pytest.raises(InputError, match=rf"always_allow\[0\].*{message}"):
        read({"from": "any", "to": "any", "port": 22} | keys)
