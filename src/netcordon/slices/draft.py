"""What a solver works on: one request's placement, built up under the rules."""

from collections.abc import Mapping, Sequence
from operator import index

import numpy as np

from netcordon.network.model import Flags, Floats, Indices, Network, adjacency
from netcordon.slices.demand import Demand, encode
from netcordon.slices.kernels import manual, moves
from netcordon.slices.kernels.state import NONE, new_state
from netcordon.slices.options import Options
from netcordon.slices.requests import Request


class Draft:
    """The placement of the present request so far. It refuses any step that breaks a rule.

    Functions (virtual nodes) and edges are positions in the request, and hosts are positions in
    `network.ids`. Nothing is booked until the solver returns with every function placed.
    """

    def __init__(self, network: Network, options: Options) -> None:
        self.network, self.options = network, options
        self.rng = np.random.default_rng(options.seed)
        self.state = new_state(network, options.colocate, options.isolation)
        # An empty request lets solvers compile their kernels before the first real one.
        self.start(encode(Request("", (), ()), network))

    def start(self, demand: Demand) -> None:
        """Discard the draft, and begin one for another request."""
        self.demand, self.request = demand, demand.request
        min_trust = NONE if demand.request.min_trust is None else demand.request.min_trust
        moves.load(self.state, demand.cpu, demand.links, float(min_trust))
        if demand.choices:
            self._list_choices(demand.choices)

    def restrict(self, is_allowed: Flags) -> None:
        """Keep the functions to the hosts marked in a (functions, hosts) array, in this request."""
        shape = len(self.demand.cpu), len(self.network.ids)
        if is_allowed.shape != shape:
            raise ValueError(f"the array must have the shape {shape}, not {is_allowed.shape}")
        choices = dict(enumerate(map(np.flatnonzero, is_allowed)))
        for function, hosts in self.demand.choices.items():
            choices[function] = np.intersect1d(choices[function], hosts)
        self._list_choices(choices)

    def update_trust(self, network: Network) -> None:
        """Take the trust of a network that differs from this one in nothing else."""
        self.network = network
        _, _, positions = adjacency(network.trust_pairs, len(network.ids))
        self.state.trust["trust"] = network.trust[positions]

    def compile(self) -> None:
        """Load or compile the kernels behind `open_hosts` and `assign` now, not at first use."""
        manual.prepare(self.state)

    @property
    def hosts(self) -> Indices:
        """Each function's host, or -1 where it has none yet."""
        hosts: Indices = self.state.functions["host"][: len(self.demand.cpu)].astype(np.int64)
        return hosts

    @property
    def free_cpu(self) -> Floats:
        """Each node's CPU that no accepted slice holds; 0 if it is quarantined."""
        free: Floats = np.maximum(self.state.nodes["capacity"] - self.state.nodes["used"], 0)
        return free

    @property
    def free_bandwidth(self) -> Floats:
        """The same for each of `network.links`; 0 if either end is quarantined."""
        free: Floats = np.maximum(self.state.links["capacity"] - self.state.links["used"], 0)
        return free

    @property
    def slice_counts(self) -> Indices:
        """The number of accepted slices that each node hosts or carries."""
        counts: Indices = self.state.nodes["transit"].astype(np.int64)
        return counts

    def open_hosts(self, function: int) -> Flags:
        """Return which hosts have the CPU, permission and trust for a function, links aside."""
        is_open = np.empty(len(self.network.ids), np.bool_)
        manual.mark_open_hosts(self.state, self._function(function), is_open)
        return is_open

    def assign(
        self, function: int, host: int, paths: Mapping[int, Sequence[int]] | None = None
    ) -> bool:
        """Put a function on a host, and route its links to the functions already placed.

        Links take the cheapest path, unless `paths` gives each of them, by edge, from the source's
        host to the target's. Return False, with nothing changed, if a rule would be broken.
        """
        function, host = self._function(function), self._host(host)
        if paths is None:
            return manual.assign(self.state, function, host)
        steps = [(edge, self._host(node)) for edge, path in paths.items() for node in path]
        table = np.array(steps, np.int64).reshape(-1, 2)
        return manual.assign_along(self.state, function, host, self.demand.links, table)

    def undo(self) -> None:
        """Take back the latest `assign` that succeeded."""
        manual.step_back(self.state)

    def _list_choices(self, choices: Mapping[int, Indices]) -> None:
        listed, functions = 0, self.state.functions
        for function, hosts in choices.items():
            functions["first_choice"][function], functions["choices"][function] = listed, len(hosts)
            self.state.choices["node"][listed : listed + len(hosts)] = hosts
            listed += len(hosts)

    # Kernels do not check bounds, so nothing unchecked may reach them.
    def _function(self, function: int) -> int:
        return _within(function, len(self.demand.cpu), "function")

    def _host(self, host: int) -> int:
        return _within(host, len(self.network.ids), "host")


def _within(position: int, count: int, noun: str) -> int:
    if not 0 <= index(position) < count:
        raise IndexError(f"{noun} {position} is not in 0..{count - 1}")
    return index(position)
