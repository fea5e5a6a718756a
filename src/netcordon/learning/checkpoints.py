"""A module and its optimiser as plain arrays, and back."""

import torch

from netcordon.learning.weights import Arrays


def arrays_of(module: torch.nn.Module) -> Arrays:
    """Return a copy of a module's weights."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_arrays(module: torch.nn.Module, arrays: Arrays) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def pack(module: torch.nn.Module, optimiser: torch.optim.Optimizer, best: Arrays) -> Arrays:
    """Return all that a checkpoint holds: the weights, their optimiser, and the best weights."""
    moments = {
        f"{position}/{name}": tensor.cpu().numpy()
        for position, state in optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }
    parts = {"latest": arrays_of(module), "optimiser": moments, "best": best}
    return {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}


def unpack(arrays: Arrays, module: torch.nn.Module, optimiser: torch.optim.Optimizer) -> Arrays:
    """Restore a module and its optimiser from what `pack` gave, and return the best weights."""
    load_arrays(module, _part(arrays, "latest"))
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, array in _part(arrays, "optimiser").items():
        position, name = key.split("/")
        state.setdefault(int(position), {})[name] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return _part(arrays, "best")


def _part(arrays: Arrays, part: str) -> Arrays:
    prefix = f"{part}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
