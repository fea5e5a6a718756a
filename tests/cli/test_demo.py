import re
from pathlib import Path

from netcordon import read_plan


def test_the_demo_leaves_files_that_verify(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("demo", "--out", ".")
    assert (result.code, result.out.count("Accepted")) == (0, 5)
    slices = ("network.json", "requests.jsonl", "search/placements.jsonl")
    assert cli("verify", "slices", *slices).code == 0

    def verify(network, plan):
        return cli("verify", "segments", network, "services.yaml", plan).code

    assert verify("providers.json", "plan.json") == 0
    assert verify("providers-after.json", "plan.json") == 1
    assert verify("providers-after.json", "plan-after.json") == 0
    [distrusted] = re.findall(r"trust in (\w+),", result.out)
    assert distrusted not in read_plan("plan-after.json").segments[0].nodes

    page = Path(result.out.split()[-1]).read_text(encoding="utf-8")
    assert re.findall(r"<h2>(\w+)", page) == ["Slices", "Segments"]
