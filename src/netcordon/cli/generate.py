"""`netcordon generate`: networks, request streams and services to experiment on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from netcordon.cli.options import Seed
from netcordon.errors import InputError

app = Typer(help="Make a network, a stream of requests or a service.", no_args_is_help=True)

Out = Annotated[Path, Option(metavar="FILE", help="The file to write.")]

_RANGES = (
    "A RANGE is one number, or LOW..HIGH inclusive. 1..5 draws whole numbers and 1.0..5.0 draws"
    " fractions; trust is always fractional."
)


def _range(text: str) -> Any:
    return Option(metavar="RANGE", help=text)


@app.command(epilog=_RANGES)
def network(
    kind: Annotated[
        str,
        Argument(
            metavar="KIND",
            help="waxman, fat-tree, topohub:KEY such as topohub:sndlib/germany50, or trust"
            " for radio providers to segment.",
        ),
    ],
    out: Out,
    nodes: Annotated[int | None, Option(help="waxman, trust: how many (default 100).")] = None,
    degree: Annotated[float | None, Option(help="waxman: the mean degree (default 10).")] = None,
    k: Annotated[int | None, Option(help="fat-tree: ports per switch, even (default 4).")] = None,
    cpu: Annotated[
        str | None, _range("Each node's CPU (default 50..100); a fat-tree's switches have none.")
    ] = None,
    bandwidth: Annotated[str | None, _range("Each link's Mbit/s (default 50..100).")] = None,
    trust: Annotated[str | None, _range("Give every pair of nodes a trust, within 0..1.")] = None,
    seed: Seed = 0,
) -> None:
    """Write a random, data-centre, real or radio network, with drawn capacities."""
    from netcordon.formats.networks import write_network
    from netcordon.network.catalog import TOPOHUB_PREFIX
    from netcordon.network.generate import fat_tree, topohub_network, waxman
    from netcordon.network.trust_networks import trust_network
    from netcordon.validation import suggest

    kinds = ("waxman", "fat-tree", "trust")
    if kind not in kinds and not kind.startswith(TOPOHUB_PREFIX):
        fix = suggest(kind, kinds) or f"; use {', '.join(kinds)} or topohub:KEY"
        raise InputError(f"unknown kind of network {kind!r}{fix}")
    options = _parse(cpu=cpu, bandwidth=bandwidth, trust=trust)
    if kind == "trust" and options:
        raise InputError(f"--{next(iter(options))} is not for trust networks; leave it out")
    options["seed"] = seed
    for name, value, owners in (
        ("nodes", nodes, ("waxman", "trust")),
        ("degree", degree, ("waxman",)),
        ("k", k, ("fat-tree",)),
    ):
        if value is not None:
            if kind not in owners:
                owner = " and ".join(owners)
                raise InputError(f"--{name} is for {owner} networks, not {kind}; leave it out")
            options[name] = value

    if kind.startswith(TOPOHUB_PREFIX):
        made = topohub_network(kind.removeprefix(TOPOHUB_PREFIX), **options)
    elif kind == "trust":
        made = trust_network(**options)
    else:
        made = waxman(**options) if kind == "waxman" else fat_tree(**options)
    write_network(made, out)
    hosts = made.cpu[made.cpu > 0]
    links = f"{len(made.links):,} links (bandwidth {_span(made.bandwidth)} Mbit/s)"
    print(
        f"Wrote {out}: {len(made.ids):,} nodes ({len(hosts):,} with CPU {_span(hosts)}),"
        f" {'joined by radio' if kind == 'trust' else links}"
        + (f", {len(made.trust):,} pairs (trust {_span(made.trust)})" if len(made.trust) else "")
    )


@app.command(epilog=_RANGES)
def requests(
    out: Out,
    count: Annotated[int, Option(help="The number of requests.")] = 1000,
    rate: Annotated[float, Option(help="Mean arrivals per unit of time (Poisson).")] = 0.04,
    lifetime: Annotated[float, Option(help="The mean lifetime (exponential).")] = 500,
    shape: Annotated[str, Option(metavar="random|chain", help="Each request's graph.")] = "random",
    size: Annotated[str, _range("Nodes per request.")] = "2..10",
    link_probability: Annotated[float, Option(help="random: the chance of each link.")] = 0.5,
    cpu: Annotated[str, _range("Each node's CPU demand.")] = "0..20",
    bandwidth: Annotated[str, _range("Each link's demand, in Mbit/s.")] = "0..50",
    max_latency: Annotated[str | None, _range("Give each link a latency limit, in ms.")] = None,
    min_trust: Annotated[str | None, _range("Give each request a trust limit, in 0..1.")] = None,
    seed: Seed = 0,
) -> None:
    """Write a random stream of slice requests, each a connected graph."""
    from netcordon.formats.requests import write_requests
    from netcordon.slices.workloads import generate_requests

    options = _parse(
        size=size, cpu=cpu, bandwidth=bandwidth, max_latency=max_latency, min_trust=min_trust
    )
    options.update(shape=shape, link_probability=link_probability)
    workload = generate_requests(count, rate=rate, lifetime=lifetime, seed=seed, **options)
    write_requests(workload, out)
    made = workload.requests
    print(
        f"Wrote {out}: {len(made):,} requests of {_span(len(r.nodes) for r in made)} nodes"
        f" (CPU {_span(node.cpu for r in made for node in r.nodes)},"
        f" bandwidth {_span(link.bandwidth for r in made for link in r.edges)} Mbit/s),"
        f" offering a load of {rate * lifetime:g} at a time"
    )


@app.command()
def services(out: Out) -> None:
    """Write a three-step video service for trust networks, as YAML or JSON by the file's suffix."""
    from netcordon.formats.services import write_services
    from netcordon.segments.samples import video_service

    service = video_service()
    write_services([service], out)
    steps = " -> ".join(step["type"] for step in service["steps"])
    print(f"Wrote {out}: the service {service['name']!r} ({steps})")


def _parse(**texts: str | None) -> dict[str, Any]:
    from netcordon.ranges import parse_range

    return {name: parse_range(name, text) for name, text in texts.items() if text is not None}


def _span(values: Iterable[float]) -> str:
    distinct = set(values) or {0}
    return f"{min(distinct):g}" + (f"..{max(distinct):g}" if len(distinct) > 1 else "")
