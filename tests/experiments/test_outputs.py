import csv

import pytest

from netcordon.experiments import plots
from netcordon.experiments.outputs import write_outputs
from netcordon.experiments.results import Comparison


def comparison(rates, solver="a|<b>"):
    rows = [
        {"scenario": "s", "rate": rate, "solver": solver, "seed": seed, "x": x, "error": None}
        for rate in rates
        for seed, x in enumerate([1, 2, 3])
    ]
    return Comparison("study", "slices", ("rate",), ("x",), ("x",), rows, [], 0)


def test_tables_give_students_interval(tmp_path):
    write_outputs(comparison([0.5]), tmp_path)
    line = (tmp_path / "summary.md").read_text().splitlines()[2]
    assert line == r"| s        | 0.5  | a\|<b> |     3 | 2.00 ± 2.48 |"
    with (tmp_path / "summary.csv").open() as file:
        [row] = csv.DictReader(file)
    half = 4.302653 / 3**0.5
    assert (float(row["low"]), float(row["high"])) == pytest.approx((2 - half, 2 + half))
    assert "a|<b>" not in (tmp_path / "report.html").read_text()


def test_a_numeric_parameter_is_the_axis_of_lines():
    [section] = plots.plot_sections(comparison([2, 1]))
    [trace] = section.blocks[0].figure["data"]
    assert (trace["type"], trace["x"], trace["y"]) == ("scatter", [1, 2], [2, 2])
    assert trace["error_y"]["array"] == pytest.approx([2.484, 2.484], abs=1e-3)


def test_other_parameters_get_bars_each_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(plots, "MAX_PANELS", 2)
    sections = list(plots.plot_sections(comparison([True, False, "1..2"])))
    assert [each.heading for each in sections] == ["Rate true", "Rate false", "Not plotted"]
    assert sections[0].blocks[0].figure["data"][0]["type"] == "bar"
