"""Requests and services that were read from a file, with one thing changed for a sweep."""

from dataclasses import replace
from typing import Any, cast

from netcordon.errors import InputError
from netcordon.segments.services import Catalog, build_catalog
from netcordon.slices.requests import Workload
from netcordon.validation import Positive, check_option


def at_rate(workload: Workload, rate: float | None = None) -> Workload:
    """Return the requests with their arrivals spread or squeezed to this mean rate.

    Lifetimes stay as they are, so the offered load follows the rate.
    """
    if rate is None:
        return workload
    rate = check_option("rate", rate, Positive)
    arrivals = cast("list[float]", [request.arrival for request in workload.requests])
    if len(set(arrivals)) < 2:
        raise InputError(f"{workload.source}: has no rate to change, as all requests come at once")
    first = min(arrivals)
    stretch = (len(arrivals) - 1) / rate / (max(arrivals) - first)
    requests = [
        replace(request, arrival=first + (arrival - first) * stretch)
        for request, arrival in zip(workload.requests, arrivals, strict=True)
    ]
    return Workload(requests, workload.source)


def with_limits(
    catalog: Catalog,
    max_latency: float | None = None,
    min_trust: float | None = None,
    max_fanout: int | None = None,
) -> Catalog:
    """Return the services, each with these limits in place of its own."""
    limits = {"max_latency": max_latency, "min_trust": min_trust, "max_fanout": max_fanout}
    given: dict[str, Any] = {name: value for name, value in limits.items() if value is not None}
    if not given:
        return catalog
    services = [replace(service, **given) for service in catalog.services]
    return build_catalog({"services": services}, catalog.source)
