"""Weights on disk: safetensors, with a format version and a description. Never a pickle."""

import json
import reprlib
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from netcordon.errors import InputError

FORMAT = 1
_KEY = "netcordon"
# An array of a type that NumPy lacks is an AttributeError.
_MALFORMED = (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError)

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Weights:
    """Named arrays. `kind` says what reads them, and `about` is any JSON data."""

    kind: str
    arrays: Arrays = field(repr=False)
    about: dict[str, Any] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        # Under one key, since safetensors writes several in no fixed order.
        header = json.dumps({"format": FORMAT, "kind": self.kind, "about": self.about})
        arrays = {name: np.array(array, order="C") for name, array in self.arrays.items()}
        return save(arrays, {_KEY: header})

    def require_shapes(self, shapes: dict[str, tuple[int, ...]], path: Path) -> None:
        """Raise an InputError unless there are just these arrays."""
        found = {name: array.shape for name, array in self.arrays.items()}
        for name in sorted(shapes.keys() | found.keys()):
            if found.get(name) != shapes.get(name):
                raise InputError(
                    f"{path}: the array {name!r} has the shape {found.get(name, 'of none')}, where"
                    f" this model needs {shapes.get(name, 'no such array')}; train it again"
                )


def write_bytes(content: bytes, path: Path) -> None:
    """Write a weights file whole or not at all."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def read_weights(path: Path, kind: str) -> Weights:
    """Return a file's weights, if they are of this kind, in a known format, and finite."""
    try:
        path.open("rb").close()  # For the system's own words on what is wrong.
        with safe_open(path, "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
            header = json.loads((file.metadata() or {})[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version = int(header["format"])
        if version <= FORMAT:
            weights = Weights(header["kind"], arrays, dict(header["about"]))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; check the path") from None
    except (SafetensorError, *_MALFORMED):
        raise InputError(
            f"{path}: is not a weights file of netcordon's; give one that `netcordon train` wrote"
        ) from None
    if version > FORMAT:
        raise InputError(f"{path}: has format {version}, newer than {FORMAT}; upgrade netcordon")
    if weights.kind != kind:
        found = reprlib.repr(weights.kind)
        raise InputError(f"{path}: is of the kind {found}; give one of the kind {kind!r}")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"{path}: the array {name!r} holds NaN or infinity; train it again")
    return weights
