"""Tables as spreadsheets and people save them, with errors that give the line."""

import csv
import io
import re
import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from netcordon.errors import InputError
from netcordon.formats.csv_numbers import Notation
from netcordon.formats.csv_text import unescape
from netcordon.validation import MAX_AMOUNT

_DELIMITERS = ",;\t|"
_HEADER_ROWS = 50
_UNIT = re.compile(r"(.*)[(\[]([^()\[\]]*)[)\]]")
# Case is all that tells megabytes from megabits.
_BYTES = re.compile(r"MB(?:/s|ps)")
_NUMERAL = re.compile(r"[\d.,]+")
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "0", ""), False
)


@dataclass(frozen=True)
class Column:
    """A column that a reader knows. Case, spaces, hyphens and underscores never matter."""

    aliases: tuple[str, ...] = ()
    """Other headers for it, used if its own name is absent."""
    limits: tuple[float, float] | None = None
    """The range of its values, if they are numbers."""
    units: tuple[str, ...] = ()
    """The spellings of its unit that may follow its name, if it has a fixed one."""


AMOUNT = (0, MAX_AMOUNT)
NUMBER = (-MAX_AMOUNT, MAX_AMOUNT)
SHARE = (0, 1)

Schema = Mapping[str, Column]


@dataclass(frozen=True)
class Table:
    """A table's cells by column: known columns under their own names, and others as typed."""

    source: str
    schema: Schema
    cells: dict[str, Sequence[str]]
    lines: Sequence[int]
    delimiter: str = ","
    notes: tuple[str, ...] = ()

    def where(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}"

    def fault(self, name: str, cell: str, problem: str) -> InputError:
        """Return the error for the first row with this cell in this column."""
        where = self.where(self.cells[name].index(cell))
        return InputError(f"{where}: {name} {reprlib.repr(cell) + ' ' if cell else ''}{problem}")

    def filled(self, name: str) -> Sequence[str]:
        """Return a column that may have no empty cells."""
        if "" in self.cells[name]:
            raise self.fault(name, "", "is empty; fill it in, or remove the row")
        return self.cells[name]

    def numbers(self, name: str) -> list[float | None]:
        """Return a column's numbers, with None for an empty cell."""
        values = {
            cell: self._number(name, cell) for cell in dict.fromkeys(self.cells[name]) if cell
        }
        return [values.get(cell) for cell in self.cells[name]]

    def flags(self, name: str) -> list[bool]:
        """Return a column of yes and no, where an empty cell is no."""
        for cell in self.cells[name]:
            if cell.lower() not in _TRUTH:
                raise self.fault(name, cell, "must be true or false")
        return [_TRUTH[cell.lower()] for cell in self.cells[name]]

    @cached_property
    def _notation(self) -> Notation:
        numeric = [name for name in self.cells if self.schema.get(name, Column()).limits]
        return Notation.of((cell for name in numeric for cell in self.cells[name]), self.delimiter)

    def _number(self, name: str, cell: str) -> float:
        low, high = limits = self.schema[name].limits or NUMBER
        percent = limits == SHARE and cell.endswith("%")
        try:
            text = cell[:-1].rstrip() if percent else cell.replace("\u2212", "-")
            value = self._notation.number(text)
        except ValueError as error:
            raise self.fault(name, cell, str(error)) from None
        value = round(value / 100, 15) if percent else value
        if not low <= value <= high:
            bound = f"at least {low:g}" if value < low else f"at most {high:g}"
            raise self.fault(name, cell, f"must be {bound}")
        return int(value) if value.is_integer() and abs(value) < 2**53 else value


def known_columns(header: Sequence[str], schema: Schema) -> dict[int, str]:
    """Return the schema's name for each position of a header that it knows."""
    keys = [_split(cell)[0] for cell in header]
    found: dict[int, str] = {}
    for name, column in schema.items():
        for alias in (name, *column.aliases):
            spellings = {_key(alias + unit) for unit in ("", *column.units)}
            if matches := [at for at, key in enumerate(keys) if key in spellings]:
                found |= dict.fromkeys(matches, name)
                break
    return found


def find_header(text: str, schema: Schema, required: Sequence[str]) -> tuple[int, str] | None:
    """Return the line and delimiter of the row that best names the columns, if any has them."""
    candidates = []
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            for line, row in islice(_rows(text, delimiter, strict=False), _HEADER_ROWS):
                known = set(known_columns(row, schema).values())
                # A row with a number is data, even if one of its cells says `host`. With further
                # names it is a header after all, and the number is a year or the like.
                is_data = len(known) == len(required) and any(map(_NUMERAL.fullmatch, row))
                if known.issuperset(required) and not is_data:
                    candidates.append((len(known), -line, len(row), delimiter == ",", delimiter))
    best = max(candidates, default=None)
    return best and (-best[1], best[-1])


def read_table(text: str, source: str, schema: Schema, required: Sequence[str]) -> Table:
    """Return the table under the header that names the `required` columns."""
    if not (found := find_header(text, schema, required)):
        first = text.lstrip().partition("\n")[0].strip()
        start = f"the file starts with {first[:60]!r}" if first else "the file is empty"
        raise InputError(
            f"{source}: no header row names {', '.join(map(repr, required))}; {start}; add one"
        )
    top, delimiter = found
    rows: dict[int, list[str]] = {}
    try:
        rows.update(_rows(text, delimiter, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{source}, after line {max(rows, default=0)}: not valid CSV ({error});"
            " check that every quote is closed"
        ) from None

    header = rows[top]
    titles = sum(line < top for line in rows)
    body = {n: row for n, row in rows.items() if n > top and not _repeats(row, header)}
    names = _names(header, schema, f"{source}, line {top}")
    _check_rows(body, names, source, delimiter)
    cells: dict[str, Sequence[str]] = {
        name: [row[at] if at < len(row) else "" for row in body.values()]
        for at, name in names.items()
    }
    notes = (f"rows above the header skipped: {titles}",) if titles else ()
    return Table(source, schema, cells, list(body), delimiter, notes)


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line and the cells of each row that is not blank."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    for row in reader:
        if any(cells := [unescape(cell.strip()) for cell in row]):
            yield line, cells
        line = reader.line_num + 1


def _repeats(row: Sequence[str], header: Sequence[str]) -> bool:
    """Return whether a row is the header again, as in joined files, each with its own BOM."""
    # With one column, it could be a name.
    return len(row) == len(header) > 1 and all(
        cell.lstrip("\ufeff").strip('"').casefold() == name.casefold()
        for cell, name in zip(row, header, strict=True)
    )


def _names(header: Sequence[str], schema: Schema, where: str) -> dict[int, str]:
    known = known_columns(header, schema)
    for at, name in known.items():
        unit, units = _split(header[at])[1], schema[name].units
        if units and ((unit and unit not in map(_key, units)) or _BYTES.search(header[at])):
            raise InputError(
                f"{where}: the column {header[at]!r} must be in {units[0]}; convert its values"
            )
    names = {at: known.get(at, cell) for at, cell in enumerate(header) if cell}
    [(name, count)] = Counter(names.values()).most_common(1)
    if count > 1:
        raise InputError(f"{where}: {count} columns are named {name!r}; keep one")
    return names


def _check_rows(
    body: Mapping[int, list[str]], names: Mapping[int, str], source: str, delimiter: str
) -> None:
    # Cells past the last header are the mark of a stray delimiter, which shifts those before them.
    width = max(names) + 1
    for line, row in body.items():
        if any(row[width:]):
            cause = ", such as a decimal comma" if delimiter == "," else ""
            raise InputError(
                f"{source}, line {line}: has more cells than the header; name the column, or put"
                f" quotes around any cell that holds {delimiter!r}{cause}"
            )


def _split(header: str) -> tuple[str, str]:
    """Return the name and the unit in a header such as `Latency (ms)`."""
    parts = _UNIT.fullmatch(header)
    return (_key(parts[1]), _key(parts[2])) if parts else (_key(header), "")


def _key(text: str) -> str:
    return re.sub(r"[\s_/-]", "", text).casefold()
