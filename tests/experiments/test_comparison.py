import csv
from pathlib import Path

import pytest

import netcordon
from tests.experiments.kit import FIRST_FIT, TINY, untimed

EXAMPLES = Path(__file__).parents[2] / "examples" / "compare"


def test_the_slices_example_gives_every_solver_the_same_instances():
    comparison = netcordon.compare(EXAMPLES / "slices.yaml", jobs=1)
    assert len(comparison.rows) == 2 * 3 * 3 * 3 and not comparison.failures
    cases = {(r["scenario"], r["rate"], r["seed"], r["instance"]) for r in comparison.rows}
    assert len(cases) == len({case[-1] for case in cases}) == 2 * 3 * 3

    wanted = {"scenario": "waxman-30", "rate": 0.04, "solver": "grc", "seed": 2}
    [row] = [row for row in comparison.rows if wanted.items() <= row.items()]
    requests = netcordon.generate_requests(100, rate=0.04, size=(2, 6), seed=2)
    direct = netcordon.place(netcordon.waxman(30, degree=6, seed=2), requests, solver="grc")
    assert row["acceptance"] == direct.acceptance < 1
    assert row["worst_transit"] == pytest.approx(direct.damage["worst_transit"])
    assert all(row["acceptance"] > 0.4 for row in comparison.rows if row["solver"] == "mine")


def test_the_segments_example_scores_a_baseline_with_no_plan_as_zero():
    comparison = netcordon.compare(EXAMPLES / "segments.yaml", jobs=1)
    assert not comparison.failures
    radio = {g.cells["solver"]: g.estimates for g in comparison.groups[:4]}
    assert radio["none"]["utility"].mean == radio["none"]["served"].mean == 0
    assert radio["search"]["utility"].mean > radio["greedy-trust"]["utility"].mean > 0


def test_failures_lose_no_other_run_and_are_tried_again(tmp_path):
    mine, out = tmp_path / "mine.py", tmp_path / "out"
    mine.write_text(FIRST_FIT)
    once = [{"solver": f"{mine}:{name}", "seeds": [0]} for name in ("dies", "cheats")]
    experiment = {
        "scenarios": [TINY | {"network": TINY["network"] | {"cpu": 15}}],
        "solvers": [*once, f"{mine}:raises", {"solver": "greedy", "label": "=cmd"}],
        "seeds": 2,
    }
    first = netcordon.compare(experiment, out, jobs=1)
    died, cheated, raised = first.failures
    assert str(died).startswith("scenario waxman, solver dies, seed 0: its process died (Killed")
    assert cheated.error.startswith("invalid result") and "out of CPU" in cheated.error
    assert "1 / draft.options.seed" in raised.details
    assert raised.details in (out / "failures.txt").read_text()
    assert "1 of 2" in (out / "summary.md").read_text()
    with (out / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [bool(row["acceptance"]) for row in rows] == [False] * 3 + [True] * 3
    assert rows[-1]["solver"] == "'=cmd"

    mine.write_text(FIRST_FIT + "\ndies = cheats = raises = fit")
    second = netcordon.compare(experiment, out, jobs=1)
    assert second.reused == 2 and second.rows[-2:] == first.rows[-2:]
    assert untimed(second.rows[3:]) == untimed(first.rows[3:])
    assert not second.failures and not (out / "failures.txt").exists()
