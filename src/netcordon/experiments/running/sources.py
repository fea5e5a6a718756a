"""Finding the source files that a user's module needs."""

import ast
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from netcordon.errors import InputError
from netcordon.formats.files import read_bytes


def module_file(root: Path, module: str) -> Path | None:
    """Return the source of a module that is imported from the folder `root`, if it is there."""
    stem = root.joinpath(*module.split("."))
    candidates = (stem / "__init__.py", stem.parent / f"{stem.name}.py")
    return next((path for path in candidates if path.is_file()), None)


def collect_sources(root: Path, module: str, own_package_only: bool = False) -> dict[str, bytes]:
    """Return a module's source and that of all it imports from `root`, by relative path."""
    sources: dict[str, bytes] = {}
    waiting = list(_with_parents(module))
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if top == "netcordon" or top in sys.stdlib_module_names:
            continue
        if own_package_only and top != module.partition(".")[0]:
            continue
        path = module_file(root, name)
        if path and (relative := path.relative_to(root).as_posix()) not in sources:
            sources[relative] = read_bytes(path)
            for imported in _imports(sources[relative], path, relative.split("/")[:-1]):
                waiting += _with_parents(imported)
    return dict(sorted(sources.items()))


def _with_parents(module: str) -> Iterator[str]:
    return accumulate(module.split("."), lambda parent, name: f"{parent}.{name}")


def _imports(source: bytes, path: Path, package: list[str]) -> Iterator[str]:
    """Yield every name that might be a module, also from imports inside functions."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}: not valid Python: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = package[: len(package) + 1 - node.level] if node.level else []
            parts += [node.module] if node.module else []
            yield from (".".join([*parts, alias.name]) for alias in node.names)
