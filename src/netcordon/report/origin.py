"""How a result was made, for whoever wants to make it again."""

import json
from pathlib import PurePath

from netcordon.formats.placements import Summary
from netcordon.network.model import Network
from netcordon.provenance import Sourced
from netcordon.report.page import Table
from netcordon.segments.plans import Plan


def name_of(network: Network) -> str:
    name = network.graph.get("name")
    return name if isinstance(name, str) and name else PurePath(network.source).name


def origin_table(result: Summary | Plan, network: Network, **others: Sourced) -> Table:
    seconds = None if result.solve_seconds is None else f"{result.solve_seconds:.3f} s"
    rows: list[tuple[str, object]] = [("Solver", result.solver), ("Seed", result.seed)]
    rows += [("Solving took", seconds), ("Options", json.dumps(dict(result.options), default=str))]
    for name, given in {"network": network, **others}.items():
        digest = f", SHA-256 {given.digest}" if given.digest else ""
        rows.append((name.capitalize(), f"{given.source}{digest}"))
    rows += [("On reading the network", note) for note in network.notes]
    known = [row for row in rows if row[1] is not None]
    return Table(("Item", "Value"), known, "How this was made", folded=True)


def made_by(result: Summary | Plan) -> str:
    return f", with the solver {result.solver}" if result.solver else ""
