import numpy as np
import pytest

import netcordon
from netcordon.experiments.claims import claim_rows
from netcordon.experiments.legd import reproduction
from netcordon.experiments.legd.findings import gain, recovery


def test_an_outage_lasts_until_95_per_cent_of_the_retrained_utility():
    retraining = [[0, 0, 1], [4, 1, 15], [8, 2, 19.5], [12, 3, 20]]
    quick, never = [[0, 0, 5], [4, 0.5, 19], [8, 1, 22]], [[0, 0, 5], [4, 0.5, 9], [8, 1, 10]]
    assert recovery({"fine-tuning": quick, "retraining": retraining}) == (1.1, 0.5, 2, 3)
    assert recovery({"fine-tuning": never, "retraining": retraining}) == (0.5, 3, 2, 3)


def test_a_gain_is_as_sure_as_the_ratio_is_steady_and_needs_something_to_gain_on():
    theirs = np.array([1.0, 4, 20])
    assert gain(theirs / 4, theirs) == pytest.approx((-75, 0))
    rows = claim_rows("", {"reward": (90, gain(theirs, 0 * theirs))})
    assert rows[1] == ["reward", "+90", "", "undecided"]


def test_paper_mode_is_for_segments():
    scenario = {"network": {"generate": "waxman"}, "requests": {"generate": "poisson"}}
    with pytest.raises(netcordon.InputError, match="paper mode is for segments"):
        netcordon.compare({"paper": True, "scenarios": [scenario], "solvers": ["greedy"]})


def test_the_command_trains_compares_and_adapts(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "QUICK", reproduction.Size(seeds=1, epochs=1, samples=1))
    outcome = cli("reproduce", "legd", "--quick", "--out", tmp_path, "--jobs", 1)
    assert outcome.code == 0
    text = " ".join((tmp_path / "findings.md").read_text(encoding="utf-8").split())
    for row in (
        "| 45 steps |",
        "| greedy-trust+repair |",
        "| service upgrade |",
        "no filters | +40",
    ):
        assert row in text
    assert "1 times by the rule-based agent" in text
    page = (tmp_path / "figures.html").read_text(encoding="utf-8")
    assert all(f"Fig. {number}" in page for number in ("6", "7a", "7b", "7c", "9", "11"))
