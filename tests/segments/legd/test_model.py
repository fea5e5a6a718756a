from dataclasses import replace

import numpy as np
import pytest
import torch

import netcordon
from netcordon.learning.weights import read_weights, write_bytes
from netcordon.segments.legd.batches import Batch
from netcordon.segments.legd.incidence import Incidence
from netcordon.segments.legd.model import CPU, SHIPPED, read_model
from tests.segments.legd.kit import VIDEO, lesson, links


def predictions(model, graphs, selected):
    """Return the first graph's log-odds, by link."""
    batch = Batch(graphs, CPU)
    names = [links(graph, [arc]).pop() for graph in graphs for arc in range(len(graph.edges))]
    noisy = np.array([name in selected for name in names])
    with torch.no_grad():
        logits = model.predict(batch, model.denoiser.condition(batch), noisy, 5)
    return dict(zip(names, batch.split(logits)[0], strict=False))


def test_relabelling_the_nodes_relabels_the_prediction():
    network, rng = netcordon.trust_network(25, seed=3).to_document(), np.random.default_rng(0)
    name = {f"n{old}": f"m{new}" for old, new in enumerate(rng.permutation(25))}
    nodes = sorted((n | {"id": name[n["id"]]} for n in network["nodes"]), key=lambda n: n["id"])
    trust = [
        p | {"source": name[p["target"]], "target": name[p["source"]]} for p in network["trust"]
    ]
    graph, other = lesson(network).graph, lesson(network | {"nodes": nodes, "trust": trust}).graph
    selected = links(graph, rng.random(len(graph.edges)) < 0.4)

    before = predictions(read_model(), [graph], selected)
    after = predictions(read_model(), [other], {(name[a], name[b]) for a, b in selected})
    assert after == pytest.approx({(name[a], name[b]): v for (a, b), v in before.items()}, abs=1e-3)
    assert np.std(list(before.values())) > 1


def test_a_prediction_does_not_depend_on_the_rest_of_its_batch():
    graphs = [lesson(netcordon.trust_network(20, seed)).graph for seed in range(3)]
    selected = links(graphs[0], slice(0, None, 2))
    alone = predictions(read_model(), graphs[:1], selected)
    assert predictions(read_model(), graphs * 2, selected) == pytest.approx(alone, abs=1e-3)


def test_moving_rows_has_the_right_gradient():
    ends = Incidence(np.array([2, 0, 2, 3]), 5, CPU)
    rows = torch.arange(10.0, dtype=torch.float64).view(5, 2).requires_grad_()
    assert ends.collect(ends.spread(rows))[:, 0].tolist() == [0, 0, 8, 6, 0]
    assert torch.autograd.gradcheck(lambda given: ends.collect(ends.spread(given) ** 2), rows)


def test_weights_of_another_shape_are_refused(tmp_path):
    weights, path = read_weights(SHIPPED, "legd"), tmp_path / "odd.safetensors"
    for change, message in (({"width": 8}, "has the shape"), ({"steps": 10**9}, "steps")):
        write_bytes(replace(weights, about=weights.about | change).to_bytes(), path)
        with pytest.raises(netcordon.InputError, match=message):
            netcordon.segment(netcordon.trust_network(9), VIDEO, solver="legd", model=path)
