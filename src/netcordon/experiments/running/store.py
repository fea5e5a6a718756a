"""Finished tasks on disk, one file each."""

from dataclasses import replace
from pathlib import Path

from netcordon.experiments.running.outcomes import Outcome
from netcordon.formats.files import PathLike, require_folder, write_files


class Store:
    """Outcomes by key. Each is written whole or not at all, so processes may share a folder."""

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder)
        require_folder(self._folder)

    def get(self, key: str) -> Outcome | None:
        """Return a stored outcome. A damaged one counts as absent, and so is made again."""
        try:
            return replace(Outcome.decode(self._path(key).read_text("ascii")), is_reused=True)
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, outcome: Outcome) -> None:
        """Keep an outcome, unless it is a failure: those are tried again."""
        if outcome.error is None:
            write_files({self._path(key): [outcome.encode()]})

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.json"
