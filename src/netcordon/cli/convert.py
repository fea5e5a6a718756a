"""`netcordon convert`: write a network in another format."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.errors import InputError


@with_network
def convert(
    network: NetworkSource,
    target: Annotated[Path | None, Argument(metavar="OUT", help="The same as --out.")] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .json or .graphml file, or else a folder for CSV tables."),
    ] = None,
    format: Annotated[
        str | None, Option(metavar="json|graphml|csv", help="Use this whatever the suffix is.")
    ] = None,
) -> None:
    """Write a network as canonical JSON, GraphML or CSV.

    Nodes keep all their attributes. Links keep only their bandwidth and latency.
    """
    from netcordon.formats.destinations import require_file, require_tables
    from netcordon.formats.networks import OutputFormat, output_format, write_network
    from netcordon.validation import check_option

    path = out or target
    if path is None or (out and target):
        raise InputError("say once where to write, as in: netcordon convert NETWORK --out PATH")
    chosen = check_option("format", format or output_format(path, "csv"), OutputFormat)
    # What is written lacks the links' other attributes and the hosts' scores.
    (require_tables if chosen == "csv" else require_file)(path, network.source)
    loaded = network.load()
    write_network(loaded, path, chosen)
    print(
        f"Wrote {path}{' (a folder of CSV tables)' if chosen == 'csv' else ''}:"
        f" {len(loaded.ids):,} nodes, {len(loaded.links):,} links,"
        f" {len(loaded.trust):,} trust pairs"
    )
