import re

import networkx as nx
import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network, write_network

KEYS = """
<key id="c" for="node" attr.name="cpu" attr.type="int"><default>4</default></key>
<key id="b" for="edge" attr.name="bandwidth" attr.type="string"/>
<key id="g" for="node" yfiles.type="nodegraphics"/>
"""
NODES = (
    '<node id="007"><data key="g"><shape/></data></node><node id="7"><data key="c">9</data></node>'
)


def graphml(body, direction="undirected"):
    return f'<graphml>{KEYS}<graph edgedefault="{direction}">{body}</graph></graphml>'


def edge(source="007", target="7", bandwidth="10"):
    return (
        f'<edge id="e" source="{source}" target="{target}"><data key="b">{bandwidth}</data></edge>'
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.graphml"


def test_defaults_apply_and_numbers_may_be_typed_as_text(path):
    path.write_text(graphml(NODES + edge()))
    document = read_network(path).to_document()
    assert document["nodes"] == [{"id": "007", "cpu": 4}, {"id": "7", "cpu": 9}]
    assert document["edges"] == [{"source": "007", "target": "7", "bandwidth": 10}]


@pytest.mark.parametrize(("direction", "total"), [("undirected", 20), ("directed", 10)])
def test_opposite_edges_add_up_unless_they_are_directed(path, direction, total):
    path.write_text(graphml(NODES + edge() + edge("7", "007"), direction))
    assert read_network(path).bandwidth.tolist() == [total]


def test_what_networkx_writes_is_read(path):
    graph = nx.path_graph(3)
    graph.add_node(1, cpu=2.5, quarantined=True)
    nx.write_graphml(graph, path)
    assert read_network(path).to_document() == read_network(graph).to_document()


def test_networkx_reads_what_is_written_and_sees_only_physical_links(path):
    data = {
        "nodes": [{"id": "a", "cpu": 8}, {"id": "b", "cpu": 0.5}, {"id": "c"}],
        "edges": [{"source": "a", "target": "b", "bandwidth": 3}],
        "trust": [{"source": "a", "target": "c", "trust": 1}],
    }
    write_network(read_network(data), path)
    graph = nx.read_graphml(path)
    assert dict(graph.nodes(data="cpu")) == {"a": 8, "b": 0.5, "c": None}
    assert list(graph.edges(data="bandwidth")) == [("a", "b", 3)]


def test_an_id_that_xml_cannot_hold_is_refused(path):
    with pytest.raises(InputError, match="which XML cannot hold"):
        write_network(read_network({"nodes": [{"id": "a\x01"}]}), path)
    assert not path.exists()


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE g [<!ENTITY e0 "ha">{LAUGHS}]><graphml>&e9;</graphml>', "ENTITY declarations"),
        ('\n<!DOCTYPE g [<!ENTITY e SYSTEM "other.txt">]><graphml>&e;</graphml>', "line 2: XML"),
        ("<graphml><graph>", "not valid XML (no element found: line 1"),
        ("<network/>", "is XML but not GraphML"),
        ("<graphml><graph/><graph/></graphml>", "holds 2 graphs"),
        (graphml("<hyperedge/>"), "has hyperedges"),
        (graphml("<node/>"), "node number 1 has no id"),
        (graphml(NODES * 2), "the id '007' is repeated"),
        (graphml(NODES + edge(target="8")), "unknown node '8'"),
        (graphml(NODES.replace("9", "many")), "node '7': cpu must be a whole number, not 'many'"),
        (graphml(NODES + edge(bandwidth="1 G")), "('007' - '7'): bandwidth must be a number"),
        (graphml(NODES.replace('key="c"', 'key="z"')), "uses the key 'z'"),
        (graphml("<a>" * 5000 + "</a>" * 5000), "nodes needs at least 1"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_fault_is_named(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=rf"net\.graphml.*{re.escape(message)}"):
        read_network(path)
