"""The settings of a segmentation run."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from pydantic import StrictBool

from netcordon.segments.legd.options import LegdOptions
from netcordon.validation import Amount, Count, Effort


@dataclass(frozen=True)
class Options(LegdOptions):
    """What every segment solver may be told. A solver ignores what does not apply to it."""

    seed: Count = 0
    effort: Effort = 1.0
    """Scales the steps that `search` takes."""
    change_cost: Amount = 2.0
    """In maintenance, the utility that each edit must gain."""
    paper: StrictBool = False
    """The LEGD paper's rules, for its experiments: no trust floor, and a limit on mean latency."""

    def recorded(self, is_maintaining: bool) -> dict[str, Any]:
        """Return what a plan says of its options: two always, and others that were changed."""
        chosen, usual = asdict(self), {each.name: each.default for each in fields(self)}
        always = ("effort", "change_cost") if is_maintaining else ("effort",)
        names = (name for name in chosen if name in always or chosen[name] != usual[name])
        return {name: chosen[name] for name in names if name not in ("seed", "llm_url")}
