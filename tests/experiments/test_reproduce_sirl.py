import csv

import pytest

from netcordon.experiments.results import Comparison
from netcordon.experiments.sirl import reproduction
from netcordon.experiments.sirl.findings import findings
from netcordon.experiments.sirl.scenarios import SCENARIOS, make_requests
from netcordon.slices.sirl.models import EARLIER


@pytest.mark.parametrize("name", SCENARIOS)
def test_requests_fit_the_papers_description(name):
    requests = make_requests(name, 100, 0).requests
    assert len(requests) == 100
    for each in requests:
        active = sum(r.arrival <= each.arrival < r.arrival + r.lifetime for r in requests)
        assert active <= SCENARIOS[name][1] <= 20
        assert len(each.nodes) >= 2 and max(node.cpu for node in each.nodes) < 7
        assert max(link.bandwidth for link in each.edges) < 5


def test_claims_are_relative_to_the_other_ten():
    metrics = ("acceptance", "mean_hosted", "worst_hosted", "solve_seconds")
    accepted = dict.fromkeys(EARLIER, 0.4) | {"a3cgcn": 0.9, "sirl": 0.81, "sirl-raw": 0.81}
    rows = [
        {"solver": solver, "seed": 0} | dict.fromkeys(metrics, 0.5) | {"acceptance": share}
        for solver, share in accepted.items()
    ]
    text = " ".join(findings(Comparison("", "slices", (), metrics, metrics, rows, [], 0)).split())
    assert "ten's mean | +70 | +80.0 | holds" in text
    assert "their best | +19 | -10.0 | does not hold" in text


def test_the_command_trains_and_compares_every_model(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "QUICK", reproduction.Size(1, episodes=1, requests=3))
    monkeypatch.setattr(reproduction, "YARDSTICKS", ())
    monkeypatch.setattr(reproduction, "MODES", {"colocated": True})
    assert cli("reproduce", "sirl", "--quick", "--out", tmp_path).code == 0
    assert (tmp_path / "findings.md").read_text(encoding="utf-8").count("| a3cgcn") == 1
    with (tmp_path / "colocated" / "results.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 12 * 8
