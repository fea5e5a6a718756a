"""Training an agent."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Unpack

from pydantic import Field, StrictBool

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, require_folder
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.formats.services import ServicesLike, read_services
from netcordon.learning.devices import find_device, using_threads
from netcordon.learning.runs import Run, Trained
from netcordon.network.model import Network
from netcordon.segments.legd import curriculum
from netcordon.segments.legd import model as legd_model
from netcordon.segments.legd import settings as legd_settings
from netcordon.segments.legd import training as legd_training
from netcordon.segments.legd.lessons import Lesson, prepare_all
from netcordon.segments.options import Options
from netcordon.slices.sirl.curriculum import generate_scenarios
from netcordon.slices.sirl.environments import Scenario
from netcordon.slices.sirl.scorers import KIND
from netcordon.slices.sirl.settings import Settings, TrainingSettings
from netcordon.slices.sirl.training import train
from netcordon.validation import Count, check_option

Pairs = Iterable[tuple[NetworkLike, WorkloadLike]]

_HELD_OUT, _HELD_OUT_LESSONS = 32, 200


def train_sirl(
    scenarios: Pairs | None = None,
    out: PathLike | None = None,
    *,
    held_out: Pairs | None = None,
    colocate: bool = False,
    device: str = "auto",
    threads: int = 1,
    progress: Callable[[int, int], object] | None = None,
    on_checkpoint: Callable[[dict[str, Any]], object] | None = None,
    **settings: Unpack[TrainingSettings],
) -> Trained:
    """Train a slice-placing agent on (network, requests) pairs, or on generated ones.

    The weights kept are those that do best on `held_out`: by default other generated scenarios,
    or the given ones themselves. If it is empty, they are the last. The folder `out` gets the
    weights and a checkpoint, from which the same call resumes. `settings` are those of
    `netcordon.slices.sirl.settings.Settings`.
    """
    chosen, (folder, hardware, threads) = Settings(**settings), _check_place(out, device, threads)
    colocate = check_option("colocate", colocate, StrictBool)

    def read(pairs: Pairs) -> list[Scenario]:
        return [Scenario(read_network(a), read_requests(b), colocate) for a, b in pairs]

    def generate(count: int, is_held_out: bool) -> list[Scenario]:
        made = generate_scenarios(count, chosen.seed, is_held_out)
        return [each._replace(colocate=each.colocate or colocate) for each in made]

    lessons = generate(chosen.environments, False) if scenarios is None else read(scenarios)
    if not lessons:
        raise InputError("there are no scenarios to train on; give some, or None to generate them")
    if held_out is not None:
        tests = read(held_out)
    else:
        tests = generate(_HELD_OUT, True) if scenarios is None else lessons
    recipe = asdict(chosen) | {"colocate": colocate}
    if folder:
        recipe |= {
            name: _digest((each.network, each.workload.requests) for each in group)
            for name, group in (("scenarios", lessons), ("held_out", tests))
        }
    run = Run(folder, KIND, recipe)
    with using_threads(threads):
        return train(lessons, tests, chosen, run, hardware, progress, on_checkpoint)


def train_legd(
    scenarios: Iterable[tuple[NetworkLike, ServicesLike]] | None = None,
    out: PathLike | None = None,
    *,
    held_out: Iterable[tuple[NetworkLike, ServicesLike]] | None = None,
    device: str = "auto",
    threads: int = 1,
    progress: Callable[[int, int], object] | None = None,
    on_checkpoint: Callable[[dict[str, Any]], object] | None = None,
    **settings: Unpack[legd_settings.LegdSettings],
) -> Trained:
    """Train a segment-drawing model on (network, services) pairs, or on generated ones.

    `out` and `held_out` are as in `train_sirl`. `settings` are those of
    `netcordon.segments.legd.settings.Settings`.
    """
    chosen = legd_settings.Settings(**settings)
    folder, hardware, threads = _check_place(out, device, threads)

    def read(pairs: Iterable[tuple[NetworkLike, ServicesLike]]) -> list[curriculum.Scenario]:
        return [curriculum.Scenario(read_network(a), read_services(b).services) for a, b in pairs]

    given = None if scenarios is None else read(scenarios)
    given_tests = given if held_out is None else read(held_out)
    recipe = chosen.recipe
    if folder:
        recipe |= {
            name: "generated" if group is None else _digest(each[:2] for each in group)
            for name, group in (("scenarios", given), ("held_out", given_tests))
        }
    run = Run(folder, legd_model.KIND, recipe)
    run.resume()  # Another run's folder is refused now, since lessons take long to prepare.

    def prepare(group: list[curriculum.Scenario] | None, is_held_out: bool) -> list[Lesson]:
        generated = min(chosen.lessons, _HELD_OUT_LESSONS) if is_held_out else chosen.lessons
        count = generated if group is None else len(group)
        source = curriculum.generate_scenarios(chosen.seed, is_held_out) if group is None else group
        ready = []
        for lesson in islice(prepare_all(source, Options(chosen.seed, chosen.effort)), count):
            ready.append(lesson)
            if progress:
                progress(len(ready), count)
        return ready

    if not (lessons := prepare(given, is_held_out=False)):
        raise InputError(
            "no scenario has a service that can be served, so there is nothing to train on; see"
            " what `netcordon segment` says of them"
        )
    tests = lessons if given and held_out is None else prepare(given_tests, is_held_out=True)
    with using_threads(threads):
        return legd_training.train(lessons, tests, chosen, run, hardware, progress, on_checkpoint)


def _check_place(out: PathLike | None, device: str, threads: int) -> tuple[Path | None, Any, int]:
    """Check where a training is to run, before any time is spent on it."""
    hardware = find_device(device)
    threads = check_option("threads", threads, Annotated[Count, Field(ge=1, le=1024)])
    if folder := None if out is None else Path(out):
        require_folder(folder)
    return folder, hardware, threads


def _digest(scenarios: Iterable[tuple[Network, object]]) -> str:
    """Identify scenarios by their content, so that their files may move."""
    digest = hashlib.sha256()
    for network, demand in scenarios:
        digest.update(json.dumps(network.to_document(), default=str).encode())
        digest.update(repr(demand).encode())
    return digest.hexdigest()[:12]
