"""One pair's stored trust: its prior, what each side has made of it, and the mutual result."""

from typing import Any

from netcordon.controller.batches import Document
from netcordon.policy.reputation import Opinion, Report, Scheme
from netcordon.validation import Id


def new_pair(source: Id, target: Id, trust: float, is_set: bool = False) -> Document:
    """Return a pair with no reports. Trust that `is_set` outright is a ceiling for later ones."""
    record = {"source": source, "target": target, "trust": trust, "prior": trust}
    return record | {"set": True} if is_set else record


def reported(pair: Document, rater: str, report: Report, scheme: tuple[str, Scheme]) -> Document:
    """Return a pair after a report by one of its nodes, which moves only that node's opinion."""
    (name, update), opinions = scheme, pair.get("opinions", {})
    held = opinions.get(rater, {"trust": pair["prior"]})
    if held.get("scheme") == name:
        before = Opinion(held["prior"], held["trust"], held["memory"])
    else:  # Another scheme's memory means nothing to this one, but its verdict stands.
        before = Opinion(held["trust"], held["trust"], {})
    after = vars(update(before, report)) | {"scheme": name}
    return _settled({**pair, "opinions": opinions | {rater: after}})


def with_prior(pair: Document, prior: float) -> Document:
    """Return a pair with a new prior, which lifts nothing that reports or an operator lowered."""
    if pair.get("set"):
        prior = min(prior, pair["prior"])
    limit = prior if prior < pair["prior"] else 1
    opinions = {
        rater: held | {"prior": prior, "trust": min(held["trust"], limit)}
        for rater, held in pair.get("opinions", {}).items()
    }
    return _settled({**pair, "prior": prior} | ({"opinions": opinions} if opinions else {}))


def _settled(pair: dict[str, Any]) -> Document:
    directions = [held["trust"] for held in pair.get("opinions", {}).values()]
    if len(directions) < 2 or pair.get("set"):
        directions.append(pair["prior"])
    return pair | {"trust": min(directions)}
