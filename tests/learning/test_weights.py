import numpy as np
import pytest
import torch
from safetensors.numpy import save
from safetensors.torch import save as save_tensors

from netcordon import InputError
from netcordon.learning import weights
from netcordon.learning.adamw import AdamW
from netcordon.learning.checkpoints import Checkpoints
from netcordon.learning.devices import find_device
from netcordon.learning.runs import CHECKPOINT, Run
from netcordon.learning.weights import Weights, read_weights, write_bytes

EIGHT_BITS = torch.ones(1).to(torch.float8_e4m3fn)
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
        (save({}, {"netcordon": '{"format": Infinity}'}), "not a weights file"),
        pytest.param(save({}, {"netcordon": "[" * 200_000}), "not a weights file", id="nested"),
        (save_tensors({"w": EIGHT_BITS}, {"netcordon": "{}"}), "not a weights file"),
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


def test_a_restored_optimiser_steps_as_pytorchs_own_does(tmp_path):
    def descend(module):
        module.zero_grad()
        module(torch.ones(2)).square().sum().backward()

    def restore(module):
        optimiser = AdamW(module.parameters(), (0.9, 0.98), 0.1)
        return optimiser, Checkpoints(Run(tmp_path, "toy", {}), module, optimiser, dict, len)

    first, second, usual = (torch.nn.Linear(2, 2) for _ in range(3))
    usual.load_state_dict(first.state_dict())
    theirs = torch.optim.AdamW(usual.parameters(), 0.3, (0.9, 0.98), weight_decay=0.1, fused=True)
    for module in (first, second):
        ours, saved = restore(module)
        descend(module)
        ours.step(0.3)
        saved.add({})
        descend(usual)
        theirs.step()
    assert torch.equal(second.weight, usual.weight)


def test_a_checkpoint_without_its_recipe_is_refused(tmp_path):
    write_bytes(Weights("toy checkpoint", {}, {"recipe": 1}).to_bytes(), tmp_path / CHECKPOINT)
    with pytest.raises(InputError, match="is damaged"):
        Run(tmp_path, "toy", {"seed": 0}).resume()


def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert find_device("auto").type == "cpu"
    with pytest.raises(InputError, match="finds no GPU"):
        find_device("cuda")
