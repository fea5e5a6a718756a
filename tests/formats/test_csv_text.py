import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from netcordon.formats.csv_text import csv_lines, unescape


def cells(*row, delimiter=","):
    text = "".join(csv_lines(row, []))
    return [
        cell
        for line in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        for cell in line
    ]


@given(st.text("=+-@'\" ;,\t\r\na"))
def test_text_is_never_a_formula_and_reads_back_unchanged(text):
    [cell] = cells(text)
    assert unescape(cell) == text
    assert not cell.startswith(("\t", "\r"))
    for seen in (cell, *cells("x", text, delimiter=";")):
        assert not seen.lstrip(" ").startswith(tuple("=+-@"))


def test_numbers_and_ordinary_text_are_left_alone():
    assert cells(-2, np.float64(-0.5), "'t Zandt", "a-b") == ["-2", "-0.5", "'t Zandt", "a-b"]
