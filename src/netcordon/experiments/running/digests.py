"""Digests of everything that a result depends on."""

import hashlib
import pickle
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any

PACKAGE = Path(__file__).parents[2]

# Their versions can change a draw, a topology or a solver's choice.
_LIBRARIES = ("numba", "numpy", "pymetis", "scipy", "topohub", "torch")


class Digested:
    """A value that enters fingerprints as its `digest` alone."""

    digest: str


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Digested):
            return str, (type(value).__name__, value.digest)
        return NotImplemented


def fingerprint(value: object) -> str:
    """Return a SHA-256 of any picklable value that does not contain itself.

    Different values never share one. Equal values do, unless a set or dict is in another order.

    >>> row = [1.5]
    >>> fingerprint([row, row]) == fingerprint([[1.5], [1.5]]) != fingerprint([["1.5"], ["1.5"]])
    True
    """
    digest = hashlib.sha256()
    pickler = _Pickler(SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True  # Otherwise the bytes tell which equal parts are one object.
    pickler.dump(value)
    return digest.hexdigest()


def environment() -> dict[str, str]:
    """Return what two processes must share to give the same results, as it is on disk now."""
    found = {"netcordon code": _package_digest(), "Python": "{}.{}".format(*sys.version_info)}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name).partition("+")[0]  # Not "+cpu" or "+cu128".
    return found


def differences(ours: dict[str, str], theirs: dict[str, str]) -> str:
    """Return how another environment departs from ours, or nothing if it does not.

    >>> differences({"numpy": "2.1", "scipy": "1.15"}, {"numpy": "2.0", "scipy": "1.15"})
    'numpy 2.0, not 2.1'
    """
    return "; ".join(
        f"{name} {theirs.get(name, 'missing'):.12}, not {ours.get(name, 'missing'):.12}"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    )


def _package_digest() -> str:
    """Cover shipped weights as well as code, but no caches or editors' files."""
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("[!.]*[!~]")}
    return fingerprint(
        [
            (name, path.read_bytes())
            for name, path in sorted(files.items())
            if "__pycache__" not in name and path.is_file()
        ]
    )
