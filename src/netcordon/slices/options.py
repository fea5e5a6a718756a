"""The settings of a placement run."""

from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from pydantic import Field, StrictBool

from netcordon.validation import Amount, Count, Effort, PathText, Positive, check_fields


@dataclass(frozen=True)
class Options:
    """What every slice solver may be told. A solver ignores what does not apply to it."""

    seed: Count = 0
    colocate: StrictBool = False
    """Let nodes of one request share a host."""
    effort: Effort = 1.0
    """Scales the steps that `search` and `exact` may take."""
    isolation: Annotated[Amount, Field(le=1000)] = 1.0
    """Scales the price of sharing a node with other slices. At 0, only resources count."""
    reserve: StrictBool = True
    """Let `search`, on a congested network, decline a slice that would crowd out several others."""
    time_limit: Positive | None = None
    """Seconds for one request. With a limit, results may depend on the machine's speed."""
    model: PathText | None = None
    """A weights file for `sirl` or `sirl-plus`, in place of the shipped one."""

    def __post_init__(self) -> None:
        check_fields(self)


class PlacementSettings(TypedDict, total=False):
    """The same as keyword arguments, for type checkers and editors."""

    seed: int
    colocate: bool
    effort: float
    isolation: float
    reserve: bool
    time_limit: float | None
    model: Any  # A path, as text or as an object.
