import re

import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network, write_network

HOSTS = """id,type,cpu,address,trust
007,web,8,10.0.0.1,0.9
NA,db,2.5,10.0.0.2 fd00::2,0.4
7,db,1200,,0.7
"""


@pytest.fixture
def read(tmp_path):
    """Read a folder of the given tables, or one table alone."""

    def run(text=None, **tables):
        for name, content in (tables or {"hosts": text}).items():
            (tmp_path / f"{name}.csv").write_text(content, encoding="utf-8", newline="")
        return read_network(tmp_path if tables else tmp_path / "hosts.csv")

    return run


def trust(network):
    pairs = network.to_document()["trust"]
    return {frozenset((pair["source"], pair["target"])): pair["trust"] for pair in pairs}


def test_an_inventory_gives_each_pair_its_lower_score(read):
    network = read(HOSTS)
    assert network.to_document()["nodes"] == [
        {"id": "007", "cpu": 8, "type": "web", "address": "10.0.0.1"},
        {"id": "NA", "cpu": 2.5, "type": "db", "address": ["10.0.0.2", "fd00::2"]},
        {"id": "7", "cpu": 1200, "type": "db"},
    ]
    assert network.trust_pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert network.trust.tolist() == [0.4, 0.7, 0.4]
    assert "--lan" in network.notes[0]


def test_listed_trust_overrides_scores_and_a_dispute_takes_the_lower(read):
    network = read(
        nodes="id,trust\nu,\na,0.9\nb,0.4\nc,0.7\n",
        trust="source,target,trust\nb,a,0.8\na,b,0.6\nu,c,0.1\n",
    )
    expected = {"ab": 0.6, "ac": 0.7, "bc": 0.4, "uc": 0.1}
    assert trust(network) == {frozenset(pair): value for pair, value in expected.items()}
    assert len(network.trust) == 4
    assert "pairs with different trust values, given the lower: 1" in network.notes


def test_scores_past_the_limit_of_pairs_are_refused(read):
    with pytest.raises(InputError, match="over the limit of 5,000,000"):
        read("id,trust\n" + "".join(f"{number},1\n" for number in range(3200)))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + HOSTS.replace("\n", "\r\n"),
        HOSTS.replace("\n", "\r"),
        HOSTS.replace(",", "\t"),
        HOSTS.replace(",", " , "),
        HOSTS.replace("\n", ",,\n"),
        HOSTS.replace("\n", "\n,,,,\n\n"),
        HOSTS.replace("1200", '"1,200"').replace("0.9", "90%"),
        HOSTS.replace(
            "id,type,cpu,address,trust", " Host ,TYPE,CPU (GFLOPS),IP Address,Trust_Score"
        ),
        "Inventory; May, 2025\nName\n\n" + HOSTS,
        HOSTS.replace("7,db", "id,type,cpu,address,trust\n7,db"),
        HOSTS.replace("7,db", '\ufeff"ID","Type","CPU","Address","Trust"\n7,db'),
        HOSTS.replace("trust\n", "trust,2024\n"),
        "sep=;\nid;type;cpu;address;trust\n007;web;8;10.0.0.1;0,9\n"
        "NA;db;2,500;10.0.0.2, fd00::2;0,4\n7;db;1.200;;0,7\n",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_reads_the_same(read, text):
    assert read(text).to_document() == read(HOSTS).to_document()


def test_a_link_listed_from_both_ends_is_not_doubled_but_a_repeated_one_adds_up(read):
    network = read("From,To,Bandwidth (Mbps),km\n1,2,10,\n2,1,10,\n2,3,5,\n2,3,5,\n")
    assert (network.ids, network.bandwidth.tolist()) == ((1, 2, 3), [10, 10])
    assert [note.split()[0] for note in network.notes] == ["column", "parallel", "links"]


def test_latency_comes_from_a_distance_or_from_coordinates(read):
    network = read(
        nodes="id,Longitude,LAT\na,0,0\nb,0,1\nc,,\n", links="source,target,dist\na,b,\na,c,400\n"
    )
    assert network.latency.tolist() == pytest.approx([111.195 / 200, 2], abs=1e-5)


def test_a_footer_or_a_name_typed_two_ways_is_reported(read):
    notes = read("id,type\na,web\nb,Web\nExported in May\n").notes
    assert "only an id, read as nodes, such as 'Exported in May'" in notes[0]
    assert "the types 'web' and 'Web' look alike" in notes[1]


def test_what_is_nearly_a_known_name_is_reported(read):
    notes = read(nodes="id,quarantied\na,yes\n", trusts="").notes
    assert "did you mean 'trust.csv'?" in notes[0]
    assert "did you mean 'quarantined'?" in notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("web1,host,8\nweb2,host,8\n", "no header row names 'id'"),
        ("target,bandwidth\na,1\n", "no header row names 'source', 'target'"),
        ("id,cpu\n", "has no rows of nodes"),
        ("id,cpu,CPU\n", "line 1: 2 columns are named 'cpu'"),
        ("id,cpu\n\na,8 cores\n", "line 3: cpu '8 cores' is not a number"),
        ("id,cpu\na,nan\n", "line 2: cpu 'nan' is not a number"),
        ("id,cpu\na,-1\n", "line 2: cpu '-1' must be at least 0"),
        ("id,cpu\na,1e999\n", "line 2: cpu '1e999' must be at most"),
        ("id,trust\na,80\n", "line 2: trust '80' must be at most 1"),
        ("id;cpu\na;1.200\n", "line 2: cpu '1.200' is ambiguous"),
        ('id,cpu\na,"1,200"\n', "write 1200 or 1,2000"),
        ("id,cpu\na,2,5\n", "line 2: has more cells than the header"),
        ("id,cpu\n,1\n", "line 2: id is empty"),
        ("id,cpu\na,1\na,2\n", "line 3: the id 'a' is repeated from line 2"),
        ("id,cpu\na,1\nTotal,1\n", "line 3: id 'Total' looks like a row of totals"),
        ("id,quarantined\na,maybe\n", "line 2: quarantined 'maybe' must be true or false"),
        ('id,cpu\na,1\n"b,2\nc,3\n', "after line 2: not valid CSV"),
        ("source,target,Bandwidth (Gbit/s)\na,b,1\n", "must be in Mbit/s"),
        ("source,target,Bandwidth (MB/s)\na,b,1\n", "must be in Mbit/s"),
        ("source,target,bandwidth_MBps\na,b,1\n", "must be in Mbit/s"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=rf"hosts\.csv.*{re.escape(message)}"):
        read(text)


def test_an_unknown_end_is_named_with_its_table(read):
    with pytest.raises(InputError, match=r"links\.csv, line 2: target 'hamm' .* mean 'ham'"):
        read(nodes="id\nber\nham\n", links="source,target\nber,hamm\n")


@pytest.mark.parametrize("name", ["nodes.csv", "links.csv", "trust.csv", "graph-attributes.json"])
def test_the_digest_covers_every_file(tmp_path, name):
    write_network(read_network({"graph": {"a": 1}, "nodes": [{"id": 1}]}), tmp_path, "csv")
    before = read_network(tmp_path).digest
    with (tmp_path / name).open("a") as file:
        file.write("\n")
    assert read_network(tmp_path).digest != before


def test_writing_over_a_folder_leaves_nothing_of_the_old_network(tmp_path):
    pair = {"source": 1, "target": 2, "trust": 1}
    new = read_network({"nodes": [{"id": 1}, {"id": 2}]})
    old = read_network(new.to_document() | {"graph": {"a": 1}, "edges": [pair], "trust": [pair]})
    for network in (old, new):
        write_network(network, tmp_path, "csv")
    assert read_network(tmp_path).to_document() == new.to_document()


def test_an_id_that_a_cell_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="spaces at an end"):
        write_network(read_network({"nodes": [{"id": "a "}]}), tmp_path, "csv")


def test_a_column_in_another_unit_is_told_the_right_one(read):
    [note] = read("source,target,bandwidth_gbps\na,b,1\n").notes
    assert note.endswith("did you mean 'bandwidth'? It must be in Mbit/s")


def test_a_row_of_totals_above_a_footer_is_reported(read):
    notes = read("id,cpu\na,1\nTotal,1\nExported in May\n").notes
    assert "'Total' is read as a node; remove its row if it holds totals" in notes


def test_trust_beside_a_lone_inventory_is_reported_as_not_read(read, tmp_path):
    (tmp_path / "trust.csv").write_text("source,target,trust\n007,NA,0\n")
    assert read(HOSTS).notes[0].startswith("not read: 'trust.csv' beside it")


@pytest.mark.parametrize("last", [{"id": "Total"}, {"id": "b", "2024": "x"}])
def test_names_that_look_like_a_footer_or_like_data_read_back(tmp_path, last):
    network = read_network({"nodes": [{"id": "a"}, last]})
    write_network(network, tmp_path, "csv")
    assert read_network(tmp_path).to_document() == network.to_document()


@pytest.mark.parametrize("name", ["trust.csv", "edges.csv"])
def test_a_folder_with_tables_of_its_own_is_not_written_to(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="has tables of its own"):
        write_network(read_network({"nodes": [{"id": 1}]}), tmp_path, "csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
