"""The settings of a training run."""

from dataclasses import dataclass
from typing import Annotated, TypedDict

from pydantic import Field, StrictStr

from netcordon.errors import InputError
from netcordon.slices.sirl.models import find_model
from netcordon.validation import Amount, Count, Positive, Share, check_fields

_Some = Annotated[Count, Field(ge=1, le=10**9)]


@dataclass(frozen=True)
class Settings:
    """Everything that shapes the weights, apart from the scenarios."""

    agent: StrictStr = "sirl"
    """A row of `models.MODELS`."""
    seed: Count = 0
    episodes: Count = 2000
    """Of actor-critic. An episode is one pass through one scenario's requests."""
    imitation: Count = 0
    """Episodes of copying `search` before that. Only `sirl-plus` sees enough to do so."""
    environments: Annotated[Count, Field(ge=1, le=4096)] = 128
    """Stepped together. Scenarios are repeated to make up the number."""
    horizon: Annotated[Count, Field(ge=1, le=4096)] = 32
    """Steps of every environment between updates."""
    epochs: _Some = 2
    """Passes over those steps in one update."""
    minibatch: _Some = 512
    learning_rate: Annotated[Positive, Field(le=1)] = 0.003
    """Adam's, at the start of imitation and of actor-critic. It falls linearly through each."""
    discount: Share = 0.95
    """For each step. `sirl-plus` has none, and looks to the end of the request."""
    trace: Share = 0.9
    """The lambda of generalised advantage estimation."""
    clip: Positive = 0.2
    """An update gains nothing from changing an action's probability by more than this share."""
    entropy: Amount = 0.01
    """The reward for staying undecided, beside advantages of unit variance."""
    checkpoints: _Some = 10
    """In each of the two phases. Each is a point on the learning curve."""

    def __post_init__(self) -> None:
        check_fields(self)
        if not find_model(self.agent).is_shortlisted and self.imitation:
            raise InputError(f"bad option: {self.agent} cannot imitate search; use sirl-plus")


class TrainingSettings(TypedDict, total=False):
    """The same as keyword arguments, for type checkers and editors."""

    agent: str
    seed: int
    episodes: int
    imitation: int
    environments: int
    horizon: int
    epochs: int
    minibatch: int
    learning_rate: float
    discount: float
    trace: float
    clip: float
    entropy: float
    checkpoints: int
