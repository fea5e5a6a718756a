"""Small models and lessons."""

import netcordon
from netcordon.segments.legd.lessons import lesson_of
from netcordon.segments.legd.model import new_model
from netcordon.segments.options import Options
from netcordon.segments.problem import Problem

VIDEO = [netcordon.video_service()]
TINY = {"width": 16, "depth": 2, "steps": 6}


def untrained(density=0.5):
    return new_model(TINY | {"density": density})


def lesson(network, services=VIDEO, **options):
    network, catalog = netcordon.read_network(network), netcordon.read_services(services)
    return lesson_of(Problem(network, catalog.services, Options(**options)))


def links(graph, arcs):
    """Return some arcs as pairs of ids."""
    ids = graph.problem.network.ids
    ends = zip(graph.nodes[graph.tails[arcs]], graph.nodes[graph.heads[arcs]], strict=True)
    return {(ids[a], ids[b]) for a, b in ends}
