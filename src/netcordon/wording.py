"""Numbers for a person to read, alike in the terminal and in reports."""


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
