import pytest

from netcordon.errors import InputError
from netcordon.network.build import build_network

BERLIN, HAMBURG = {"lon": 13.405, "lat": 52.52}, {"Longitude": 9.994, "Latitude": 53.551}


def joined(first=BERLIN, **link):
    nodes = [{"id": "a"} | first, {"id": "b"} | HAMBURG]
    return build_network({"nodes": nodes, "edges": [{"source": "a", "target": "b"} | link]})


@pytest.mark.parametrize(
    ("link", "bandwidth"),
    [
        ({"LinkSpeedRaw": 2.5e9}, 2500),
        ({"capacity": 200}, 200),
        ({"bw": 70, "LinkSpeedRaw": 1e9}, 70),
        ({"bandwidth": 0, "capacity": "ignored"}, 0),
    ],
)
def test_bandwidth_comes_from_the_best_key(link, bandwidth):
    network = joined(latency=1, **link)
    assert (network.bandwidth[0], len(network.notes)) == (bandwidth, "bandwidth" not in link)


@pytest.mark.parametrize(
    ("link", "latency"), [({"latency": 0, "dist": 400}, 0), ({"dist": 400}, 2), ({}, 255.3 / 200)]
)
def test_latency_is_given_or_from_distance_or_from_coordinates(link, latency):
    assert joined(**link).latency[0] == pytest.approx(latency, abs=1e-3)


def test_a_bad_capacity_is_refused():
    with pytest.raises(InputError, match="link 'a' - 'b': capacity must be a number"):
        joined(capacity="10G")


def test_a_bad_distance_or_place_is_reported_and_leaves_latency_unknown():
    network = joined({"lon": 13, "lat": 520}, dist="far")
    assert not network.has_latency
    assert "dist must be a number" in network.notes[0]
    assert "not degrees, such as 'a'" in network.notes[1]
