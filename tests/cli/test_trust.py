import pytest

import netcordon


@pytest.fixture
def log(tmp_path):
    rows = ["a,b,10,4", "b,a,5,3", "c,a,10,2", "a,c,-10,1", "d,a,10,0", "b,e,-10,0"]
    (tmp_path / "log.csv").write_text("\n".join(rows))
    return tmp_path / "log.csv"


def test_a_pair_gets_the_lower_direction_and_praise_alone_makes_no_pair(cli, log):
    outcome = cli("trust", log)
    assert outcome.out.split() == [
        "source,target,trust",
        "a,b,0.545455",
        "a,c,0.3125",
        "b,e,0.3125",
    ]
    assert "only one side vouched (--one-way keeps them): 1" in outcome.err
    assert "a,d,0.583333" in cli("trust", log, "--one-way").out


@pytest.mark.parametrize(("out", "read"), [("site/trust.csv", "site"), ("site.json", "site.json")])
def test_the_output_is_read_as_a_networks_trust(cli, log, tmp_path, out, read):
    assert cli("trust", log, "--out", tmp_path / out, "--scale", "-10..10").code == 0
    (tmp_path / read).with_suffix("").mkdir(exist_ok=True)
    (tmp_path / "site/nodes.csv").write_text("id\na\nb\nc\nd\ne\n")
    assert netcordon.read_network(tmp_path / read).trust.tolist() == [0.545455, 0.3125, 0.3125]


@pytest.mark.parametrize("name", ["trust.csv", "raters.json", "raters.graphml"])
def test_an_earlier_output_is_replaced(cli, log, tmp_path, name):
    assert cli("trust", log, "--out", out := tmp_path / name).code == 0
    assert "0.583333" not in out.read_text()
    assert cli("trust", log, "--out", out, "--one-way").code == 0
    assert "0.583333" in out.read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("network.json", '{"nodes": [{"id": "a", "type": "web"}]}'),
        ("hosts.csv", "id,type,trust\na,web,0.9\n"),
        ("links.csv", "source,target,bandwidth\na,b,100\n"),
    ],
)
def test_a_users_network_is_not_replaced(cli, log, tmp_path, name, text):
    (out := tmp_path / name).write_text(text)
    outcome = cli("trust", log, "--out", out)
    assert (outcome.code, out.read_text()) == (2, text)
    assert "is a network, and would lose its" in outcome.err


@pytest.mark.parametrize("options", [["--prior", 2], ["--scale", 5], ["--half-life", 0], ["--out"]])
def test_bad_options_are_refused_and_the_log_is_kept(cli, log, options):
    before = log.read_text()
    outcome = cli("trust", log, *options, *[log] * (options == ["--out"]))
    assert (outcome.code, outcome.out, log.read_text()) == (2, "", before)
