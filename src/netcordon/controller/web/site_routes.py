"""Reading and changing nodes, links, trust and services."""

import time
from typing import Annotated, Any

from fastapi import APIRouter

from netcordon.controller import changes
from netcordon.controller.errors import Forbidden, NotFound, Refused
from netcordon.controller.site import pair_key
from netcordon.controller.web.answers import Outcome
from netcordon.controller.web.bodies import (
    AlwaysAllow,
    Interaction,
    Link,
    NewNode,
    NodeFields,
    Trust,
)
from netcordon.controller.web.calls import OPERATOR, Calling, Changing, Served
from netcordon.controller.web.messages import Json, explained
from netcordon.policy.reputation import Report
from netcordon.segments.services import Service

router = APIRouter(prefix="/v1", tags=["site"], dependencies=OPERATOR)
reports = APIRouter(prefix="/v1", tags=["site"])

_Document = dict[str, Any]


@router.get("/network", response_model=_Document)
async def read_network(service: Served) -> Json:
    """The network as it is now, as a network file."""
    network = service.controller.snapshot.site.network
    return await service.run("reads", lambda: Json(network.to_document()))


@router.get("/nodes/{node:id}", response_model=_Document)
async def read_node(node: str, service: Served) -> Json:
    return Json(service.controller.snapshot.site.item("node", node))


@router.post("/nodes", response_model=Outcome, status_code=201, responses={200: {"model": Outcome}})
async def add_node(body: Annotated[NewNode, explained(NewNode)], change: Changing) -> Json:
    """Add a node, with its links and its first trust."""
    links, trust = body.pop("edges", []), body.pop("trust", [])
    return await change.make(lambda site: changes.add_node(site, body, links, trust), 201)


@router.patch("/nodes/{node:id}", response_model=Outcome)
async def change_node(
    node: str, body: Annotated[NodeFields, explained(NodeFields)], change: Changing
) -> Json:
    """Quarantine a node, mark it down, restore it, limit its trust, or change its fields."""
    return await change.make(lambda site: changes.change_node(site, node, body))


@router.delete("/nodes/{node:id}", response_model=Outcome)
async def remove_node(node: str, change: Changing) -> Json:
    """Remove a node with its links and trust. Its addresses stay denied."""
    return await change.make(lambda site: changes.remove_node(site, node))


@router.put("/links", response_model=Outcome)
async def set_link(body: Annotated[Link, explained(Link)], change: Changing) -> Json:
    """Add a physical link, change it, or mark it down or up. Fields left out stay as they are."""
    return await change.make(lambda site: changes.set_link(site, body))


@router.delete("/links", response_model=Outcome)
async def remove_link(source: str, target: str, change: Changing) -> Json:
    return await change.make(lambda site: changes.remove_link(site, source, target))


@router.get("/trust", response_model=_Document)
async def read_trust(source: str, target: str, service: Served) -> Json:
    """A pair's present trust, with its prior and each side's opinion."""
    site = service.controller.snapshot.site
    return Json(
        {**site.item("trust", *pair_key(source, target)), "trust": site.trust(source, target)}
    )


@router.put("/trust", response_model=Outcome)
async def set_trust(body: Annotated[Trust, explained(Trust)], change: Changing) -> Json:
    """Set a pair's trust outright. Later reports can lower it, and cannot raise it above this."""
    return await change.make(lambda site: changes.set_trust(site, body))


@reports.post("/reports", response_model=Outcome)
async def report(
    body: Annotated[Interaction, explained(Interaction)],
    service: Served,
    caller: Calling,
    change: Changing,
) -> Json:
    """Report an interaction. A node's token reports only as that node."""
    is_node = caller.role == "node"
    if caller.role != "admin" and not (is_node and caller.node == str(body["source"])):
        raise Forbidden(f"this token may not report as node {body['source']!r}")
    if is_node and (change.is_dry or change.waits):
        raise Forbidden("a node's token may not use dry_run or wait")
    if is_node:
        service.pace_reports(str(caller.node))
    account = Report(body["outcome"] == "good", body.get("weight", 1), time.time())
    scheme = service.controller.scheme
    try:
        return await change.make(
            lambda site: changes.report(site, body, account, scheme),
            lane="reports",
            hides_plan=is_node,
        )
    except NotFound:
        if is_node:  # The usual message suggests other nodes' ids.
            raise NotFound("the source or the target is not in the network") from None
        raise


@router.get("/services", response_model=_Document)
async def read_services(service: Served) -> Json:
    """The services as they are now, as a services file."""
    site = service.controller.snapshot.site
    flows = changes.flows_document(site.catalog.always_allow)["flows"]
    return Json({"services": [*site.rows["service"].values()], "always_allow": flows})


@router.put("/services/{name:id}", response_model=Outcome)
async def set_service(
    name: str, body: Annotated[Service, explained(Service)], change: Changing
) -> Json:
    """Add or replace a service."""
    if str(body.name) != name:
        raise Refused(f"the body names service {body.name!r}, and the path {name!r}")
    return await change.make(lambda site: changes.set_service(site, body))


@router.delete("/services/{name:id}", response_model=Outcome)
async def remove_service(name: str, change: Changing) -> Json:
    """Remove a service. Its ports stay closed."""
    return await change.make(lambda site: changes.remove_service(site, name))


@router.put("/always-allow", response_model=Outcome)
async def set_always_allow(
    body: Annotated[AlwaysAllow, explained(AlwaysAllow)], change: Changing
) -> Json:
    """Replace the flows that pass whatever the plan says."""
    return await change.make(lambda site: changes.set_always_allow(site, body["always_allow"]))


@router.delete("/retired/{item:id}", response_model=Outcome)
async def clear_retired(item: str, change: Changing) -> Json:
    """Stop denying a retired address or port, or all those of a former node or service."""
    return await change.make(lambda site: changes.clear_retired(site, item))
