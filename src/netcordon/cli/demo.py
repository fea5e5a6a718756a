"""`netcordon demo`: the product at work on generated inputs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from netcordon.cli.console import working
from netcordon.cli.options import Seed
from netcordon.cli.place import describe

_TOPOLOGY = "sndlib/germany50"


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where inputs and results go.")] = Path(
        "out/demo"
    ),
    seed: Seed = 0,
) -> None:
    """Place generated slices on a real topology, beside a baseline, and verify the results."""
    import netcordon

    network = netcordon.topohub_network(_TOPOLOGY, seed=seed)
    requests = netcordon.generate_requests(1000, rate=0.016, seed=seed)
    netcordon.write_network(network, out / "network.json")
    netcordon.write_requests(requests, out / "requests.jsonl")
    print(
        f"{len(requests):,} slice requests on {_TOPOLOGY}"
        f" ({len(network.ids)} nodes, {len(network.links)} links)\n"
    )
    for solver in ("search", "greedy", "grc"):
        with working(f"Placing with {solver}") as progress:
            result = netcordon.place(network, requests, solver=solver, seed=seed, progress=progress)
        netcordon.verify_slices(network, requests, result.placements)
        netcordon.write_placements(result, out / solver)
        print(describe(result), end="\n\n")
    print(f"Every placement passed verification. Inputs and results are in {out}; next, try")
    print(
        f"  netcordon place {out}/network.json {out}/requests.jsonl --out out/apart --isolation 4"
    )
