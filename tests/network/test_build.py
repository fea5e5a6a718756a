import re

import pytest

from netcordon.errors import InputError
from netcordon.network.build import MAX_NODES, build_network

NODES = [{"id": "ber"}, {"id": "ham"}, {"id": 7}]


def link(source="ber", target="ham", **attributes):
    return {"source": source, "target": target, **attributes}


def canonical(**parts):
    network = build_network({"nodes": NODES} | parts)
    return network.to_document(), network.notes


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"nodes": []}, "nodes needs at least 1 entry"),
        ({"nodes": [{"cpu": 1}]}, "nodes[0]: the key 'id' is missing"),
        ({"nodes": [{"id": "a", "cpu": float("nan")}]}, "nodes[0] ('a'): cpu must be a finite"),
        ({"nodes": [{"id": "a", "quarantined": "no"}]}, "quarantined must be true or false"),
        ({"nodes": [{"id": "a"}, {"id": "a"}]}, "the id 'a' is repeated, in nodes 1 and 2"),
        ({"nodes": [{"id": 1}, {"id": "1"}]}, "differ only in type"),
        ({"nodes": [{"id": True}]}, "id must be a whole number or text"),
        ({"nodes": [{"id": "\ud800"}]}, r"not '\ud800'"),
        ({"edges": [link(bandwidth=-1)]}, "edges[0] ('ber' - 'ham'): bandwidth must be at least 0"),
        ({"edges": [link(), link(target="hamm")]}, "edges[1]: unknown node 'hamm'; did you mean"),
        ({"edges": [link(target="7")]}, "unknown node '7'; did you mean 7?"),
        ({"edges": [link()], "links": [link()]}, "both 'edges' and 'links'"),
        ({"trust": [link(trust=1.5)]}, "trust must be at most 1"),
        ({"trust": [link(target="x", trust=1)]}, "trust[0]: unknown node 'x'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_item(parts, message):
    with pytest.raises(InputError, match=rf"^net\.json: .*{re.escape(message)}"):
        build_network({"nodes": NODES} | parts, "net.json")


def test_too_many_nodes_are_refused():
    with pytest.raises(InputError, match="limit of 200,000"):
        build_network({"nodes": [{"id": 0}] * (MAX_NODES + 1)})


def test_parallel_links_add_up_at_the_slower_latency_and_loops_are_dropped():
    edges = [link(bandwidth=1, latency=5), link(7, 7), link("ham", "ber", bandwidth=2, latency=3)]
    document, notes = canonical(edges=edges)
    assert document["edges"] == [link(bandwidth=3, latency=5)]
    assert [note.split()[0] for note in notes] == ["self-loops", "parallel"]


def test_a_directed_link_listed_both_ways_is_taken_once_at_the_lower_capacity():
    document, _ = canonical(
        directed=True, links=[link(bandwidth=9), link("ham", "ber", bandwidth=4)]
    )
    assert document["edges"] == [link(bandwidth=4)]


def test_merging_with_an_unknown_link_keeps_the_known_capacity_but_promises_no_latency():
    edges = [link(bandwidth=1, latency=1), link(), link(target=7), link(target=7)]
    document, notes = canonical(edges=edges)
    assert document["edges"] == [link(bandwidth=1), link(target=7)]
    assert notes[-1] == "merged links that count only their parts of known capacity: 1"


def test_disputed_trust_takes_the_lower_value():
    document, notes = canonical(trust=[link(trust=0.9), link("ham", "ber", trust=0.2)])
    assert document["trust"] == [link(trust=0.2)]
    assert notes == ("pairs with different trust values, given the lower: 1",)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        ({"edges": [link(trust=0.5)]}, "'trust' on links is not used"),
        ({"nodes": [{"id": "ber", "trust": 0.5}]}, "'trust' on nodes is not used"),
        ({"graph": {"trust": [link(trust=0.5)]}}, "'trust' on the graph is not used"),
        ({"Edges": [link()]}, "key 'Edges' ignored; did you mean 'edges'?"),
    ],
)
def test_links_or_trust_put_where_they_are_not_read_are_reported(data, note):
    [found] = build_network({"multigraph": False, "nodes": NODES} | data).notes
    assert found.startswith(note)
