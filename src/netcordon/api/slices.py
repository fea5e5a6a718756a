"""Placing slices, from a stream or one at a time."""

from collections.abc import Callable
from typing import Unpack

from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.requests import WorkloadLike, read_requests
from netcordon.slices.options import Options, PlacementSettings
from netcordon.slices.placer import OnlinePlacer
from netcordon.slices.requests import Placement
from netcordon.slices.simulation import PlacementResult, simulate
from netcordon.slices.solvers import SolverLike


def place(
    network: NetworkLike,
    requests: WorkloadLike,
    *,
    solver: SolverLike = "search",
    progress: Callable[[int, int], object] | None = None,
    **options: Unpack[PlacementSettings],
) -> PlacementResult:
    """Decide a stream of slice requests in arrival order.

    `progress` is called after each with the number decided and the total. `options` are those of
    `netcordon.slices.options.Options`.

    >>> import netcordon
    >>> network, requests = netcordon.waxman(30), netcordon.generate_requests(20, rate=0.001)
    >>> netcordon.place(network, requests).acceptance
    1.0
    """
    chosen = Options(**options)
    return simulate(read_network(network), read_requests(requests), solver, chosen, progress)


class Placer(OnlinePlacer):
    """Admits and releases one slice at a time. It takes the same solvers and options as `place`.

    >>> placer = Placer({"nodes": [{"id": "ber", "cpu": 8}]})
    >>> placer.admit({"id": "s1", "nodes": [{"id": "upf", "cpu": 5}], "edges": []}).hosts
    {'upf': 'ber'}
    >>> placer.release("s1")
    >>> placer.free_cpu
    {'ber': 8.0}
    """

    def __init__(
        self,
        network: NetworkLike,
        *,
        solver: SolverLike = "search",
        **options: Unpack[PlacementSettings],
    ) -> None:
        super().__init__(read_network(network), solver, Options(**options))

    def follow(self, network: NetworkLike) -> list[Placement]:
        """Move to a changed network, and return the slices that it breaks, for `readmit`."""
        return super().follow(read_network(network))
