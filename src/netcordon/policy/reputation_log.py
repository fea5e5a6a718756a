"""Mutual trust from a whole log of ratings."""

from dataclasses import dataclass, field
from typing import Any

from netcordon.formats.ratings import Ratings
from netcordon.policy.reputation import Opinion, Report, Scheme
from netcordon.validation import Id


@dataclass(frozen=True)
class TrustTable:
    """Mutual trust by pair. `nodes` has everyone in the log, also those left in no pair."""

    nodes: tuple[Id, ...] = field(repr=False)
    pairs: dict[tuple[Id, Id], float] = field(repr=False)
    notes: tuple[str, ...] = ()

    def to_document(self) -> dict[str, Any]:
        """Return node-link data, whose `trust` can also go into another network's."""
        return {
            "nodes": [{"id": name} for name in self.nodes],
            "trust": [{"source": a, "target": b, "trust": t} for (a, b), t in self.pairs.items()],
        }


def replay(log: Ratings, scheme: Scheme, prior: float, one_way: bool) -> TrustTable:
    """Give each rating to the scheme in turn, and each pair the lower of its two directions."""
    stranger = Opinion(prior, prior, {})
    opinions: dict[tuple[Id, Id], Opinion] = {}
    for source, target, score, time in log.ratings:
        opinion = opinions.setdefault((source, target), stranger)
        if score:
            opinions[source, target] = scheme(opinion, Report(score > 0, abs(score), time))

    pairs, unanswered = {}, 0
    for (source, target), opinion in opinions.items():
        if answer := opinions.get((target, source)):
            pairs[min(source, target), max(source, target)] = min(opinion.trust, answer.trust)
        elif one_way or opinion.trust < prior:
            pairs[min(source, target), max(source, target)] = opinion.trust
        else:  # Or anyone could join a pair just by praising its other end.
            unanswered += 1
    notes = log.notes
    if unanswered:
        notes += (f"pairs left out, as only one side vouched (--one-way keeps them): {unanswered}",)
    nodes = sorted({node for pair in opinions for node in pair})
    return TrustTable(tuple(nodes), dict(sorted(pairs.items())), notes)
