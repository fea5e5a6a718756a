"""Numbers as spreadsheets write them: decimal commas, grouped thousands and percentages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_PLAIN = re.compile(r"[+-]?(?=[.,]?\d)\d*(?:(?P<mark>[.,])\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '\u2019\u00a0\u202f])\d{3}(?:(?P=group)\d{3})*"
    r"(?:(?!(?P=group))(?P<mark>[.,])\d+)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Notation:
    """What a table's own numbers show about its decimal mark."""

    marks: frozenset[str]
    """The marks in cells that have only one reading, such as 2,5 but not 2,500."""
    delimiter: str

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str) -> "Notation":
        readings = (_readings(cell.rstrip("% ")) for cell in set(cells) if not cell.isdigit())
        marks = {found[0]["mark"] for found in readings if len(found) == 1}
        return cls(frozenset(marks - {None}), delimiter)

    def number(self, cell: str) -> float:
        """Return a cell's value, or raise a ValueError that says what is wrong with it.

        >>> german = Notation.of(["2,5"], ";")
        >>> german.number("1,234"), german.number("1.234"), german.number("1.234,5")
        (1.234, 1234.0, 1234.5)
        """
        if cell.isdigit() and cell.isascii():
            return float(cell)
        found = _readings(cell)
        if not found:
            raise ValueError("is not a number; write one without units, or leave the cell empty")
        chosen = found[0]
        if len(found) == 2:
            mark = chosen["mark"]
            # Commas between cells and none within numbers is CSV as programs write it.
            marks = self.marks or ({"."} if (mark, self.delimiter) == (".", ",") else set())
            if len(marks) != 1:
                raise ValueError(
                    f"is ambiguous, as {mark!r} could mark decimals or thousands; write"
                    f" {cell.replace(mark, '')} or {cell}0"
                )
            chosen = found[0] if mark in marks else found[1]
        return float(cell.replace(chosen.groupdict().get("group", ""), "").replace(",", "."))


def _readings(cell: str) -> list[re.Match[str]]:
    return [found for form in (_PLAIN, _GROUPED) if (found := form.fullmatch(cell))]
