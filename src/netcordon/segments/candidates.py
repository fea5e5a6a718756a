"""The providers and links that one service could use, or why it has none."""

from dataclasses import dataclass
from itertools import pairwise
from math import erfc, inf, sqrt
from typing import NamedTuple

import numpy as np

from netcordon.network.model import Floats, Indices
from netcordon.network.supply import NO_LINKS
from netcordon.segments.kernels.state import SLACK
from netcordon.segments.providers import Providers
from netcordon.segments.services import Service, Step
from netcordon.validation import suggest


class Hop(NamedTuple):
    """The candidate links from one step to the next. Times are in ms, for a load of 1."""

    sources: Indices
    targets: Indices
    shared: Floats
    fixed: Floats
    success: Floats


@dataclass(frozen=True)
class Candidates:
    """Only what lies on some chain that would be within the limit if it were alone.

    So that every choice is a link, a one-step service gets a second step of phantoms, one for each
    provider, numbered from the network's size on.
    """

    hops: list[Hop]
    work: list[Floats]
    """For each step, the ms that each node (phantoms too) would spend on one chain."""


class Unservable(Exception):
    """A service has no chain at all. The message says why."""


def find_candidates(providers: Providers, service: Service, keep_slow: bool = False) -> Candidates:
    """Return a service's candidates, or raise Unservable. It takes O(steps x trust pairs).

    Where only the mean latency is limited, slow chains have a use: `keep_slow`.
    """
    count = len(providers.network.ids)
    work = [_work(providers, service, position) for position in range(len(service.steps))]
    if len(work) == 1:
        nodes = np.flatnonzero(work[0] < inf)
        instant = np.zeros(len(nodes))
        hops = [Hop(nodes, nodes + count, instant, instant, instant + 1)]
        work.append(np.zeros(2 * count))
    else:
        hops = [_hop(providers, service, i, *ends) for i, ends in enumerate(pairwise(work))]
    return Candidates(_on_quick_chains(service, hops, work, keep_slow), work)


def _name(service: Service, position: int) -> str:
    return f"step {position + 1} ({service.steps[position].type!r})"


def _work(providers: Providers, service: Service, position: int) -> Floats:
    """Return the ms that each node takes for a step: infinite if it may not serve it."""
    network, step, name = providers.network, service.steps[position], _name(service, position)
    nodes = providers.by_type.get(str(step.type))
    if nodes is None:
        fix = suggest(step.type, providers.by_type)
        raise Unservable(f"{name} has no provider: no node has that type{fix}")
    if not len(nodes := nodes[~network.quarantined[nodes]]):
        raise Unservable(f"{name} has no provider: every node of that type is quarantined")
    if not len(trusted := nodes[providers.best_trust[nodes] >= service.min_trust]):
        best = providers.best_trust[nodes].max()
        found = f"the highest is {best:g}" if best >= 0 else "none is in the network's trust list"
        raise Unservable(
            f"{name} has no provider with a trusted pair: min_trust is {service.min_trust:g},"
            f" and {found}"
        )
    work = np.full(2 * len(network.ids), inf)
    if step.work is None:
        work[trusted] = 0
        return work
    network.require_cpu(trusted)
    if not len(able := trusted[network.cpu[trusted] > 0]):
        raise Unservable(f"{name} has no provider: none that is trusted has any CPU")
    work[able] = 1000 * step.work / network.cpu[able]
    return work


def _hop(
    providers: Providers, service: Service, position: int, senders: Floats, receivers: Floats
) -> Hop:
    step: Step = service.steps[position]
    name = f"the hop from {_name(service, position)} to {_name(service, position + 1)}"
    pairs, trust = providers.network.trust_pairs, providers.network.trust
    sends, receives = (senders < inf)[pairs], (receivers < inf)[pairs]
    forward, backward = sends[:, 0] & receives[:, 1], sends[:, 1] & receives[:, 0]
    pairs = np.concatenate([pairs[forward], pairs[backward, ::-1]])
    trust = np.concatenate([trust[forward], trust[backward]])
    if not (trusted := trust >= service.min_trust).any():
        found = f"the highest is {trust.max():g}" if len(trust) else "no such pair is listed"
        raise Unservable(
            f"{name} has no trusted pair: min_trust is {service.min_trust:g}, and {found}"
        )
    pairs, trust = pairs[trusted], trust[trusted]
    shared = fixed = np.zeros(len(pairs))
    if step.payload is not None:
        shared, fixed = providers.transfer(pairs, step.payload)
    if (shared == inf).all():
        is_radio = providers.network.graph.get("radio")
        way = "radio signal" if is_radio else "physical path"
        fix = "" if is_radio or len(providers.network.links) else f": {NO_LINKS}"
        raise Unservable(f"{name} has trusted pairs, but no {way} between any of them{fix}")
    success = _normal_cdf((trust - step.threshold.mean) / step.threshold.sd)
    return Hop(pairs[:, 0], pairs[:, 1], shared, fixed, success)


def _normal_cdf(scores: Floats) -> Floats:
    # Importing SciPy's takes longer than most repairs.
    doubled: Floats = np.fromiter(map(erfc, (scores * -sqrt(0.5)).tolist()), float, len(scores))
    return doubled / 2


def _on_quick_chains(
    service: Service, hops: list[Hop], work: list[Floats], keep_slow: bool
) -> list[Hop]:
    earliest = [work[0]]
    for position, hop in enumerate(hops):
        arrival = np.full(len(work[0]), inf)
        np.minimum.at(arrival, hop.targets, earliest[-1][hop.sources] + hop.shared + hop.fixed)
        earliest.append(arrival + work[position + 1])
        if arrival.min() == inf:
            raise Unservable(
                f"no trusted chain reaches {_name(service, position + 1)}: the providers that have"
                " a trusted pair with it have none with the step before them"
            )
    limit = (service.max_latency or inf) * SLACK
    if (best := earliest[-1].min()) > limit:
        raise Unservable(
            f"the best latency of any chain is {best:.6g} ms, over max_latency"
            f" {service.max_latency:g}"
        )
    kept, remaining = [], work[-1]
    for position, hop in reversed(list(enumerate(hops))):
        onward = hop.shared + hop.fixed + remaining[hop.targets]
        through = earliest[position][hop.sources] + onward
        is_quick = ((through <= limit) | keep_slow) & (through < inf)
        kept.append(Hop._make(np.asarray(column)[is_quick] for column in hop))
        remaining = np.full(len(remaining), inf)
        np.minimum.at(remaining, hop.sources, onward)
        remaining += work[position]
    return kept[::-1]
