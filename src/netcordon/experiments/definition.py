"""An experiment as its author wrote it, checked for form."""

import os
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictStr,
    TypeAdapter,
    with_config,
)

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, read_text
from netcordon.formats.json_text import parse_json
from netcordon.formats.yaml_text import parse_yaml
from netcordon.validation import Count, Id, Location, validate

ExperimentLike = PathLike | Mapping[str, Any]

MAX_RUNS = 100_000

_checked = with_config(ConfigDict(extra="forbid"))


def _counted(seeds: object) -> object:
    if type(seeds) is int and not 1 <= seeds <= MAX_RUNS:
        raise ValueError(f"give a count from 1 to {MAX_RUNS:,}, or a list such as [{abs(seeds)}]")
    return range(seeds) if type(seeds) is int else seeds


def _as_entry(solver: object) -> object:
    return solver if isinstance(solver, Mapping) else {"solver": solver}


_NotEmpty = Field(min_length=1)
_Seeds = Annotated[tuple[Count, ...], _NotEmpty, BeforeValidator(_counted)]


@_checked
@dataclass(frozen=True)
class Scenario:
    """A network, with requests to place or services to segment."""

    network: Any
    name: Id | None = None
    requests: Any = None
    services: Any = None


@_checked
@dataclass(frozen=True)
class SolverEntry:
    """A solver with its options. `scenarios` and `seeds` keep it to some of the experiment's."""

    solver: Any
    label: Id | None = None
    options: dict[StrictStr, Any] = field(default_factory=dict)
    scenarios: Annotated[tuple[Id, ...], _NotEmpty] | None = None
    seeds: _Seeds | None = None


@_checked
@dataclass(frozen=True)
class Content:
    """The keys of an experiment file."""

    scenarios: Annotated[tuple[Scenario, ...], _NotEmpty]
    solvers: Annotated[tuple[Annotated[SolverEntry, BeforeValidator(_as_entry)], ...], _NotEmpty]
    name: StrictStr | None = None
    seeds: _Seeds = (0, 1, 2, 3, 4)
    options: dict[StrictStr, Any] = field(default_factory=dict)
    parameters: dict[StrictStr, Annotated[tuple[Any, ...], _NotEmpty]] = field(default_factory=dict)
    metrics: Annotated[tuple[StrictStr, ...], _NotEmpty] | None = None
    paper: StrictBool = False
    """Judge segments by the LEGD paper's rules."""


@dataclass(frozen=True)
class Definition:
    """An experiment's content, the folder that its paths start from, and where each part stands."""

    content: Content
    name: str
    folder: Path
    place: Callable[[Location], str]

    @contextmanager
    def at(self, *location: int | str) -> Iterator[None]:
        """Start the message of any InputError with this place in the experiment."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.place(location)}: {error}") from None


_CONTENT = TypeAdapter(Content)


def read_definition(source: ExperimentLike) -> Definition:
    """Return the experiment in a YAML or JSON file, or in such a file's data."""
    line_of = None
    if isinstance(source, Mapping):
        data, path = dict(source), Path("experiment")
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"an experiment must be a path or a dict, not {reprlib.repr(source)}")
    elif (path := Path(source)).suffix.lower() == ".json":
        data = parse_json(read_text(path)[0], str(path))
    else:
        data, line_of = parse_yaml(read_text(path)[0], str(path))
    content = validate(_CONTENT, data, line_of or str(path))
    place = line_of or partial(_position, path)
    return Definition(content, content.name or path.stem, path.parent, place)


def _position(path: Path, location: Location) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f": {step}" for step in location)
    return f"{path}{''.join(steps)}"
