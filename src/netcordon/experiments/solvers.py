"""An experiment's solvers and their options, checked and made ready to travel."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments.jobs import Job
from netcordon.experiments.recipes import require_known
from netcordon.experiments.running.code import Code
from netcordon.experiments.running.parcels import File
from netcordon.validation import plain_scalar


def read_solver(solver: object, job: Job, folder: Path) -> tuple[str | Code, str]:
    """Return a built-in solver's name or a user's code, and its default label."""
    name = str(solver)
    if not (callable(solver) or ":" in name or name.endswith(".py")):
        require_known([name], [*job.solvers, "FILE.py:NAME", "MODULE:NAME"], "solver")
        return name, name
    code = Code(solver if callable(solver) else name, folder)
    with code.loaded():  # A wrong name or a failing import is then one message, not many runs.
        return code, code.name


class OptionReader:
    """Checks options by the job's own class, and reads each file that one names, once."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._folder, self._names = job, folder, job.option_names
        self._files: dict[Path, File] = {}

    def read(self, options: Mapping[str, Any]) -> dict[str, Any]:
        if "seed" in options:
            raise InputError("a solver's seed is the run's; list seeds under 'seeds'")
        require_known(options, self._names, "option")
        ready = {name: self._value(name, options[name]) for name in sorted(options)}
        with ExitStack() as stack:
            self._job.options(**unpacked(ready, stack))
        return ready

    def _value(self, name: str, value: object) -> Any:
        if not isinstance(value, str | os.PathLike):
            return plain_scalar(value)
        path = self._folder / value
        is_meant_as_file = isinstance(value, os.PathLike) or (name == "model" and path.suffix)
        if not is_meant_as_file and not os.path.isfile(path):  # noqa: PTH113  (It never raises.)
            return value
        if path not in self._files:
            self._files[path] = File.read(path)
        return self._files[path]


def unpacked(options: Mapping[str, Any], stack: ExitStack) -> dict[str, Any]:
    """Return options with each File as the path of a copy, which lasts as long as the stack."""
    return {
        name: str(stack.enter_context(value.on_disk())) if isinstance(value, File) else value
        for name, value in options.items()
    }
