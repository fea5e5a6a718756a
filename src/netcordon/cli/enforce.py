"""`netcordon enforce`: keep this host's firewall as the controller says."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option


def enforce(
    controller: Annotated[str, Option(metavar="URL", help="https, or http on loopback.")],
    node: Annotated[str, Option(metavar="ID", help="This host's id in the network.")],
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="The node's token; or else set NETCORDON_TOKEN.")
    ] = None,
    ca: Annotated[
        Path | None, Option(metavar="PEM", help="Certificates to trust, in place of the system's.")
    ] = None,
    state_dir: Annotated[
        Path, Option(metavar="DIR", help="Where the last rules are kept, for the next boot.")
    ] = Path("/var/lib/netcordon"),
    observe: Annotated[
        bool, Option("--observe", help="Count and log what would be dropped, and drop nothing.")
    ] = False,
    once: Annotated[bool, Option("--once", help="Apply the present rules, and exit.")] = False,
) -> None:
    """Apply this host's nftables rules, and follow the controller's revisions. It needs root.

    The rules stay in force while the controller is away, and after this command ends.
    """
    from netcordon.controller import agent

    raise Exit(agent.enforce(controller, node, token_file, ca, state_dir, observe, once))
