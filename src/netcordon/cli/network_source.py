"""The NETWORK argument, with the options that supply what a file lacks."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated

from typer import Option

from netcordon.cli.console import load_network
from netcordon.cli.option_groups import REQUIRED, grouped
from netcordon.cli.options import NetworkArgument

if TYPE_CHECKING:
    from netcordon.network.model import Network


@dataclass(frozen=True)
class NetworkSource:
    """A network as the command line names it. Each field but `source` is an option."""

    source: str
    cpu: Annotated[
        str | None,
        Option(metavar="RANGE", help="CPU for nodes that have none: a number, or 50..100."),
    ] = None
    bandwidth: Annotated[
        str | None,
        Option(metavar="RANGE", help="Mbit/s for links that have none: a number, or 50..100."),
    ] = None
    lan: Annotated[
        float | None, Option(metavar="MBITS", help="Join all nodes to one switch, at this speed.")
    ] = None
    # Not the solver's seed: every solver, and `verify` after it, must see the same network.
    capacity_seed: Annotated[
        int, Option(min=0, help="The seed for the ranges of --cpu and --bandwidth.")
    ] = 0

    def load(self) -> "Network":
        """Read the network with these options, and print its notes."""
        from netcordon.ranges import parse_range

        return load_network(
            self.source,
            cpu=None if self.cpu is None else parse_range("cpu", self.cpu),
            bandwidth=None if self.bandwidth is None else parse_range("bandwidth", self.bandwidth),
            lan=self.lan,
            seed=self.capacity_seed,
        )


with_network = grouped(
    "network",
    {"network": (NetworkArgument, REQUIRED)}
    | {each.name: (each.type, each.default) for each in fields(NetworkSource)[1:]},
    lambda network, **options: NetworkSource(network, **options),
)
"""Makes a command's `network: NetworkSource` the NETWORK argument and its options.

The command calls `network.load()` once its cheaper checks have passed.
"""
