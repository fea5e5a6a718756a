"""A training's checkpoints: its module and optimiser, its curve, and its best weights."""

from collections.abc import Callable
from typing import Any

import torch

from netcordon.learning.adamw import AdamW
from netcordon.learning.runs import Curve, Run, Trained
from netcordon.learning.weights import Arrays, Weights

Row = dict[str, Any]


def arrays_of(module: torch.nn.Module) -> Arrays:
    """Return a copy of a module's weights."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_arrays(module: torch.nn.Module, arrays: Arrays) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


class Checkpoints:
    """Restores the module and its optimiser if the run has a checkpoint.

    Attributes:
        curve: A row for each checkpoint so far.
        extras: Any arrays that the trainer wants kept with them.
    """

    def __init__(
        self,
        run: Run,
        module: torch.nn.Module,
        optimiser: torch.optim.Optimizer | AdamW,
        describe: Callable[[Row], dict[str, Any]],
        merit: Callable[[Row], Any],
        announce: Callable[[Row], object] | None = None,
    ) -> None:
        """`describe` gives the weights' `about`, from the row that has the highest `merit`."""
        self._run, self._module, self._optimiser = run, module, optimiser
        self._describe, self._merit, self._announce = describe, merit, announce
        self._best, self.curve, self.extras = arrays_of(module), Curve(), Arrays()
        if saved := run.resume():
            arrays, self.curve = saved
            self._best, self.extras = _part(arrays, "best"), _part(arrays, "extras")
            load_arrays(module, _part(arrays, "latest"))
            state: dict[int, dict[str, torch.Tensor]] = {}
            for key, array in _part(arrays, "optimiser").items():
                position, name = key.split("/")
                state.setdefault(int(position), {})[name] = torch.tensor(array)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def add(self, row: Row) -> None:
        """Save the module as it is now, with a row of figures on it."""
        self.curve.append(row)
        if self._best_row() == len(self.curve) - 1:
            self._best = arrays_of(self._module)
        self.finish()
        if self._announce:
            self._announce(row)

    def finish(self) -> Trained:
        """Write the run's files, and return the best weights."""
        moments = {
            f"{position}/{name}": tensor.cpu().numpy()
            for position, state in self._optimiser.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        latest, kept = arrays_of(self._module), self._best_row()
        parts = {"latest": latest, "optimiser": moments, "best": self._best, "extras": self.extras}
        arrays = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
        weights = Weights(self._run.kind, self._best, self._describe(self.curve[kept]))
        self._run.save(arrays, self.curve, weights)
        return Trained(weights, self.curve, kept)

    def _best_row(self) -> int:
        """Return the row with the highest merit, the latest among equals."""
        return max(reversed(range(len(self.curve))), key=lambda row: self._merit(self.curve[row]))


def _part(arrays: Arrays, part: str) -> Arrays:
    prefix = f"{part}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
