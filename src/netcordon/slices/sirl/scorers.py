"""A weights file as a function that scores an agent's rows."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from netcordon.compiled import Records
from netcordon.errors import InputError
from netcordon.learning.weights import Weights, read_weights
from netcordon.network.model import Network
from netcordon.slices.sirl.models import MODELS, Model
from netcordon.slices.sirl.topology import structure

KIND = "sirl"

Scorer = Callable[[Records, Records], Records]
"""Takes the rows' features and which rows are open."""


def load_agent(solver: str, model: str | None, network: Network) -> tuple[Model, Scorer]:
    """Return the agent in the file `model`, or the one shipped for the solver."""
    path = Path(model) if model else Path(__file__).with_name("weights") / f"{solver}.safetensors"
    weights = read_weights(path, KIND)
    if (name := str(weights.about.get("agent"))) not in MODELS:
        raise InputError(f"{path}: is for the unknown agent {name!r}; upgrade netcordon")
    agent = MODELS[name]
    if (fitting := "sirl-plus" if agent.is_shortlisted else "sirl") != solver:
        raise InputError(f"{path}: holds the agent {name}; use it with the solver {fitting}")
    if agent.encoder == "dense":
        return agent, _with_numpy(agent, weights, path)
    return agent, _with_torch(agent, weights, path, network)


def _with_numpy(model: Model, weights: Weights, path: Path) -> Scorer:
    """Repeat `Policy.scores`, since PyTorch takes longer to import than most runs take in all."""
    shapes: dict[str, tuple[int, ...]] = {
        "first.weight": (model.width, len(model.features)),
        "first.bias": (model.width,),
        "second.weight": (model.width, model.width),
        "second.bias": (model.width,),
        "score.weight": (1, model.width),
    }
    actor = {name: each for name, each in weights.arrays.items() if not name.startswith("critic")}
    Weights(KIND, actor).require_shapes(shapes, path)
    first, first_bias, second, second_bias, last = (
        np.ascontiguousarray(actor[name].T, np.float32) for name in shapes
    )

    def score(features: Records, is_open: Records) -> Records:
        hidden = np.maximum(features.dot(first) + first_bias, 0)
        # Not BLAS, whose rounding varies with a row's place and so would break ties unevenly.
        return np.einsum("rh,h->r", np.maximum(hidden.dot(second) + second_bias, 0), last[:, 0])

    return score


def _with_torch(model: Model, weights: Weights, path: Path, network: Network) -> Scorer:
    import torch

    from netcordon.learning.checkpoints import arrays_of, load_arrays
    from netcordon.learning.devices import using_threads
    from netcordon.slices.sirl.policy import Observation, new_policy

    policy, count = new_policy(model, 0).requires_grad_(False), len(network.ids)
    weights.require_shapes({name: each.shape for name, each in arrays_of(policy).items()}, path)
    load_arrays(policy, weights.arrays)
    fixed = torch.tensor([count]), torch.from_numpy(structure(network, model, count)[None])

    def score(features: Records, is_open: Records) -> Records:
        rows = torch.from_numpy(features[None]), torch.from_numpy(is_open[None])
        with using_threads(1):
            return policy.scores(Observation(*rows, *fixed))[0].numpy()

    return score
