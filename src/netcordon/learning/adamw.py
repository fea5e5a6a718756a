"""AdamW without `torch.optim.Optimizer`, whose first use takes seconds to import a compiler."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    """Holds the state for PyTorch's own fused update, laid out as an Optimizer's is."""

    def __init__(
        self, parameters: Iterable[Tensor], betas: tuple[float, float], weight_decay: float
    ) -> None:
        self._parameters, self._betas, self._weight_decay = list(parameters), betas, weight_decay
        self._state = {
            position: {
                "step": each.new_zeros(()),
                "exp_avg": torch.zeros_like(each),
                "exp_avg_sq": torch.zeros_like(each),
            }
            for position, each in enumerate(self._parameters)
        }

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Follow the gradients, which every parameter must have."""
        states = self._state.values()
        adamw(
            self._parameters,
            [each.grad for each in self._parameters if each.grad is not None],
            exp_avgs=[each["exp_avg"] for each in states],
            exp_avg_sqs=[each["exp_avg_sq"] for each in states],
            max_exp_avg_sqs=[],
            state_steps=[each["step"] for each in states],
            fused=True,
            amsgrad=False,
            beta1=self._betas[0],
            beta2=self._betas[1],
            lr=learning_rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def state_dict(self) -> dict[str, Any]:
        return {"state": self._state}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for position, tensors in state_dict["state"].items():
            for name, tensor in tensors.items():
                self._state[position][name].copy_(tensor)
