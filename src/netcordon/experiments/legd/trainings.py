"""One model for one network, trained by the paper's method, as a worker does it."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from netcordon.experiments.legd import cases
from netcordon.learning.devices import using_threads
from netcordon.learning.runs import Run, Trained
from netcordon.network.trust_networks import trust_network
from netcordon.segments.legd.agents import choose_filters
from netcordon.segments.legd.evaluation import evaluate
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.lessons import lesson_of
from netcordon.segments.legd.model import CPU, KIND, model_from
from netcordon.segments.legd.rewards import reward
from netcordon.segments.legd.settings import Settings
from netcordon.segments.legd.training import train
from netcordon.segments.legd.tuning import fine_tune
from netcordon.segments.maintenance import inherit
from netcordon.segments.plans import Plan
from netcordon.segments.problem import Problem

_USUAL = Settings(method="policy-gradient", group=1, trajectories=32, width=32, depth=2)
_EPOCHS_PER_CHECKPOINT = 4


def fit(network_seed: int, settings: dict[str, Any]) -> dict[str, Any]:
    """Return a model's weights, the filters that go with it, its curve, and each choice."""
    trained = _train(cases.paper_problem(trust_network(cases.NODES, network_seed)), settings)
    return {
        "weights": trained.weights.to_bytes(),
        "filters": (trained.curve[trained.kept]["agent"] or {"filters": {}})["filters"],
        "curve": _points(trained),
        "choices": [row["agent"] for row in trained.curve[1:]],
    }


def adapt(network_seed: int, settings: dict[str, Any], change: str) -> dict[str, Any]:
    """Train a model and change the scenario. Return the curves of fine-tuning and of retraining."""
    network, rng = trust_network(cases.NODES, network_seed), np.random.default_rng(network_seed)
    before = cases.paper_problem(network)
    trained = _train(before, settings)
    model, chosen = model_from(trained.weights, Path("the trained model")), _settings(settings)
    sieve = Sieve(lesson_of(before), choose_filters(chosen, [before]).filters)
    samples = model.sample(sieve.draw(chosen.trajectories, rng), rng)
    before.select(max(samples, key=lambda links: reward(before, links)))
    plan, service = Plan(before.segments()), cases.UPGRADED
    if change == cases.TRUST_UPDATE:
        loads = np.bincount(before.state.roles["node"], before.state.flows["load"], cases.NODES)
        busiest = max(cases.middle_nodes(network), key=loads.__getitem__)
        network, service = cases.without(network, busiest), cases.VIDEO

    after = cases.paper_problem(network, service)
    after.inheritance = inherit(after, plan)
    lesson, filters = lesson_of(after), choose_filters(chosen, [after]).filters
    epochs = fine_tune(
        model, Sieve(lesson, filters), chosen.trajectories, chosen.learning_rate, rng
    )
    curve, seconds = [], 0.0
    with using_threads(1):
        for epoch in range(chosen.epochs + 1):
            if epoch % _EPOCHS_PER_CHECKPOINT == 0:
                curve.append([epoch, seconds, evaluate(model, [lesson], filters)["utility"]])
            started = perf_counter()
            next(epochs)
            seconds += perf_counter() - started
    retrained = _train(cases.paper_problem(network, service), settings)
    return {"before": plan.utility, "fine-tuning": curve, "retraining": _points(retrained)}


def _settings(settings: dict[str, Any]) -> Settings:
    checkpoints = max(settings["epochs"] // _EPOCHS_PER_CHECKPOINT, 1)
    return replace(_USUAL, checkpoints=checkpoints, **settings)


def _train(problem: Problem, settings: dict[str, Any]) -> Trained:
    lessons = [lesson_of(problem)]
    with using_threads(1):
        return train(lessons, lessons, _settings(settings), Run(None, KIND, {}), CPU)


def _points(trained: Trained) -> list[list[float]]:
    """Return epochs, seconds of training and mean utility, at each checkpoint."""
    start = trained.curve[0]["seconds"]
    return [[row["updates"], row["seconds"] - start, row["utility"]] for row in trained.curve]
