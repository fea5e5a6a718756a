import json

import pytest

from netcordon.formats.networks import read_network

KEY = "topohub:sndlib/polska"


@pytest.fixture
def hosts(tmp_path):
    path = tmp_path / "hosts.csv"
    path.write_text("id,type,trust\na,web,0.9\nb,db,0.5\n")
    return path


def test_inspect_says_what_is_missing_and_which_option_supplies_it(cli):
    result = cli("inspect", KEY)
    assert result.code == 0
    assert "missing on 12 nodes; --cpu supplies it" in result.out
    assert "latency taken from distance" in result.err


@pytest.mark.parametrize(("options", "counts"), [([], [2, 0, 2]), (["--lan", 100], [3, 2, 1])])
def test_inspect_prints_counts_as_json(cli, hosts, options, counts):
    result = cli("inspect", hosts, "--json", *options)
    summary = json.loads(result.out)
    assert [summary[key] for key in ("nodes", "links", "components")] == counts
    assert summary["types"] == {"web": 1, "db": 1}
    assert ("--lan" in result.err) == (not options)


@pytest.mark.parametrize(
    ("name", "options", "written", "start"),
    [
        ("a.json", [], "a.json", "{"),
        ("a.GraphML", ["--out"], "a.GraphML", "<?xml"),
        ("tables", ["--out"], "tables/nodes.csv", "id,cpu,type"),
        ("a.xml", ["--format", "graphml", "--out"], "a.xml", "<?xml"),
    ],
)
def test_convert_writes_what_the_suffix_or_the_option_says(
    cli, hosts, name, options, written, start
):
    result = cli("convert", hosts, "--cpu", "1..9", "--lan", 10, *options, hosts.parent / name)
    assert (result.code, "3 nodes, 2 links" in result.out) == (0, True)
    assert (hosts.parent / written).read_text().startswith(start)
    expected = read_network(hosts, cpu=(1, 9), lan=10)
    assert read_network(hosts.parent / name).to_document() == expected.to_document()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "say once where to write"),
        (["a.gml"], "GML is read but not written"),
        (["a", "--format", "yaml"], "format must be"),
        (["hosts.csv"], "is not a folder"),
        (["a.json", "--cpu", "lots"], "cpu must be a number or a range"),
    ],
)
def test_convert_refuses_a_bad_option(cli, hosts, monkeypatch, options, message):
    monkeypatch.chdir(hosts.parent)
    result = cli("convert", hosts, *options)
    assert (result.code, message in result.err) == (2, True)
    assert list(hosts.parent.iterdir()) == [hosts]


@pytest.mark.parametrize(
    "command",
    [
        "convert a.json a.json",
        "convert site site",
        "convert site/nodes.csv site",
        "convert site site/trust.csv --format json",
        "segment site services.yaml --out site/nodes.csv",
    ],
)
def test_no_part_of_a_network_is_replaced_by_an_output(cli, hosts, monkeypatch, command):
    monkeypatch.chdir(hosts.parent)
    for name in ("a.json", "site"):
        cli("convert", hosts, name, "--lan", 10)
    before = {path: path.read_bytes() for path in hosts.parent.rglob("*.*")}
    result = cli(*command.split(), "--cpu", 1)
    assert (result.code, "is also an input" in result.err) == (2, True)
    assert {path: path.read_bytes() for path in hosts.parent.rglob("*.*")} == before


def test_place_and_verify_see_the_same_capacities_whatever_the_solver_seed(cli, tmp_path):
    requests, options = tmp_path / "requests.jsonl", ["--cpu", "5..40", "--bandwidth", "20..90"]
    cli("generate", "requests", "--count", 40, "--size", "2..3", "--out", requests)
    bare = cli("place", KEY, requests, "--out", tmp_path)
    assert (bare.code, "--cpu" in bare.err, "--bandwidth" in bare.err) == (2, True, True)

    placed = cli("place", KEY, requests, "--out", tmp_path, "--seed", 7, *options)
    assert (placed.code, "cpu drawn from 5..40" in placed.err) == (0, True)
    verify = ["verify", "slices", KEY, requests, tmp_path / "placements.jsonl", *options]
    assert cli(*verify).code == 0
    assert cli(*verify, "--capacity-seed", 1).code == 1
