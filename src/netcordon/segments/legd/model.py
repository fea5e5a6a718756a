"""A denoiser with its noise: drawing plans from it, and keeping it in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from netcordon.learning.checkpoints import load_arrays
from netcordon.learning.devices import seeded
from netcordon.learning.weights import Weights, read_weights
from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.legd.batches import Batch, in_batches
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.noise import Noise
from netcordon.segments.legd.settings import Depth, Steps, Width
from netcordon.segments.legd.transformer import Conditions, Denoiser
from netcordon.validation import Share, validate

KIND = "legd"
SHIPPED = Path(__file__).with_name("weights") / "legd.safetensors"
CPU = torch.device("cpu")


class Shape(TypedDict):
    width: Width
    depth: Depth
    steps: Steps
    density: Annotated[Share, Field(lt=1)]


_SHAPE = TypeAdapter(Shape)


class Trajectories(NamedTuple):
    states: Flags
    """The arcs selected at each step. Row 0 is the sample."""
    confidence: Floats
    """The last log-odds of each arc."""


@dataclass(frozen=True)
class Model:
    denoiser: Denoiser
    noise: Noise
    device: torch.device = CPU

    @torch.inference_mode()
    def draw(self, batch: Batch, rng: np.random.Generator) -> Trajectories:
        """Denoise every graph of a batch on its own, from noise alone, with no repair."""
        noise, conditions = self.noise, self.denoiser.condition(batch)
        states = np.empty((noise.steps + 1, len(batch.is_free)), np.bool_)
        states[-1] = noise.corrupt(batch.is_free, noise.steps, rng)
        for step in range(noise.steps, 0, -1):
            logits = self.predict(batch, conditions, states[step], step)
            chances = noise.posterior(step, states[step], (1 + np.tanh(logits / 2)) / 2)
            states[step - 1] = rng.random(len(chances)) < chances
        return Trajectories(states, logits)

    def sample(self, graphs: Sequence[Graph], rng: np.random.Generator) -> list[Indices]:
        """Return the links of one sample on each graph."""
        plans: list[Indices] = []
        for batch in in_batches(graphs, self.device):
            states, confidence = self.draw(batch, rng)
            plans += map(Graph.candidates, batch.graphs, *map(batch.split, (states[0], confidence)))
        return plans

    def predict(self, batch: Batch, conditions: Conditions, noisy: Flags, step: int) -> Floats:
        """Return each arc's log-odds of being in the clean plan."""
        logits = self.denoiser(batch, conditions, batch.read(noisy, self.noise.retained[step]))
        return np.array(np.nan_to_num(logits.cpu().numpy()), np.float64)


def new_model(shape: Shape, seed: int = 0, device: torch.device = CPU) -> Model:
    """Return an untrained model, leaving PyTorch's global generator as it was."""
    with seeded(seed):
        denoiser = Denoiser(shape["width"], shape["depth"])
    return Model(denoiser.to(device), Noise(shape["steps"], shape["density"]), device)


def read_model(path: str | Path | None = None) -> Model:
    """Return the model in a weights file, by default the shipped one."""
    path = Path(path or SHIPPED)
    return model_from(read_weights(path, KIND), path)


def model_from(weights: Weights, path: Path) -> Model:
    model = new_model(validate(_SHAPE, weights.about, str(path)))
    shapes = {name: tuple(each.shape) for name, each in model.denoiser.state_dict().items()}
    weights.require_shapes(shapes, path)
    load_arrays(model.denoiser, weights.arrays)
    return model
