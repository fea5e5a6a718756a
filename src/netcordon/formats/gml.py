"""GML, as the Topology Zoo, Virne, NetworkX and igraph write it."""

import re
from typing import Any

import networkx as nx

from netcordon.errors import InputError
from netcordon.formats.graphs import graph_data

# Strings and comments are matched only so that nothing inside them is changed.
_TOKENS = re.compile(
    r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?<![\w.])(?P<digits>\d++)(?=[eE][+-]?\d)'
)


def parse_gml(text: str, source: str) -> dict[str, Any]:
    """Return node-link data, with nodes named by their `id`, since labels often repeat."""
    try:
        graph = nx.parse_gml(_TOKENS.sub(_mend, text), label="id")
    except (nx.NetworkXError, ValueError) as error:
        reason = re.sub(r" at \((\d+), \d+\)$", r" on line \1", str(error))
        reason = reason if len(reason) < 200 else f"{reason[:120]} ... {reason[-40:]}"
        raise InputError(f"{source}: not valid GML: {reason}; correct it there") from None
    except RecursionError:
        raise InputError(f"{source}: brackets are nested too deeply") from None
    except (AttributeError, IndexError, TypeError):  # How NetworkX meets a misshapen record.
        raise InputError(
            f"{source}: not valid GML; write each node as `node [ id 1 ]` and each link as"
            " `edge [ source 1 target 2 ]`, and close every quote"
        ) from None

    data = graph_data(graph)
    # GML has no truth values, and cannot tell one record from a list of one.
    for node in data["nodes"]:
        if node.get("quarantined") in (0, 1):
            node["quarantined"] = bool(node["quarantined"])
    if isinstance(data["trust"], dict):
        data["trust"] = [data["trust"]]
    return data


def _mend(token: re.Match[str]) -> str:
    if token["graph"]:  # NetworkX refuses parallel links unless the file declares them.
        return f"{token[0]} multigraph 1 "
    if token["digits"]:  # It would read 1e+05 as 1, followed by a key `e`.
        return f"{token[0]}.0"
    return token[0]
