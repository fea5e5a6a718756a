"""What a user's options add to a network that was read: capacities, and a switch."""

from dataclasses import replace
from itertools import chain, count

import numpy as np

from netcordon.network.capacities import streams
from netcordon.network.model import Network
from netcordon.ranges import Range, RangeLike, check_range
from netcordon.validation import Count, Positive, check_option

NO_LINKS = "no links are listed; --lan MBITS joins all nodes by one switch"


def supply(
    network: Network,
    *,
    cpu: RangeLike | None = None,
    bandwidth: RangeLike | None = None,
    lan: float | None = None,
    seed: int = 0,
) -> Network:
    """Return the network with missing capacities drawn, and a note for each option used."""
    seed = check_option("seed", seed, Count)
    options = {"cpu": cpu, "bandwidth": bandwidth, "lan": lan}
    given = {name: value for name, value in options.items() if value is not None}
    if not given:
        return network
    cpu_rng, bandwidth_rng, _ = streams(seed)
    if cpu is not None:
        network = _fill(network, "cpu", "nodes", check_range("cpu", cpu), cpu_rng, seed)
    if bandwidth is not None:
        values = check_range("bandwidth", bandwidth)
        network = _fill(network, "bandwidth", "links", values, bandwidth_rng, seed)
    if lan is not None:
        network = _with_switch(network, check_option("lan", lan, Positive))
    return replace(network, supplied={**network.supplied, **given, "seed": seed})


def _fill(
    network: Network, name: str, noun: str, values: Range, rng: "np.random.Generator", seed: int
) -> Network:
    known = getattr(network, name)
    missing = np.isnan(known)
    # Every item draws, so that giving one its capacity leaves the others' as they were.
    filled = np.where(missing, values.draw(len(known), rng), known)
    how = f"set to {values.low:g}"
    if values.low < values.high:
        how = f"drawn from {values.low:g}..{values.high:g} with capacity seed {seed}"
    note = f"{name} {how}, for {noun} that had none: {missing.sum()} of {len(known)}"
    if not missing.any():
        note = f"--{name} was not used, as no {noun} lack it"
    return replace(network, **{name: filled}, notes=(*network.notes, note))  # type: ignore[arg-type]


def _with_switch(network: Network, speed: float) -> Network:
    names = chain(["lan"], (f"lan-{number}" for number in count(2)))
    name = next(name for name in names if name not in network.index)
    hosts = len(network.ids)
    spokes = np.column_stack([np.arange(hosts), np.full(hosts, hosts)])
    return replace(
        network,
        ids=(*network.ids, name),
        index={**network.index, name: hosts},
        cpu=np.append(network.cpu, 0.0),
        quarantined=np.append(network.quarantined, False),
        attributes=(*network.attributes, {}),
        links=np.vstack([network.links, spokes]),
        bandwidth=np.append(network.bandwidth, np.full(hosts, speed)),
        latency=np.append(network.latency, np.full(hosts, np.nan)),
        notes=(
            *(note for note in network.notes if note != NO_LINKS),
            f"nodes joined to a new switch {name!r} at {speed:g} Mbit/s: {hosts}",
        ),
    )
