"""Inputs that travel with tasks, digested once however many tasks share them."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netcordon.experiments.running.digests import Digested, fingerprint
from netcordon.formats.files import PathLike, read_bytes


class Parcel(Digested):
    """A large value, pickled once. `identity` stands for it in keys, if some of it is no matter."""

    def __init__(self, value: object, identity: object = None) -> None:
        self._pickled = pickle.dumps(value)
        self.digest = fingerprint(value if identity is None else identity)

    def open(self) -> Any:
        """Return a copy of the value that nothing else holds."""
        return pickle.loads(self._pickled)


class File(Digested):
    """A file's content, for code that wants a path on a machine that does not have the file."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.content = Path(name).name, content
        self.digest = fingerprint((Path(name).suffix, content))

    @classmethod
    def read(cls, path: PathLike) -> "File":
        return cls(str(path), read_bytes(path))

    def __str__(self) -> str:
        return self.name

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Yield the path of a temporary copy."""
        with TemporaryDirectory(prefix="netcordon-") as folder:
            path = Path(folder, self.name)
            path.write_bytes(self.content)
            yield path
