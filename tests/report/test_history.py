import pytest

import netcordon
from netcordon.report.history import replay
from netcordon.report.slice_charts import run_charts
from tests.report.samples import line, stream


def history_of(result):
    return replay(result.network, result.workload, result.placements, colocate=False)


def test_each_arrival_sees_the_network_just_after_its_decision():
    history = history_of(netcordon.place(line(), stream()[::-1]))
    assert [request.id for request in history.requests] == ["across", "local", "large", "late"]
    assert history.until == [3, 4, 2, 4]
    assert history.cpu.tolist() == [0.3, 0.5, 0.5, 0.25]
    assert history.bandwidth.tolist() == [0.5, 0.5, 0.5, 0]


def test_the_curves_agree_with_the_metrics():
    result = netcordon.place(netcordon.waxman(20), netcordon.generate_requests(333))
    history = history_of(result)
    for lost, name in ((history.worst_lost, "worst_transit"), (history.mean_lost, "mean_transit")):
        assert lost.sum() / history.active.sum() == pytest.approx(result.damage[name])
    acceptance, *_, refusals = (chart.figure["data"] for chart in run_charts(history))
    assert acceptance[0]["y"][-1] == result.acceptance
    assert acceptance[1]["y"][-1] == sum(each.accepted for each in result.placements[-50:]) / 50
    assert list(refusals[0]["x"]) == list(result.refusals.values())


def test_a_batch_is_plotted_by_order_as_it_has_only_one_time():
    batch = [request | {"arrival": 0} for request in stream()]
    chart = next(run_charts(history_of(netcordon.place(line(), batch))))
    assert chart.figure["data"][0]["x"].tolist() == [1, 2, 3, 4]
