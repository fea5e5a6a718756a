"""`netcordon demo`: the product at work on generated inputs."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from netcordon.cli.console import working
from netcordon.cli.legd_options import describe_filters
from netcordon.cli.options import Seed
from netcordon.cli.place import describe
from netcordon.cli.plan_summary import describe_changes, describe_plan

if TYPE_CHECKING:
    from netcordon.network.model import Network

_TOPOLOGY = "sndlib/germany50"
_PROVIDERS = 100
_LOST_TRUST = 0.1


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where inputs and results go.")] = Path(
        "out/demo"
    ),
    seed: Seed = 0,
) -> None:
    """Place slices, then plan a segment and maintain it, on generated inputs. Verify it all."""
    import netcordon

    _place(out, seed)
    _segment(out, seed)
    netcordon.write_report([out / "search", out / "plan-after.json"], out / "report.html")
    print(f"Every placement and plan passed verification. The files are in {out}; next, try")
    at = shlex.quote(str(out))
    print(f"  netcordon place {at}/network.json {at}/requests.jsonl --out out/apart --isolation 4")
    print(f"  netcordon diff {at}/plan.json {at}/plan-after.json")
    print(f"To explore both results, open this page in a browser:\n  {out / 'report.html'}")


def _place(out: Path, seed: int) -> None:
    import netcordon

    network = _saved(netcordon.topohub_network(_TOPOLOGY, seed=seed), out / "network.json")
    stream = out / "requests.jsonl"
    netcordon.write_requests(netcordon.generate_requests(1000, rate=0.016, seed=seed), stream)
    requests = netcordon.read_requests(stream)
    print(
        f"1. Slices: {len(requests):,} requests on {_TOPOLOGY}"
        f" ({len(network.ids)} nodes, {len(network.links)} links)\n"
    )
    for solver in ("search", "greedy", "sirl-plus", "sirl", "grc"):
        with working(f"Placing with {solver}") as progress:
            result = netcordon.place(network, requests, solver=solver, seed=seed, progress=progress)
        netcordon.verify_slices(network, requests, result.placements)
        netcordon.write_placements(result, out / solver)
        print(describe(result), end="\n\n")


def _segment(out: Path, seed: int) -> None:
    import netcordon
    from netcordon.formats.services import write_services

    network = _saved(netcordon.trust_network(_PROVIDERS, seed), out / "providers.json")
    write_services([netcordon.video_service()], out / "services.yaml")
    services = netcordon.read_services(out / "services.yaml")
    print(f"2. Segments: a three-step video service on {_PROVIDERS} radio providers\n")
    with working("Segmenting") as progress:
        plan = netcordon.segment(network, services, seed=seed, progress=progress)
    netcordon.verify_segments(network, services, plan)
    netcordon.write_plan(plan, out / "plan.json")
    print(describe_plan(network, services, plan), end="\n\n")

    with working("Segmenting with legd") as progress:
        drawn = netcordon.segment(network, services, solver="legd", seed=seed, progress=progress)
    netcordon.verify_segments(network, services, drawn)
    netcordon.write_plan(drawn, out / "plan-legd.json")
    print(
        f"The diffusion model legd reaches a utility of {drawn.utility:.1f},"
        f" {drawn.utility / plan.utility:.1%} of that, in {drawn.solve_seconds or 0:.3f} s",
        *describe_filters(drawn.details),
        sep="\n",
        end="\n\n",
    )

    ends = [node for link in plan.segments[0].links for node in link]
    busiest = max(ends, key=ends.count)
    network = _distrusting(network, network.index[str(busiest)])
    network = _saved(network, out / "providers-after.json")
    print(f"3. Maintenance: trust in {busiest}, which has the most links, falls to {_LOST_TRUST}\n")
    with working("Maintaining") as progress:
        mended = netcordon.maintain(network, services, plan, seed=seed, progress=progress)
    netcordon.verify_segments(network, services, mended)
    netcordon.write_plan(mended, out / "plan-after.json")
    print(describe_changes(netcordon.diff(plan, mended), itemise=False), end="\n\n")


def _saved(network: "Network", path: Path) -> "Network":
    """Write a network and read it back, so that results record a file that reports can find."""
    import netcordon

    netcordon.write_network(network, path)
    return netcordon.read_network(path)


def _distrusting(network: "Network", node: int) -> "Network":
    trust = network.trust.copy()
    involved = (network.trust_pairs == node).any(axis=1)
    trust[involved] = trust[involved].clip(max=_LOST_TRUST)
    return replace(network, trust=trust)
