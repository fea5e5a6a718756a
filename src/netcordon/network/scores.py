"""Mutual trust from one score for each host."""

from dataclasses import replace

import numpy as np

from netcordon.errors import InputError
from netcordon.network.build import MAX_TRUST_PAIRS
from netcordon.network.model import Floats, Network


def with_scores(network: Network, scores: Floats) -> Network:
    """Give each pair of scored nodes the lower of its scores, unless its trust is listed.

    A node whose score is NaN has only its listed pairs. Time and memory follow the pairs.
    """
    scored = ~np.isnan(scores)
    hosts = np.flatnonzero(scored)
    overrides = scored[network.trust_pairs].all(axis=1)
    count = len(hosts) * (len(hosts) - 1) // 2 + np.count_nonzero(~overrides)
    if count > MAX_TRUST_PAIRS:
        raise InputError(
            f"{network.source}: the trust scores of {len(hosts):,} hosts make {count:,} pairs, over"
            f" the limit of {MAX_TRUST_PAIRS:,}; score fewer hosts, or remove the column and list"
            " the pairs that matter in trust.csv"
        )
    unlisted = ~np.tri(len(hosts), dtype=np.bool_)
    low, high = np.sort(np.searchsorted(hosts, network.trust_pairs[overrides])).T
    unlisted[low, high] = False
    pairs = hosts[np.argwhere(unlisted)]

    notes = [f"pairs given the lower of their two hosts' trust scores: {len(pairs)}"]
    if overrides.any():
        notes.append(f"pairs whose listed trust overrides their scores: {overrides.sum()}")
    if not scored.all():
        notes.append(f"nodes with no trust score, trusted only where listed: {(~scored).sum()}")
    return replace(
        network,
        trust_pairs=np.vstack([network.trust_pairs, pairs]),
        trust=np.append(network.trust, np.minimum(scores[pairs[:, 0]], scores[pairs[:, 1]])),
        notes=(*network.notes, *notes),
    )
