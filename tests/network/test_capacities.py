from netcordon.network.capacities import capacities


def test_only_what_is_missing_is_drawn_and_the_input_is_untouched():
    link = {"source": "a", "target": "b"}
    data = {
        "nodes": [{"id": "a", "cpu": 0}, {"id": "b"}],
        "edges": [link, link | {"bandwidth": 3}],
        "trust": [link | {"trust": 0.25}],
    }
    filled = capacities(cpu=8, bandwidth=9, trust=1).fill(data)
    assert [node["cpu"] for node in filled["nodes"]] == [0, 8]
    assert [edge["bandwidth"] for edge in filled["edges"]] == [9, 3]
    assert filled["trust"] == data["trust"]
    assert "bandwidth" not in link
