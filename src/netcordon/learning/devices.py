"""Where PyTorch computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch

from netcordon.errors import InputError
from netcordon.validation import check_option

Device = Literal["auto", "cpu", "cuda"]


def find_device(name: str) -> torch.device:
    """Return the device of that name. "auto" is a GPU if there is one."""
    check_option("device", name, Device)
    if name == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available() and name == "cuda":
        raise InputError(
            "bad option: device is cuda, but PyTorch finds no GPU; install a CUDA build of"
            " PyTorch, or use cpu"
        )
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch's global generator for the length of a block, and then put it back."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed % 2**63)
        yield


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Set PyTorch's threads for the length of a block."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
