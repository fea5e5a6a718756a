"""How reports of good and bad interactions move one node's trust in another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from netcordon.errors import InputError
from netcordon.plugins import find_solver
from netcordon.validation import Amount, Positive, Share, check_fields, validate

DAY = 86_400.0
SCHEMES = {"reputation": f"{__name__}:Reputation"}

# Without limits, a long good record would hide an attack, and a bad one could never be lived down.
_MOST_GOOD, _MOST_BAD = 20.0, 100.0
_PROBATION = 3.0
_HALF_LIVES_FORGIVEN = 0.25


class Report(NamedTuple):
    """One node's account of an interaction with another. `time` is in seconds."""

    is_good: bool
    weight: float
    time: float


@dataclass(frozen=True)
class Opinion:
    """What one node thinks of another. `memory` is the scheme's own JSON data, empty at first."""

    prior: Share
    trust: Share
    memory: Mapping[str, Any]


Scheme = Callable[[Opinion, Report], Opinion]
"""Returns an opinion after a report. Nothing else calls it, so time alone changes no trust."""

SchemeLike = str | Scheme | type[Any]


@dataclass(frozen=True)
class Reputation:
    """A beta reputation, in which trust is the good share of the evidence, the prior included.

    >>> opinion = Opinion(prior=0.9, trust=0.9, memory={})
    >>> Reputation()(opinion, Report(is_good=False, weight=1, time=0)).trust
    0.5625
    """

    half_life: Positive = 7.0
    """In days."""
    prior_weight: Positive = 5.0
    """How many good reports the prior is worth."""
    bad_weight: Amount = 3.0
    """How many good reports a bad one is worth."""

    def __post_init__(self) -> None:
        check_fields(self)

    def __call__(self, opinion: Opinion, report: Report) -> Opinion:
        memory, now, half_life = opinion.memory, report.time, self.half_life * DAY
        good = memory.get("good", 0.0) * 0.5 ** (max(now - memory.get("time", now), 0) / half_life)
        bad, faded_until = memory.get("bad", 0.0), min(memory.get("faded_until", now), now)
        if report.is_good:
            # Bad evidence fades only as far as good reports vouch for the time since. Otherwise a
            # long silence, or a jump of the clock, would let one report wipe it out.
            vouched = min(report.weight, 1)
            span = min(now - faded_until, vouched * _HALF_LIVES_FORGIVEN * half_life)
            bad, faded_until = bad * 0.5 ** (span / half_life), faded_until + span
            good = min(good + report.weight, _MOST_GOOD)
            probation = max(memory.get("probation", 0.0) - vouched, 0.0)
        else:
            bad, faded_until = min(bad + self.bad_weight * report.weight, _MOST_BAD), now
            probation = _PROBATION

        share = (self.prior_weight * opinion.prior + good) / (self.prior_weight + good + bad)
        trust = opinion.trust
        if not report.is_good:
            trust = min(trust, round(share, 6))
        elif not probation:
            trust = max(trust, round(share, 6))
        evidence = {"good": good, "bad": bad, "probation": probation}
        return Opinion(opinion.prior, trust, evidence | {"time": now, "faded_until": faded_until})


_OPINION = TypeAdapter(Opinion)


def find_scheme(scheme: SchemeLike) -> tuple[str, Scheme]:
    """Return a scheme's name, and the scheme with its answers checked. A class is made once."""
    try:
        name, found = find_solver(scheme, SCHEMES)
    except InputError as error:
        raise InputError(str(error).replace("solver", "trust scheme", 1)) from None
    update = found() if isinstance(found, type) else found
    if type(update) is Reputation:
        return "reputation", update

    def checked(opinion: Opinion, report: Report) -> Opinion:
        answer = update(opinion, report)
        fields = vars(answer) if isinstance(answer, Opinion) else answer
        return validate(_OPINION, fields, f"the answer of trust scheme {name!r}")

    return name, checked
