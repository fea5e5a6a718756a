"""A training run's folder, from which an interrupted run goes on."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.learning.weights import Arrays, Weights, read_weights, write_bytes

WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"

Curve = list[dict[str, Any]]
"""A row of figures for each checkpoint so far."""


@dataclass(frozen=True)
class Trained:
    """The outcome of a run. `curve[kept]` is the row of the weights that were kept."""

    weights: Weights
    curve: Curve = field(repr=False)
    kept: int


class Run:
    """The checkpoints of one training. With no folder, nothing is kept.

    `recipe` is JSON data on all that shapes the outcome, so that no other run is resumed by error.
    """

    def __init__(self, folder: Path | None, kind: str, recipe: dict[str, Any]) -> None:
        self.folder, self.kind = folder, kind
        self.recipe: dict[str, Any] = json.loads(json.dumps(recipe))

    def resume(self) -> tuple[Arrays, Curve] | None:
        """Return what was last saved, if anything was."""
        if self.folder is None or not (self.folder / CHECKPOINT).exists():
            return None
        found = read_weights(self.folder / CHECKPOINT, f"{self.kind} checkpoint")
        earlier, curve = found.about.get("recipe"), found.about.get("curve")
        if not (isinstance(earlier, dict) and isinstance(curve, list)):
            raise InputError(f"{self.folder / CHECKPOINT}: is damaged; choose another folder")
        for key, value in self.recipe.items():
            if earlier.get(key) != value:
                raise InputError(
                    f"{self.folder}: holds a run with {key} {earlier.get(key)!r}, not {value!r};"
                    " give the same settings to resume it, or choose another folder"
                )
        return found.arrays, curve

    def save(self, arrays: Arrays, curve: Curve, best: Weights) -> None:
        """Write a checkpoint, and the best weights so far, which can be used at once."""
        if self.folder is not None:
            about = {"recipe": self.recipe, "curve": curve}
            checkpoint = Weights(f"{self.kind} checkpoint", arrays, about)
            write_bytes(best.to_bytes(), self.folder / WEIGHTS)
            write_bytes(checkpoint.to_bytes(), self.folder / CHECKPOINT)
