"""The files that a comparison leaves in its folder."""

from pathlib import Path

from netcordon.experiments.plots import write_report
from netcordon.experiments.results import Comparison
from netcordon.experiments.tables import summary_rows, table_text
from netcordon.formats.csv_text import csv_lines
from netcordon.formats.files import write_files

RESULTS, SUMMARY, TABLE, REPORT = "results.csv", "summary.csv", "summary.md", "report.html"
FAILURES, RUNS = "failures.txt", "runs"


def write_outputs(comparison: Comparison, folder: Path) -> None:
    """Write the tables, the page, and the tracebacks of any failures."""
    rows = comparison.rows
    contents = {
        folder / RESULTS: csv_lines(rows[0], (row.values() for row in rows)),
        folder / SUMMARY: csv_lines(*summary_rows(comparison)),
        folder / TABLE: iter([table_text(comparison)]),
    }
    if comparison.failures:
        contents[folder / FAILURES] = (f"{each}\n{each.details}\n" for each in comparison.failures)
    write_files(contents)
    if not comparison.failures:
        (folder / FAILURES).unlink(missing_ok=True)
    write_report(comparison, folder / REPORT)
