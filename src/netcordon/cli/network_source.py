"""The NETWORK argument, with the options that supply what a file lacks."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from netcordon.cli.console import load_network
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


def with_network(command: Callable[..., None]) -> Callable[..., None]:
    """Make a command's `network: NetworkSource` parameter the NETWORK argument and its options.

    The command calls `network.load()` once its cheaper checks have passed.
    """
    options = [
        inspect.Parameter(
            f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
        )
        for f in fields(NetworkSource)[1:]
    ]
    parameters = [
        own.replace(annotation=NetworkArgument) if own.name == "network" else own
        for own in inspect.signature(command).parameters.values()
    ] + options

    @wraps(command)
    def run(network: str, **arguments: Any) -> None:
        given = {option.name: arguments.pop(option.name) for option in options}
        command(network=NetworkSource(network, **given), **arguments)

    # Typer reads both of these.
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
