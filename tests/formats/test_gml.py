import re

import networkx as nx
import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network

NODES = 'node [ id 0 label "Köln" ] node [ id 5 label "Köln" ]\n'


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "net.gml").write_text(text, encoding="utf-8")
        return read_network(tmp_path / "net.gml")

    return run


def test_a_zoo_file_may_repeat_labels_and_links_without_saying_so(read):
    link = "edge [ source 0 target 5 LinkSpeedRaw 155000000.0 ]\n"
    network = read(
        f'# graph [ in a comment\nCreator "graph [ 1e5"\ngraph\n[ multigraph 0 Note "A &amp; B"\n'
        f"{NODES}{link * 2} edge [ source 5 target 5 ] ]"
    )
    assert (network.ids, network.bandwidth.tolist()) == ((0, 5), [310])
    assert (network.graph, network.attributes[0]) == ({"Note": "A & B"}, {"label": "Köln"})
    assert len(network.notes) == 3


def test_a_directed_link_listed_both_ways_is_one_link(read):
    links = "edge [ source 0 target 5 bw 7 ] edge [ source 5 target 0 bw 7 ]"
    assert read(f"graph [ directed 1 {NODES} {links} ]").bandwidth.tolist() == [7]


def test_exponents_without_a_point_are_numbers(read):
    network = read(f"graph [ {NODES} edge [ source 0 target 5 bandwidth 1e+05 latency 2.5e-1 ] ]")
    assert (network.bandwidth[0], network.latency[0]) == (100_000, 0.25)


def test_quarantine_and_trust_survive_networkx(read):
    graph = nx.Graph(trust={"source": 0, "target": 1, "trust": 0.5})
    graph.add_nodes_from([(0, {"quarantined": True}), (1, {"quarantined": False})])
    network = read("\n".join(nx.generate_gml(graph)))
    assert (network.quarantined.tolist(), network.trust.tolist()) == ([True, False], [0.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "contains no graph"),
        ("graph [\nnode [ id 0 cpu 1,5 ] ]", "on line 2"),
        ("graph [ node [ id 0 cpu -1 ] ]", "nodes[0] (0): cpu must be at least 0"),
        ("graph [ node [ id 0 ] node [ id 0 ] ]", "node id 0 is duplicated"),
        ("graph [ node [ id 0 ] edge [ source 0 target 9 ] ]", "undefined target 9"),
        (f"graph [ {NODES} edge [ source 0 target 5 bw NAN ] ]", "link 0 - 5: bw must be a finite"),
        ("graph [ node 3 ]", "write each node as"),
        ("graph [ " + "a [ " * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"net\.gml: .*{re.escape(message)}"):
        read(text)
