from dataclasses import replace

import numpy as np
import pytest

import netcordon
from netcordon.learning.checkpoints import arrays_of
from netcordon.learning.weights import Weights, write_bytes
from netcordon.segments.legd import solver
from netcordon.segments.legd.lessons import lesson_of
from netcordon.segments.legd.model import new_model
from netcordon.segments.maintenance import inherit
from tests.segments.legd.kit import TINY, VIDEO, lesson, links
from tests.segments.sites import plan, segment, service, site


def utility(network, solver, **options):
    return netcordon.segment(network, VIDEO, solver=solver, partial=True, **options).utility


def test_the_shipped_model_beats_repair_and_an_untrained_model(tmp_path):
    shape, path = TINY | {"steps": 30, "density": 0.4}, tmp_path / "untrained.safetensors"
    write_bytes(Weights("legd", arrays_of(new_model(shape).denoiser), shape).to_bytes(), path)
    network = netcordon.trust_network(80, seed=11)
    rivals = utility(network, "repair"), utility(network, "legd", model=path)
    assert utility(network, "legd") > 1.06 * max(rivals)


def test_single_samples_are_near_the_optimum_on_small_networks():
    networks = [netcordon.trust_network(9, seed) for seed in range(30)]
    found, best = (sum(utility(each, name) for each in networks) for name in ("legd-raw", "exact"))
    assert 0.85 * best < found <= best + 1e-6


def test_polish_improves_on_a_small_batch():
    network = netcordon.trust_network(40, seed=5)
    assert utility(network, "legd", samples=1, polish=True) > utility(network, "legd", samples=1)


def test_a_plan_worse_than_that_of_repair_gives_way_to_it(monkeypatch):
    monkeypatch.setattr(solver, "denoise_together", lambda model, graphs, chains, rng: chains[0])
    network = netcordon.trust_network(30)
    made = netcordon.segment(network, VIDEO, solver="legd")
    assert made.utility == utility(network, "repair") and "repair beat" in made.details["notes"][0]
    assert utility(network, "legd", filters={"trust": 0.8}) < made.utility


def test_too_large_a_zone_is_drawn_without_tuning(monkeypatch):
    monkeypatch.setattr(solver, "MOST_ARCS", 1)
    network, old = site({"a1 b1": 0.9, "a1 b2": 0.9}), plan(segment("a1 | b1", ["a1 b1"]))
    new = netcordon.maintain(network, [service("ab")], old, solver="legd", zone=10**12)
    assert "not fine-tuned" in new.details["notes"][0] and "tuning_rewards" not in new.details


def test_too_large_a_batch_is_refused(monkeypatch):
    monkeypatch.setattr(solver, "MAX_ARCS", 100)
    with pytest.raises(netcordon.InputError, match="take fewer samples"):
        utility(netcordon.trust_network(30), "legd")


def test_the_zone_grows_along_the_plan_from_the_damage():
    pairs = ["a1 b1", "a2 b1", "a2 b2", "a3 b2", "a3 b3", "a4 b3"]
    old = netcordon.read_plan(plan(segment("a1 a2 a3 a4 | b1 b2 b3", pairs)))
    problem = lesson(site(dict.fromkeys(pairs[1:], 0.9)), [service("ab")]).graph.problem
    problem.inheritance = inherit(problem, old)
    for epsilon in range(3):
        graph = lesson_of(problem, epsilon).graph
        assert {" ".join(each) for each in links(graph, graph.is_free)} == {*pairs[1 : epsilon + 2]}
        assert len(graph.kept) + graph.is_free.sum() == 5


def test_maintenance_tunes_the_model_and_adds_links_only_inside_the_zone():
    network = netcordon.trust_network(100, seed=4)
    old = netcordon.segment(network, VIDEO, effort=0.1)
    lost = old.segments[0].steps[0][:3]
    network = replace(network, quarantined=np.isin(network.ids, lost))
    new = netcordon.maintain(network, VIDEO, old, solver="legd", zone=0, tuning=2, change_cost=0.1)
    netcordon.verify_segments(network, VIDEO, new)
    assert len(new.details["tuning_rewards"]) == 2

    before, after = (set(each.segments[0].links) for each in (old, new))
    mended = netcordon.maintain(network, VIDEO, old, solver=lambda p: p.inheritance.start)
    damaged = {end for link in before - set(mended.segments[0].links) for end in link}
    assert new.utility > mended.utility and all(damaged & {*link} for link in after - before)


def test_tuning_needs_no_optimiser_that_would_import_pytorchs_compiler(monkeypatch):
    monkeypatch.setattr("torch.optim.Optimizer.__init__", None)
    network, old = site({"a1 b1": 0.9, "a1 b2": 0.9}), plan(segment("a1 | b1", ["a1 b1"]))
    new = netcordon.maintain(network, [service("ab")], old, solver="legd", tuning=1, samples=1)
    assert new.details["tuning_rewards"]


def test_with_no_damage_any_change_that_pays_is_taken():
    old = plan(segment("a1 | b1", ["a1 b1"]))
    network = site({"a1 b1": 0.9, "a1 b2": 0.9})
    new = netcordon.maintain(network, [service("ab")], old, solver="legd", tuning=0, change_cost=1)
    assert len(new.segments[0].links) == 2


def test_a_service_upgrade_extends_the_old_segment():
    network = netcordon.trust_network(30, seed=1)
    old = netcordon.segment(network, VIDEO)
    *steps, last = VIDEO[0]["steps"]
    longer = [VIDEO[0] | {"steps": [*steps, last | {"payload": 4}, {"type": "enhance", "work": 2}]}]
    new = netcordon.maintain(network, longer, old, solver="legd", tuning=1)
    netcordon.verify_segments(network, longer, new)
    assert (
        len(set(old.segments[0].links) & set(new.segments[0].links))
        > len(old.segments[0].links) / 2
    )
