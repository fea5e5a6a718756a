"""Logs of ratings as CSV: who rated whom, how well, and when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from netcordon.errors import InputError
from netcordon.formats.csv_table import NUMBER, Column, Table, find_header, read_table
from netcordon.formats.files import PathLike, read_text
from netcordon.formats.flat import typed_names
from netcordon.ranges import check_range
from netcordon.validation import Id, Number, suggest

_COLUMNS = {
    "source": Column(("rater", "reporter", "from", "src")),
    "target": Column(("ratee", "rated", "to", "dst", "destination")),
    "rating": Column(("score", "stars"), NUMBER),
    "time": Column(("timestamp", "unix time", "datetime", "date"), NUMBER),
}
_REQUIRED = ("source", "target", "rating")
# Two ids and a number. A comma comes last, since with another delimiter it may mark decimals.
_FIRST_ROW = r"""\s*(?:(?:"[^"]*"|[^"{0}\r\n]+){0} *){{2}}"?[+\-\u2212]?[.,]?\d"""
_DELIMITERS = "\t;|,"
_PREAMBLE = re.compile(r"\A(?:(?:[#%]|sep=).*\n|\r?\n)+")
_COMMENT = re.compile(r"^[#%]+ *(.*\n)", re.MULTILINE)
_DATE = re.compile(r"\d+[-/:]|\d\d?\.\d\d?\.")
_BARE_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d([T ].*|\d{6})?")
# Only forms that cannot be misread: 1/2/2025 may be in January or in February.
_RESPELLINGS = (
    (r"^(\d{4})/(\d\d)/", r"\1-\2-"),
    (r"^(\d\d)\.(\d\d)\.(\d{4})", r"\3-\2-\1"),
    (r"^(\d{8})(\d{6})$", r"\1T\2"),
)
_SPREADSHEET_DAYS = range(30_000, 60_000)
_LATEST_SECONDS = 1e11  # In the year 5138, so a larger time is in a smaller unit.


class Rating(NamedTuple):
    source: Id
    target: Id
    score: float
    """From -1 at the bottom of the scale to 1 at its top."""
    time: float


@dataclass(frozen=True)
class Ratings:
    """Ratings in order of time, none by a node of itself."""

    ratings: list[Rating]
    notes: tuple[str, ...]


def read_ratings(path: PathLike, scale: tuple[float, float] | None = None) -> Ratings:
    """Return a file's ratings. Without a header, its columns are source, target, rating, time."""
    table = _table(_uncommented(read_text(path)[0]), str(path))
    if not table.lines:
        raise InputError(f"{path}: has no ratings under its header; add them")
    notes = [*table.notes]
    notes += [
        f"column {name!r} ignored{suggest(name, _COLUMNS.keys() - table.cells.keys())}"
        for name in table.cells
        if name not in _COLUMNS
    ]
    count = len(table.lines)
    names = typed_names([*table.filled("source"), *table.filled("target")])
    notes += _odd_ids(names)
    scores, times = _scores(table, scale, notes), _times(table, notes)
    ratings = list(map(Rating, names[:count], names[count:], scores, times or [0.0] * count))
    if times:  # Of ratings made at one moment the worst comes last, whatever the file's order.
        ratings.sort(key=lambda rating: (rating.time, -rating.score))
    proper = [rating for rating in ratings if rating.source != rating.target]
    if len(proper) < count:
        notes.append(f"ratings of a node by itself dropped: {count - len(proper)}")
    return Ratings(proper, tuple(notes))


def _uncommented(text: str) -> str:
    """Return the text without the mark before a header, whose order may not be the usual one."""
    rows = _PREAMBLE.sub("", text)
    for comment in _COMMENT.finditer(text, 0, len(text) - len(rows)):
        header = find_header(comment[1], _COLUMNS, _REQUIRED)
        if header and header[1] in rows.partition("\n")[0]:
            return text[: comment.start()] + text[comment.start(1) :]
    return text


def _table(text: str, source: str) -> Table:
    if not find_header(text, _COLUMNS, _REQUIRED):
        rows = _PREAMBLE.sub(lambda found: "\n" * found[0].count("\n"), text)
        for delimiter in _DELIMITERS:
            if re.match(_FIRST_ROW.format(re.escape(delimiter)), rows):
                return _without_header(rows, source, delimiter)
    return read_table(text, source, _COLUMNS, _REQUIRED)


def _without_header(text: str, source: str, delimiter: str) -> Table:
    """Read the text under a header of our own, which lines in messages must not count."""
    try:
        table = read_table(f"{delimiter.join(_COLUMNS)}\n{text}", source, _COLUMNS, _REQUIRED)
    except InputError as error:
        fault = str(error).removeprefix(source)
        fault = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) - 1), fault, count=1)
        raise InputError(f"{source}{fault} (with no header: {', '.join(_COLUMNS)})") from None
    return replace(table, lines=[line - 1 for line in table.lines])


def _odd_ids(names: Sequence[Id]) -> list[str]:
    """Report a stray `1.0` or `n/a` among numbers, which would pass for a node of its own."""
    odd = [name for name in dict.fromkeys(names) if not re.fullmatch("-?[0-9]+", str(name))]
    if not odd or len(odd) == len(set(names)):
        return []
    return [f"ids read as text among whole numbers, such as {odd[0]!r}: {len(odd)}"]


def _numbers(table: Table, name: str) -> list[float]:
    table.filled(name)
    return [value or 0 for value in table.numbers(name)]


def _scores(table: Table, scale: tuple[float, float] | None, notes: list[str]) -> list[float]:
    values = _numbers(table, "rating")
    if scale is None:
        scale = _evident_scale(values, table.source)
        notes.append(f"ratings read on a scale of {scale[0]:g}..{scale[1]:g}; --scale sets another")
    bounds = check_range("scale", scale, Number)
    low, high = bounds.low, bounds.high
    if low == high:
        raise InputError("bad option: scale needs a worst and a best rating, such as 1..5")
    for cell, value in zip(table.cells["rating"], values, strict=True):
        if not low <= value <= high:
            raise table.fault("rating", cell, f"is outside the scale {low:g}..{high:g}")
    return [round((2 * value - low - high) / (high - low), 12) for value in values]


def _evident_scale(values: Sequence[float], source: str) -> tuple[float, float]:
    """Only signs tell good from bad: 4 is good on a scale of 5, and bad on one of 10."""
    if min(values) < 0:
        most = max(map(abs, values))
        return -most, most
    raise InputError(
        f"{source}: the ratings run from {min(values):g} to {max(values):g}, which does not show"
        " which are good; give the worst and best possible, as in --scale 1..5"
    )


def _times(table: Table, notes: list[str]) -> list[float] | None:
    if not any(cells := table.cells.get("time", ())):
        notes.append("no times, so ratings are taken in the file's order and do not fade")
        return None
    if _DATE.match(cells[0]) or all(map(_BARE_DATE.fullmatch, cells)):
        return [_moment(table, cell) for cell in table.filled("time")]
    times = _numbers(table, "time")
    units = [*map(_per_second, times)]  # Each its own, as a log may be joined from several.
    notes += [f"times read as {unit:,} to the second" for unit in sorted({*units} - {1})]
    if min(times) >= _SPREADSHEET_DAYS.start and max(times) < _SPREADSHEET_DAYS.stop:
        notes.append("times read as seconds; if they are a spreadsheet's days, save them as dates")
    return [time / unit for time, unit in zip(times, units, strict=True)]


def _per_second(time: float) -> int:
    unit = 1
    while time / unit > _LATEST_SECONDS:
        unit *= 1000
    return unit


def _moment(table: Table, cell: str) -> float:
    text = cell.removesuffix(" UTC")
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        problem = "is not a time; write Unix seconds, or ISO 8601 such as 2025-01-31T09:30Z"
        raise table.fault("time", cell, problem) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
