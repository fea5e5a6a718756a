"""Prometheus metrics, read from the controller's own counts when they are asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from netcordon.controller.web.service import Service

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def exposition(service: Service) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(service))
    ProcessCollector(registry=registry)
    return generate_latest(registry)


@dataclass(frozen=True)
class _Figures(Collector):
    service: Service

    def collect(self) -> Iterator[Metric]:
        service, controller = self.service, self.service.controller
        snapshot, slices = controller.snapshot, controller.desk.slices.values()
        hosts, placed = service.roster.hosts(snapshot), sum(each.accepted for each in slices)
        for name, meaning, value in (
            ("revision", "The revision in force", snapshot.revision),
            ("healthy", "1 unless storing or repairs fail", not controller.problems),
            ("repairing", "1 while a repair is due or running", controller.is_repairing),
            ("unsaved_changes", "Revocations not yet on disk", len(controller.store.unsaved.audit)),
            ("plan_links", "Links that the plan allows", len(snapshot.decider.links)),
            ("unserved_services", "Services with no chain", len(snapshot.plan.unserved)),
            ("nodes_out", "Nodes quarantined or down", snapshot.site.network.quarantined.sum()),
            ("slices_placed", "Slices that hold capacity", placed),
            ("slices_stranded", "Admitted slices that no longer fit", len(slices) - placed),
            ("hosts_behind", "Hosts not known to be current", sum(not h["current"] for h in hosts)),
            ("hosts_observing", "Hosts that drop nothing", sum(h["observing"] for h in hosts)),
        ):
            yield GaugeMetricFamily(f"netcordon_{name}", meaning, float(value))

        counts, jobs = service.counts, (controller.engine.repairer, controller.desk.repairer)
        admissions = {outcome: counts[outcome] for outcome in ("booked", "repeated", "refused")}
        yield _counter("decisions", "Decisions", "code", {"granted": 0, **service.decisions})
        yield _counter("admissions", "Slice requests", "outcome", admissions)
        yield _counter("repairs", "Runs of a repair", "job", {j.name: j.runs for j in jobs})
        yield _counter("repair_failures", "Failed runs", "job", {j.name: j.failures for j in jobs})
        yield _counter(
            "repair_seconds", "Time in repairs", "job", {j.name: j.seconds for j in jobs}
        )
        yield CounterMetricFamily(
            "netcordon_unauthenticated", "Calls without a valid token", counts["unauthenticated"]
        )


def _counter(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = CounterMetricFamily(f"netcordon_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
