"""Results that a release wrote still open. Its folder is as it left it: never write it again."""

import json
from pathlib import Path

import pytest

import netcordon

RELEASE = Path(__file__).with_name("0.1.0")
NETWORK, SERVICES, PLAN = (
    RELEASE / name for name in ("network.json", "services.yaml", "plan.json")
)


def test_a_plan_is_read_whole(tmp_path):
    netcordon.write_plan(netcordon.read_plan(PLAN), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(PLAN.read_text())


def test_a_plan_is_valid_and_maintenance_keeps_it():
    measures = netcordon.verify_segments(NETWORK, SERVICES, PLAN)
    assert [each["chains"] for each in measures] == [1, 0]
    assert not netcordon.maintain(NETWORK, SERVICES, PLAN).edits


@pytest.mark.parametrize(("result", "shown"), [("plan.json", "shop"), ("placed", "50.0%")])
def test_a_result_that_moved_with_its_inputs_is_reported(result, shown, tmp_path):
    netcordon.write_report(RELEASE / result, page := tmp_path / "report.html")
    assert f">{shown}<" in page.read_text(encoding="utf-8")
