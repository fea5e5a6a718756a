from statistics import fmean

import pytest

import netcordon
from benchmarks.slices import fresh_workload, main


def test_a_fresh_workload_is_like_the_one_that_it_is_derived_from():
    given = netcordon.generate_requests(500, rate=2, lifetime=30, size=(7, 13), cpu=(5, 9))
    fresh = fresh_workload(given, seed=1)
    assert fresh.requests != given.requests
    for trait in (
        lambda request: request.arrival,
        lambda request: request.lifetime,
        lambda request: len(request.edges),
        lambda request: request.nodes[0].cpu,
    ):
        expected = pytest.approx(fmean(map(trait, given.requests)), rel=0.15)
        assert fmean(map(trait, fresh.requests)) == expected


def test_the_chosen_parts_are_printed_as_tables(tmp_path, capsys):
    netcordon.write_network(netcordon.waxman(30), tmp_path / "tiny/network.json")
    netcordon.write_requests(netcordon.generate_requests(9), tmp_path / "tiny/requests.jsonl")
    main([str(tmp_path), "--quick", "--parts", "solvers", "seeds", "trends"])
    printed = capsys.readouterr().out
    assert printed.count("## ") == 3
    assert "| load 1 to 2 |" in printed and "| effort 1 to 4 |" in printed
    assert "| tiny | search | 100.0 |" in printed and "| tiny | 100.0 ± 0.0 |" in printed
