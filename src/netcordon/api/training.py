"""Training an agent."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Unpack

from pydantic import Field, StrictBool

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, require_folder
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.learning.devices import find_device, using_threads
from netcordon.learning.runs import Run, Trained
from netcordon.slices.sirl.curriculum import generate_scenarios
from netcordon.slices.sirl.environments import Scenario
from netcordon.slices.sirl.scorers import KIND
from netcordon.slices.sirl.settings import Settings, TrainingSettings
from netcordon.slices.sirl.training import train
from netcordon.validation import Count, check_option

Pairs = Iterable[tuple[NetworkLike, WorkloadLike]]

_HELD_OUT = 32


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
    chosen, hardware = Settings(**settings), find_device(device)
    threads = check_option("threads", threads, Annotated[Count, Field(ge=1, le=1024)])
    colocate = check_option("colocate", colocate, StrictBool)
    if folder := None if out is None else Path(out):
        require_folder(folder)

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
        recipe |= {"scenarios": _digest(lessons), "held_out": _digest(tests)}
    run = Run(folder, KIND, recipe)
    with using_threads(threads):
        return train(lessons, tests, chosen, run, hardware, progress, on_checkpoint)


def _digest(scenarios: Sequence[Scenario]) -> str:
    """Identify scenarios by their content, so that their files may move."""
    digest = hashlib.sha256()
    for network, workload, _ in scenarios:
        digest.update(json.dumps(network.to_document(), default=str).encode())
        digest.update(repr(workload.requests).encode())
    return digest.hexdigest()[:12]
