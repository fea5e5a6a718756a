"""Numbers and lists for a person to read, alike in the terminal and in reports."""

from collections.abc import Collection
from itertools import islice


def count(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> count(1, "link"), count(1200, "link")
    ('1 link', '1,200 links')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rounded(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.1f}" if 1 <= value < 1e12 else f"{value:.3g}"


def some(items: Collection[object], shown: int = 6) -> str:
    """Return the first few items, and how many more there are.

    >>> some("ab"), some("abcd", 2)
    ('a, b', 'a, b and 2 more')
    """
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, islice(items, shown))) + more
