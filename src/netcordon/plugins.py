"""Finding a solver: one of ours by its name, or a user's by its import path."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

from netcordon.errors import InputError
from netcordon.validation import suggest


def find_solver(solver: str | Callable[..., Any], table: Mapping[str, str]) -> tuple[str, Any]:
    """Return a solver's name and code. `table` has the import paths of the built-in ones."""
    if callable(solver):
        return getattr(solver, "__name__", type(solver).__name__), solver
    if solver in table:
        return solver, pkgutil.resolve_name(table[solver])
    if ":" not in str(solver):
        fix = suggest(solver, table) or f"; use {', '.join(table)} or your own module:function"
        raise InputError(f"unknown solver {solver!r}{fix}")
    try:
        found = pkgutil.resolve_name(solver)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"solver {solver!r} cannot be imported ({error}); check the name and PYTHONPATH"
        ) from None
    if not callable(found):
        raise InputError(f"solver {solver!r} is not a function or a class")
    return solver, found
