"""A training run's learning curves as a page."""

from collections.abc import Mapping
from typing import Any

from netcordon.formats.files import PathLike
from netcordon.learning.runs import Trained
from netcordon.report.page import Chart, Section, Table, write_page


def write_curves(
    trained: Trained, path: PathLike, title: str, along: str, figures: Mapping[str, str]
) -> None:
    """Plot each of the curve's `figures`, which maps their keys to titles, along another key."""
    curve = trained.curve
    kept = curve[trained.kept]

    def chart(key: str) -> Chart:
        line = {"x": [row[along] for row in curve], "y": [row[key] for row in curve]}
        mark = {"x": [kept[along]], "y": [kept[key]], "mode": "markers", "marker": {"size": 12}}
        data = [line | {"name": "checkpoints"}, mark | {"name": "kept"}]
        return Chart({"data": data, "layout": {"xaxis": {"title": {"text": along}}}}, figures[key])

    rows = [[_shown(cell) for cell in row.values()] for row in curve]
    about = Table(["setting", "value"], list(trained.weights.about.items()), "Settings", True)
    sections = [
        Section("Learning curves", [chart(key) for key in figures if key in kept]),
        Section("Details", [Table(list(kept), rows, "Checkpoints"), about]),
    ]
    write_page(path, title, sections)


def _shown(cell: Any) -> Any:
    return "" if cell is None else round(cell, 4) if isinstance(cell, float) else cell
