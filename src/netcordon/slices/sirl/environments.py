"""A batch of environments, each a network with a stream of requests that starts over at its end."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import heappush, heapreplace
from typing import NamedTuple

import numpy as np

from netcordon.compiled import Records, compile_for, records
from netcordon.errors import InputError
from netcordon.heap import QUEUED
from netcordon.network.model import Indices, Network
from netcordon.slices.demand import encode
from netcordon.slices.kernels.state import CHOICE, CLAIM, NONE, WANTED_LINK, State, new_state
from netcordon.slices.requests import Workload
from netcordon.slices.sirl.eyes import count_rows, new_eyes
from netcordon.slices.sirl.kernels.batch import join, step_all
from netcordon.slices.sirl.kernels.stream import CURSOR, LISTED, REQUEST, RESET, Stream
from netcordon.slices.sirl.models import Model
from netcordon.slices.sirl.topology import structure

# Room is set aside for each request's paths; one whose links average more hops is refused.
MEAN_HOPS = 24


class Scenario(NamedTuple):
    network: Network
    workload: Workload
    colocate: bool = False


class Environments:
    """`features`, `is_open` and `cursors` have an entry for each, which `step` overwrites."""

    def __init__(self, scenarios: Sequence[Scenario], model: Model, seed: int = 0) -> None:
        self.scenarios, count = scenarios, len(scenarios)
        rows = count_rows(model, max(len(each.network.ids) for each in scenarios))
        longest = max(len(each.workload) for each in scenarios)
        # Scenarios that are one and the same are encoded once.
        distinct = {id(each): each for each in scenarios}
        encoded = {key: _encode(each, longest) for key, each in distinct.items()}
        states, streams = zip(*(encoded[id(each)] for each in scenarios), strict=True)
        eyes = [
            new_eyes(each.network, state, model, rows, np.random.default_rng(seed + position))
            for position, (each, state) in enumerate(zip(scenarios, states, strict=True))
        ]
        beams, sights = zip(*eyes, strict=True)
        self._arrays, self._starts = zip(*map(join, (states, beams, sights, streams)), strict=True)
        arguments: tuple[Records, ...] = (*self._arrays, self._starts)
        self._step: Callable[[Indices], None] = partial(
            compile_for(step_all, *arguments, np.zeros(0, np.int64)), *arguments
        )

        sight, stream = self._arrays[2:]
        self.features: Records = sight.features.reshape(count, rows, -1)
        self.is_open: Records = sight.is_open.reshape(count, rows)
        self.rows: Records = sight.rows.reshape(count, rows)
        self.gauges: Records = sight.gauge
        self.cursors: Records = stream.cursor
        self.structure = np.stack([structure(each.network, model, rows) for each in scenarios])
        self.lengths = np.array([len(each.workload) for each in scenarios])
        penalties = np.array([each.requests["penalty"].mean() for each in streams])
        self.reward_scale = np.ones(count) if model.is_shortlisted else 1 / penalties
        """Makes every scenario's rewards weigh alike, whatever its size and units."""
        self.reset()

    def reset(self) -> None:
        self._step(np.full(len(self.cursors), RESET, np.int64))
        self.cursors["decided"] = 0
        for scenario, is_open in zip(self.scenarios, self.is_open, strict=True):
            if not is_open.any():
                raise InputError(
                    f"{scenario.workload.source}: no request can even begin to be placed on"
                    f" {scenario.network.source}; check that both use the same units"
                )

    def step(self, actions: Indices) -> None:
        """Choose a row in each environment. One that is not open is a dead end."""
        actions = np.array(actions, np.int64)
        count, rows = self.is_open.shape
        # Kernels do not check bounds.
        if actions.shape != (count,) or actions.min() < 0 or actions.max() >= rows:
            raise ValueError(f"give {count} actions, each from 0 to {rows - 1}")
        self._step(actions)

    @property
    def episodes(self) -> float:
        """How many episodes have been played since the last reset, counting parts."""
        return float((self.cursors["decided"] / self.lengths).sum())

    def state(self, position: int) -> State:
        """Return a view of one environment's network and draft."""
        starts, ends = self._starts[0][position : position + 2]
        return State(*(each[a:b] for each, a, b in zip(self._arrays[0], starts, ends, strict=True)))


def _encode(scenario: Scenario, longest: int) -> tuple[State, Stream]:
    network, workload = scenario.network, scenario.workload
    network.require_cpu()
    network.require_bandwidth()
    if not workload.requests:
        raise InputError(f"{workload.source}: has no requests to learn from")
    ordered = sorted(workload.requests, key=lambda request: request.arrival or 0.0)
    demands = [encode(request, network, workload.source) for request in ordered]
    sizes = np.array([len(demand.cpu) for demand in demands])
    links = np.array([len(demand.links) for demand in demands])
    hops = links * min(len(network.ids) - 1, MEAN_HOPS)

    requests = records(len(demands), REQUEST)
    requests["arrival"] = [request.arrival for request in ordered]
    requests["lifetime"] = [request.lifetime for request in ordered]
    requests["min_trust"] = [NONE if each.min_trust is None else each.min_trust for each in ordered]
    # Worse than any whole placement: every link across every node, and every function on one host.
    bandwidth = np.array([demand.total_bandwidth for demand in demands])
    requests["penalty"] = bandwidth * (len(network.ids) - 1) + sizes + 1
    for name, counts in (("function", sizes), ("link", links)):
        requests[f"end_{name}"] = counts.cumsum()
        requests[f"first_{name}"] = counts.cumsum() - counts
    requests["first_claim"] = _berths(requests) * (sizes + hops).max()
    requests["end_claim"] = requests["first_claim"] + sizes + hops

    listed, hosts = records(sizes.sum(), LISTED), list[int]()
    listed["choices"] = NONE
    for first, demand in zip(requests["first_function"], demands, strict=True):
        for function, allowed in demand.choices.items():
            listed[first + function] = len(allowed), len(hosts)
            hosts += allowed.tolist()

    state = new_state(network, scenario.colocate, isolation=1.0)
    state = state._replace(
        tally=state.tally[:, : longest + 2].copy(),
        functions=state.functions[: sizes.max()].copy(),
        ties=state.ties[: 2 * links.max()].copy(),
        choices=np.array([(host,) for host in hosts], CHOICE),
        moves=state.moves[: sizes.max()].copy(),
        hops=state.hops[: hops.max()].copy(),
    )
    return state, Stream(
        cursor=records(1, CURSOR),
        requests=requests,
        cpu=np.concatenate([demand.cpu for demand in demands]),
        listed=listed,
        links=np.concatenate([demand.links for demand in demands], dtype=WANTED_LINK),
        claims=records(requests["end_claim"].max(), CLAIM),
        departures=records(len(demands), QUEUED),
    )


def _berths(requests: Records) -> Indices:
    """Number the requests so that only those whose stays do not overlap share a number."""
    berths, taken = [], list[tuple[float, int]]()
    for arrival, lifetime in requests[["arrival", "lifetime"]].tolist():
        is_free = bool(taken) and taken[0][0] <= arrival
        berths.append(taken[0][1] if is_free else len(taken))
        (heapreplace if is_free else heappush)(taken, (arrival + lifetime, berths[-1]))
    return np.array(berths)
