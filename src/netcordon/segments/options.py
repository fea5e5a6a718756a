"""The settings of a segmentation run."""

from dataclasses import dataclass

from netcordon.validation import Amount, Count, Effort, check_fields


@dataclass(frozen=True)
class Options:
    """What every segment solver may be told. A solver ignores what does not apply to it."""

    seed: Count = 0
    effort: Effort = 1.0
    """Scales the steps that `search` takes."""
    change_cost: Amount = 2.0
    """In maintenance, the utility that each edit must gain."""

    def __post_init__(self) -> None:
        check_fields(self)
