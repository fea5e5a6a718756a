"""Writing CSV whose text no spreadsheet runs as a formula, and reading that text back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from numbers import Real

# Where a cell starts, also for a spreadsheet that splits at semicolons, tabs or any line end.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Text that already has apostrophes there gets one more, so that taking one off is always right.
_FORMULA = r"(?=['\" \u00a0]*+[=+\-@\t\r\uff1d\uff0b\uff0d\uff20])"
_ESCAPE = re.compile(_CELL_START + _FORMULA)
_UNESCAPE = re.compile(_CELL_START + "'" + _FORMULA)


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    r"""Yield a table's lines, for `write_files`. None is an empty cell.

    Text that could be a formula gets an apostrophe, which `unescape` takes off. Numbers do not.

    >>> list(csv_lines(["name", "x"], [["=1+1", -2], [None, True]]))
    ['name,x\r\n', "'=1+1,-2\r\n", ',true\r\n']
    """
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([header], rows):
        writer.writerow(map(_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def unescape(cell: str) -> str:
    """Return the text that `csv_lines` was given for a cell."""
    return _UNESCAPE.sub("", cell) if "'" in cell else cell


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real):
        return str(value)
    return "" if value is None else _ESCAPE.sub("'", str(value))
