import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network
from netcordon.formats.requests import read_requests

PHYSICAL = """graph [ node_attrs_setting "[]"
node [ id 0 label "0" cpu 50 max_cpu 50 ] node [ id 1 label "1" cpu 60 max_cpu 60 ]
edge [ source 0 target 1 LinkSpeedRaw 10000000000.0 bw 70 max_bw 70 ltc 2.5 ] ]"""
REQUEST = """graph [ node_attrs_setting "_networkx_list_start"
node_attrs_setting [ name "cpu" type "resource" ] id {} arrival_time 5.0 lifetime 9.5
node [ id 0 label "0" cpu 3 ] node [ id 1 label "1" cpu 4 ]
edge [ source 0 target 1 bw 8 ltc 100.0 ] ]"""


def save(folder, setting=""):
    network, requests = folder / "p_net" / setting, folder / "v_nets" / setting / "v_nets"
    network.mkdir(parents=True)
    requests.mkdir(parents=True)
    (network / "p_net.gml").write_text(PHYSICAL)
    for number in (100_000, 99_999):
        (requests / f"v_net-{number}.gml").write_text(REQUEST.format(number))
    return requests / "v_net-99999.gml"


@pytest.mark.parametrize("setting", ["", "seed_0"])
def test_a_dataset_is_both_a_network_and_requests(tmp_path, setting):
    save(tmp_path, setting)
    network, workload = read_network(tmp_path), read_requests(tmp_path)
    assert (network.cpu.tolist(), network.bandwidth[0], network.latency[0]) == ([50, 60], 70, 2.5)
    assert [request.to_document() for request in workload.requests] == [
        {
            "id": number,
            "arrival": 5,
            "lifetime": 9.5,
            "nodes": [{"id": 0, "cpu": 3}, {"id": 1, "cpu": 4}],
            "edges": [{"source": 0, "target": 1, "bandwidth": 8, "max_latency": 100}],
        }
        for number in (99_999, 100_000)
    ]


def test_the_digest_covers_each_request(tmp_path):
    path = save(tmp_path)
    before = read_requests(tmp_path).digest
    path.write_text(REQUEST.format(7))
    assert read_requests(tmp_path).digest != before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name "cpu"', 'name "gpu"', "demands 'gpu'"),
        ("lifetime", "max_latency 50.0 lifetime", "demands 'max_latency'"),
        ("cpu 3", "cpu -3", "cpu must be at least 0"),
        ("lifetime 9.5", "", "'lifetime' is missing"),
    ],
)
def test_a_fault_names_its_file(tmp_path, old, new, message):
    save(tmp_path).write_text(REQUEST.format(1).replace(old, new))
    with pytest.raises(InputError, match=rf"v_net-99999\.gml: .*{message}"):
        read_requests(tmp_path)


@pytest.mark.parametrize("read", [read_network, read_requests])
def test_a_folder_must_hold_exactly_one_dataset(tmp_path, read):
    with pytest.raises(InputError, match="is a folder with no"):
        read(tmp_path)
    save(tmp_path, "seed_0")
    save(tmp_path, "seed_1")
    with pytest.raises(InputError, match="holds 2 datasets"):
        read(tmp_path)
