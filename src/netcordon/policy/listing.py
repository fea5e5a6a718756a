"""Long lists, cut short for a message."""

from collections.abc import Collection
from itertools import islice


def some(items: Collection[object], shown: int = 6) -> str:
    """Return the first few items, and how many more there are.

    >>> some("ab"), some("abcd", 2)
    ('a, b', 'a, b and 2 more')
    """
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, islice(items, shown))) + more
