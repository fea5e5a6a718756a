"""A scenario's network, requests or services, as something that any worker can make alike."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments import variations
from netcordon.experiments.running.parcels import Parcel
from netcordon.formats.networks import read_network
from netcordon.formats.requests import read_requests
from netcordon.formats.services import read_services
from netcordon.network.catalog import TOPOHUB_PREFIX
from netcordon.network.generate import fat_tree, topohub_network, waxman
from netcordon.network.supply import NO_LINKS, supply
from netcordon.network.trust_networks import trust_network
from netcordon.ranges import parse_range
from netcordon.segments.samples import video_service
from netcordon.slices.workloads import generate_requests
from netcordon.validation import suggest

_Function = Callable[..., Any]

# For each part of a scenario: what reads its files, and what then applies their arguments.
_READERS: dict[str, tuple[_Function, _Function]] = {
    "network": (read_network, supply),
    "requests": (read_requests, variations.at_rate),
    "services": (read_services, variations.with_limits),
}
_NETWORKS: dict[str, _Function] = {"waxman": waxman, "fat-tree": fat_tree, "trust": trust_network}
_RANGES = ("cpu", "bandwidth", "trust", "size", "max_latency", "min_trust")


@dataclass(frozen=True)
class Recipe:
    """A call of `function` on what was read, if anything, and on `arguments`."""

    function: _Function
    given: tuple[Parcel, ...] = ()
    arguments: tuple[tuple[str, Any], ...] = ()

    @property
    def keys(self) -> list[str]:
        """The arguments that it takes."""
        return list(inspect.signature(self.function).parameters)[len(self.given) :]

    def with_arguments(self, arguments: Mapping[str, Any]) -> "Recipe":
        require_known(arguments, self.keys, "key")
        parsed = {key: _parsed(key, value) for key, value in arguments.items()}
        return replace(self, arguments=tuple(sorted((dict(self.arguments) | parsed).items())))

    def make(self, seed: int) -> Any:
        """Return a new copy. It follows the run's seed, unless it has one of its own."""
        seeded = {"seed": seed} if "seed" in self.keys else {}
        given = (parcel.open() for parcel in self.given)
        return self.function(*given, **seeded | dict(self.arguments))


def read_recipe(
    part: str, source: object, folder: Path, note: Callable[[str], object]
) -> tuple[Recipe, str]:
    """Return the recipe for a scenario's "network", "requests" or "services", and a name for it."""
    arguments = dict(source) if isinstance(source, Mapping) else {"file": source}
    file, kind = arguments.pop("file", None), arguments.pop("generate", None)
    if file is not None and kind is not None:
        raise InputError("give either 'file' or 'generate', not both")
    if file is not None:
        recipe, name = _from_file(part, file, folder, note)
    elif kind is not None:
        recipe, name = _from_generator(part, str(kind)), str(kind)
    else:
        typed = [key for key in arguments if suggest(key, ["file", "generate"])]
        require_known(typed, ["file", "generate"], "key")
        raise InputError(f"{part} needs 'file' or 'generate'; add one")
    return recipe.with_arguments(arguments), name


def require_known(names: Iterable[object], known: Iterable[str], noun: str, of: str = "") -> None:
    """Raise an InputError that suggests the nearest known name, at the first that is not one."""
    known = list(known)
    for name in names:
        if name not in known:
            fix = suggest(name, known) or f"; use {', '.join(known)}"
            raise InputError(f"unknown {noun} {name!r}{of}{fix}")


def _from_file(
    part: str, file: object, folder: Path, note: Callable[[str], object]
) -> tuple[Recipe, str]:
    read, vary = _READERS[part]
    name = part
    if isinstance(file, str) and file.startswith(TOPOHUB_PREFIX):
        name = file
    elif isinstance(file, str | os.PathLike):
        file, name = folder / file, Path(file).as_posix().removesuffix(Path(file).suffix)
    elif isinstance(file, int | float):
        raise InputError(f"{part} must be a path, or have 'file' or 'generate', not {file!r}")
    value = read(file)
    for line in getattr(value, "notes", ()):
        if line != NO_LINKS:  # The scenario or a parameter may yet give `lan`.
            note(f"{value.source}: {line}")
    # Keyed by what was read and not by where from, so a folder may move and still resume.
    return Recipe(vary, (Parcel(value, replace(value, source="")),)), name


def _from_generator(part: str, kind: str) -> Recipe:
    if part == "requests":
        require_known([kind], ["poisson"], "generator of requests")
        return Recipe(generate_requests)
    if part == "services":
        require_known([kind], ["video"], "generator of services")
        return Recipe(variations.with_limits, (Parcel(read_services([video_service()])),))
    if kind.startswith(TOPOHUB_PREFIX):
        return Recipe(topohub_network, (Parcel(kind.removeprefix(TOPOHUB_PREFIX)),))
    require_known([kind], [*_NETWORKS, f"{TOPOHUB_PREFIX}KEY"], "generator of networks")
    return Recipe(_NETWORKS[kind])


def _parsed(key: str, value: object) -> object:
    if key in _RANGES and isinstance(value, str):
        return parse_range(key, value)
    return tuple(value) if isinstance(value, list) else value
