"""The settings of a training run."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from netcordon.segments.legd.options import AgentKeywords, AgentOptions
from netcordon.validation import Count, Effort, Positive

Width = Annotated[Count, Field(ge=4, le=512, multiple_of=4)]
Depth = Annotated[Count, Field(ge=1, le=32)]
Steps = Annotated[Count, Field(ge=1, le=1000)]
_Rate = Annotated[Positive, Field(le=1)]
_Several = Annotated[Count, Field(ge=1, le=4096)]

Method = Literal["warm-start", "policy-gradient", "plain"]
NoiseKind = Literal["marginal", "uniform"]

WARM_START, POLICY_GRADIENT, PLAIN = "warm-start", "policy-gradient", "plain"


@dataclass(frozen=True, kw_only=True)
class Settings(AgentOptions):
    """Everything that shapes the weights, apart from the scenarios."""

    method: Method = "warm-start"
    """Copy `search` first; use the paper's gradient alone; or do that in one step with no noise."""
    seed: Count = 0
    lessons: Annotated[Count, Field(ge=1, le=10**6)] = 20_000
    """How many scenarios to generate, if none are given."""
    imitation: Count = 14_000
    """In a warm start, the updates that only copy `search`."""
    effort: Effort = 0.15
    """That of `search`, in making the plans to copy."""
    epochs: Count = 1600
    """The updates by the eager policy gradient."""
    group: _Several = 16
    """The scenarios in each of those. An update by imitation takes four times as many."""
    trajectories: Annotated[_Several, Field(ge=2)] = 8
    """For each scenario in an epoch."""
    imitation_rate: _Rate = 0.003
    learning_rate: _Rate = 0.0005
    """AdamW's, in the policy gradient. Both rates fall to zero over the end of their phase."""
    steps: Steps = 30
    noise: NoiseKind = "marginal"
    width: Width = 48
    depth: Depth = 5
    checkpoints: _Several = 10
    """In each phase. Each is a point on the learning curve, where the agent revises the filters."""

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings as JSON data. Weights get shared, and a run may resume on a new server."""
        private = ("llm_url", "llm_timeout")
        return {name: each for name, each in asdict(self).items() if name not in private}


class LegdSettings(AgentKeywords, total=False):
    """The same as keyword arguments, for type checkers and editors."""

    method: Method
    seed: int
    lessons: int
    imitation: int
    effort: float
    epochs: int
    group: int
    trajectories: int
    imitation_rate: float
    learning_rate: float
    steps: int
    noise: NoiseKind
    width: int
    depth: int
    checkpoints: int
