"""Setting an agent up on a network, alike for training and for placing."""

import numpy as np

from netcordon.compiled import records
from netcordon.network.model import Network
from netcordon.slices.kernels.state import State
from netcordon.slices.kernels.workspace import Beam, new_beam
from netcordon.slices.requests import MAX_VIRTUAL_NODES
from netcordon.slices.sirl.kernels.sight import COLUMNS, GAUGE, ROW, SLOTS, Sight
from netcordon.slices.sirl.models import Model
from netcordon.slices.sirl.topology import fixed_features
from netcordon.slices.solvers.search import USUAL


def count_rows(model: Model, nodes: int) -> int:
    """Return how many hosts an agent chooses among, at most."""
    return SLOTS if model.is_shortlisted else nodes


def new_eyes(
    network: Network, state: State, model: Model, rows: int, rng: np.random.Generator
) -> tuple[Beam, Sight]:
    """Return an agent's workspaces. For the paper's models, also level the state's prices."""
    beam = new_beam(len(network.ids), rng)
    # An agent keeps one partial placement, so it needs no room for others.
    unused = ("applied", "entries", "hops", "kept", "parents")
    beam = beam._replace(**{name: getattr(beam, name)[:0].copy() for name in unused})
    beam.reach[0] = USUAL

    gauge = records(1, GAUGE)
    gauge["is_shortlisted"], gauge["is_ranked"] = model.is_shortlisted, model.is_ranked
    gauge["per_cpu"] = 1 / max(network.cpu.max(), 1e-300)
    gauge["per_strength"] = 1 / max(state.nodes["strength"].max(), 1e-300)
    gauge["per_bandwidth"] = 1 / network.bandwidth.max(initial=1e-300)
    columns = []
    if not model.is_shortlisted:
        columns = [COLUMNS.index(name) for name in model.features]
        # With no load, no hubs and no crowding to see, the router finds the fewest hops.
        state.links["per_capacity"] = state.header["isolation"] = state.header["per_central"] = 0
        state.header["mean_strength"] = np.inf
    return beam, Sight(
        gauge=gauge,
        columns=np.array(columns, np.int64),
        fixed=fixed_features(network, model),
        ones=np.ones(MAX_VIRTUAL_NODES),
        rows=records(rows, ROW),
        features=np.zeros((rows, len(model.features)), np.float32),
        is_open=np.zeros(rows, np.bool_),
    )
