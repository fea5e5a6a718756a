import pytest

from netcordon.formats.networks import read_network
from netcordon.formats.requests import read_requests
from netcordon.network.generate import fat_tree, topohub_network, waxman
from netcordon.slices.workloads import generate_requests


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("waxman", waxman),
        ("waxman --nodes 20 --degree 3 --seed 4", lambda: waxman(20, degree=3, seed=4)),
        ("fat-tree --k 2 --trust 0..1", lambda: fat_tree(2, trust=(0, 1))),
        (
            "topohub:sndlib/geant --cpu 1.5..9",
            lambda: topohub_network("sndlib/geant", cpu=(1.5, 9)),
        ),
    ],
)
def test_the_network_written_is_the_one_the_library_makes(cli, tmp_path, arguments, expected):
    assert cli("generate", "network", *arguments.split(), "--out", tmp_path / "n.json").code == 0
    assert read_network(tmp_path / "n.json").to_document() == expected().to_document()


def test_one_line_says_what_was_drawn(cli, tmp_path):
    out = tmp_path / "n.json"
    result = cli("generate", "network", "fat-tree", "--cpu", 8, "--bandwidth", "1..2", "--out", out)
    assert result.out == (
        f"Wrote {out}: 36 nodes (16 with CPU 8), 48 links (bandwidth 1..2 Mbit/s)\n"
    )


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("--size 1", {"size": 1}),
        ("--shape chain --rate 2 --lifetime 3", {"shape": "chain", "rate": 2, "lifetime": 3}),
        ("--max-latency 5..9 --min-trust 0.5", {"max_latency": (5, 9), "min_trust": 0.5}),
        ("--link-probability 1 --seed 3", {"link_probability": 1, "seed": 3}),
    ],
)
def test_the_requests_written_are_the_ones_the_library_makes(cli, tmp_path, arguments, options):
    out = tmp_path / "r.jsonl"
    result = cli("generate", "requests", "--count", 30, *arguments.split(), "--out", out)
    assert result.out.startswith(f"Wrote {out}: 30 requests")
    assert read_requests(out).requests == generate_requests(30, **options).requests


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("network fattree", "did you mean 'fat-tree'?"),
        ("network topohub:germany50", "did you mean 'sndlib/germany50'?"),
        ("network fat-tree --nodes 9", "--nodes is for waxman"),
        ("network waxman --cpu 50-100", "LOW..HIGH"),
        ("network waxman --bandwidth nan", "finite"),
        ("requests --count 999999999", "count must be at most"),
    ],
)
def test_a_bad_option_exits_2_and_writes_nothing(cli, tmp_path, arguments, message):
    result = cli("generate", *arguments.split(), "--out", tmp_path / "out")
    assert (result.code, result.out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in result.err
