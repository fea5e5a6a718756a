"""An experiment's scenarios at every combination of its swept parameters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments.definition import Definition
from netcordon.experiments.jobs import JOBS, PAPER_JOB, Job
from netcordon.experiments.recipes import Recipe, read_recipe, require_known
from netcordon.experiments.running.digests import fingerprint
from netcordon.network.model import Network
from netcordon.network.supply import NO_LINKS
from netcordon.validation import plain_scalar

SOLVER = "solver"

_AS_KEYS = "Here such options are keys, as in network: {file: PATH, cpu: 50..100, lan: 1000}"


@dataclass(frozen=True)
class Case:
    """One scenario, with one value of each parameter."""

    scenario: str
    parameters: dict[str, Any]
    """By the names that the experiment uses, as a table shows them."""
    recipes: tuple[Recipe, ...]
    options: dict[str, Any]
    """The parameters that are the solver's."""


def find_job(definition: Definition) -> str:
    """Return the job that the scenarios are for."""
    found, jobs = [], {name: job for name, job in JOBS.items() if name != PAPER_JOB}
    for position, scenario in enumerate(definition.content.scenarios):
        own = [name for name, job in jobs.items() if getattr(scenario, job.part) is not None]
        with definition.at("scenarios", position):
            if len(own) != 1:
                raise InputError("a scenario needs either 'requests' or 'services'; give one")
            found += own
            if own[0] != found[0]:
                raise InputError(f"this is for {own[0]}, the first for {found[0]}; use two files")
    if definition.content.paper and found[0] != "segments":
        with definition.at("paper"):
            raise InputError("paper mode is for segments, and these are slices; leave it out")
    return PAPER_JOB if definition.content.paper else found[0]


def read_cases(definition: Definition, job: Job, note: Callable[[str], object]) -> list[Case]:
    """Return every case. Each instance is made once here, so that bad input fails up front."""
    cases, names, checked = list[Case](), set[str](), set[str]()
    for position, scenario in enumerate(definition.content.scenarios):
        recipes, name = {}, None if scenario.name is None else str(scenario.name)
        for part in ("network", job.part):
            with definition.at("scenarios", position, part):
                source = getattr(scenario, part)
                recipes[part], own_name = read_recipe(part, source, definition.folder, note)
                name = name or own_name
        assert name
        with definition.at("scenarios", position):
            if name in names:
                raise InputError(f"an earlier scenario is called {name!r}; give each a 'name'")
            names.add(name)
        for case in _sweep(definition, job, name, recipes):
            for part, recipe in zip(recipes, case.recipes, strict=True):
                if (key := fingerprint(recipe)) not in checked:
                    checked.add(key)
                    with definition.at("scenarios", position, part):
                        made = recipe.make(definition.content.seeds[0])
                        if part == "network":
                            _check_network(made, job, note)
            cases.append(case)
    return cases


def shown(value: object) -> Any:
    """Return a parameter's value as a table's cell.

    >>> shown([50, 100]), shown(0.5), shown(None)
    ('50..100', 0.5, 'null')
    """
    if isinstance(value, list | tuple):
        return "..".join(map(str, value))
    value = plain_scalar(value)
    return value if isinstance(value, int | float) else "null" if value is None else str(value)


def _check_network(network: Network, job: Job, note: Callable[[str], object]) -> None:
    if NO_LINKS in network.notes:
        note(f"{network.source}: {NO_LINKS}. {_AS_KEYS}")
    try:
        job.require(network)
    except InputError as error:
        raise InputError(f"{error}. {_AS_KEYS}") from None


def _sweep(
    definition: Definition, job: Job, scenario: str, recipes: Mapping[str, Recipe]
) -> Iterator[Case]:
    parameters = definition.content.parameters
    keys = {part: recipe.keys for part, recipe in recipes.items()} | {SOLVER: job.option_names}
    targets: list[tuple[str, str]] = []
    for name, values in parameters.items():
        with definition.at("parameters", name):
            if (target := _target(name, keys, scenario)) in targets:
                raise InputError(f"{'.'.join(target)} is swept twice; keep one")
            if len({shown(value) for value in values}) < len(values):
                raise InputError(f"{name} has the same value twice; keep one")
            targets.append(target)
    for values in product(*parameters.values()):
        settings: dict[str, dict[str, Any]] = {owner: {} for owner in keys}
        for (owner, key), value in zip(targets, values, strict=True):
            settings[owner][key] = value
        with definition.at("parameters"):
            varied = tuple(each.with_arguments(settings[part]) for part, each in recipes.items())
        cells = dict(zip(parameters, map(shown, values), strict=True))
        yield Case(scenario, cells, varied, settings[SOLVER])


def _target(name: str, keys: Mapping[str, list[str]], scenario: str) -> tuple[str, str]:
    """Return the owner and key that `rate` or `requests.rate` stands for."""
    targets = [(owner, key) for owner, own in keys.items() for key in own]
    matches = [(owner, key) for owner, key in targets if name in (key, f"{owner}.{key}")]
    if name == "seed":
        raise InputError("list seeds under 'seeds', not as a parameter")
    if len(matches) > 1:
        raise InputError(f"{name} is ambiguous; write {' or '.join(map('.'.join, matches))}")
    if not matches:
        known = (f"{owner}.{key}" if "." in name else key for owner, key in targets)
        require_known([name], dict.fromkeys(known), "parameter", f" for scenario {scenario!r}")
    return matches[0]
