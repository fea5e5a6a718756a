"""The interest zone: the part of a plan that maintenance may change (Eq. 29)."""

import numpy as np

from netcordon.network.model import Flags, Indices
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.problem import Inheritance


def in_zone(graph: Graph, inheritance: Inheritance, epsilon: int) -> Graph:
    """Return the graph with all outside the `epsilon`-interest zone left as in the mended plan."""
    find = _papers_zone if graph.problem.options.paper else _damage_zone
    return graph.within(find(graph, inheritance, epsilon), inheritance.start)


def _papers_zone(graph: Graph, inheritance: Inheritance, epsilon: int) -> Flags:
    """The providers of the steps that need mending, and their neighbours in the trust graph."""
    problem = graph.problem
    roles, edges = problem.state.roles, problem.state.edges
    is_inside = np.zeros(len(problem.state.owner), np.bool_)
    # A provider that went is seen only in the links that its neighbours lost.
    cut = inheritance.damaged[edges["source"]] | inheritance.damaged[edges["target"]]
    layers = roles["layer"][np.concatenate([edges["source"][cut], edges["target"][cut]])]
    is_inside[roles["node"][np.isin(roles["layer"], layers)]] = True
    pairs = problem.network.trust_pairs
    is_inside = _grown(is_inside, pairs[:, 0], pairs[:, 1], epsilon)
    is_open: Flags = is_inside[graph.nodes[graph.tails]] & is_inside[graph.nodes[graph.heads]]
    return is_open


def _damage_zone(graph: Graph, inheritance: Inheritance, epsilon: int) -> Flags:
    """Every link of the providers that lost one, and of those near them along the plan's links.

    The paper's zone would be nearly all of a dense network.
    """
    allowed, linked = graph.problem.state.roles["is_allowed"], inheritance.start
    is_inside = _grown(inheritance.damaged, graph.tails[linked], graph.heads[linked], epsilon)
    is_touched = is_inside[graph.tails] | is_inside[graph.heads]
    is_open: Flags = is_touched & allowed[graph.tails] & allowed[graph.heads]
    return is_open


def _grown(is_inside: Flags, ones: Indices, others: Indices, hops: int) -> Flags:
    is_inside = is_inside.copy()
    for _ in range(hops):
        if not (crossing := is_inside[ones] != is_inside[others]).any():
            break
        is_inside[ones[crossing]] = is_inside[others[crossing]] = True
    return is_inside
