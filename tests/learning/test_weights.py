import numpy as np
import pytest
import torch
from safetensors.numpy import save

from netcordon import InputError
from netcordon.learning import weights
from netcordon.learning.checkpoints import pack, unpack
from netcordon.learning.devices import find_device
from netcordon.learning.weights import Weights, read_weights, write_bytes

GOOD = Weights("toy", {"w": np.arange(6.0).reshape(2, 3).T}, {"seed": 1})


def test_weights_come_back_as_written(tmp_path):
    write_bytes(GOOD.to_bytes(), tmp_path / "new" / "file")
    found = read_weights(tmp_path / "new" / "file", "toy")
    assert (found.about, found.arrays["w"].tolist()) == ({"seed": 1}, [[0, 3], [1, 4], [2, 5]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read: No such file"),
        (b"", "not a weights file"),
        (GOOD.to_bytes()[:-1], "not a weights file"),
        (save({"w": np.ones(1)}), "not a weights file"),
        (save({"w": np.ones(1)}, {"netcordon": "[]"}), "not a weights file"),
        (Weights("other", {}).to_bytes(), "of the kind 'other'"),
        (Weights("toy", {"w": np.array([np.nan])}).to_bytes(), "'w' holds NaN"),
    ],
)
def test_a_bad_file_is_refused(content, message, tmp_path):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_weights(tmp_path / "file", "toy")


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(weights, "FORMAT", 2)
        write_bytes(GOOD.to_bytes(), tmp_path / "file")
    with pytest.raises(InputError, match="upgrade netcordon"):
        read_weights(tmp_path / "file", "toy")


def test_a_restored_optimiser_takes_the_same_next_step():
    def step(module, optimiser):
        optimiser.zero_grad()
        module(torch.ones(2)).square().sum().backward()
        optimiser.step()

    modules = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2)
    first, second = ((each, torch.optim.Adam(each.parameters(), 0.3)) for each in modules)
    step(*first)
    assert unpack(pack(*first, GOOD.arrays), *second).keys() == {"w"}
    step(*first)
    step(*second)
    assert torch.equal(modules[0].weight, modules[1].weight)


def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert find_device("auto").type == "cpu"
    with pytest.raises(InputError, match="finds no GPU"):
        find_device("cuda")
