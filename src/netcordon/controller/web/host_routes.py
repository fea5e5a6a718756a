"""What hosts fetch, their rules and next hops, and what they have applied."""

from functools import partial
from time import monotonic
from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from netcordon.controller.errors import Unauthenticated
from netcordon.controller.hosts import routes
from netcordon.controller.web.answers import HostScript, HostStatus
from netcordon.controller.web.bodies import AgentStatus
from netcordon.controller.web.calls import OPERATOR, OWN_NODE, Calling, Served
from netcordon.controller.web.messages import Json, explained
from netcordon.policy.next_hops import entry_hosts, next_hops

router = APIRouter(prefix="/v1", tags=["hosts"])


@router.get("/rules/{node:id}", dependencies=OWN_NODE, response_class=PlainTextResponse)
async def read_rules(node: str, service: Served, observe: bool = False) -> PlainTextResponse:
    """A host's script for `nft -f`."""
    snapshot = service.controller.snapshot
    script = await service.run("rules", lambda: service.host_rules.script(snapshot, node, observe))
    return PlainTextResponse(script.nftables, headers={"X-Revision": str(script.revision)})


@router.post("/sync/{node:id}", dependencies=OWN_NODE, response_model=HostScript)
async def sync(
    node: str,
    status: Annotated[AgentStatus, explained(AgentStatus)],
    service: Served,
    caller: Calling,
) -> Json:
    """Say which rules a host has applied, and wait up to `wait` seconds for others."""
    deadline, observe = monotonic() + status.get("wait", 0), status.get("observe", False)
    while True:
        snapshot = service.controller.snapshot
        if not caller.is_valid(snapshot.site):
            raise Unauthenticated("the token has been revoked")
        script = await service.run(
            "rules", partial(service.host_rules.script, snapshot, node, observe)
        )
        service.roster.note(node, status, script)
        if script.digest != status.get("digest"):
            return Json(script._asdict())
        if (left := deadline - monotonic()) <= 0 or service.is_closing:
            return Json({"revision": script.revision, "digest": script.digest})
        await service.next_revision(snapshot.revision, left)


@router.get("/hosts", dependencies=OPERATOR, response_model=list[HostStatus])
async def list_hosts(service: Served) -> Json:
    """The revision that each host has applied."""
    return Json(service.roster.hosts(service.controller.snapshot))


@router.get("/next-hops/{node:id}", dependencies=OWN_NODE, response_model=dict[str, Any])
async def read_next_hops(node: str, service: Served) -> Json:
    """Whom a node should call next."""
    snapshot = service.controller.snapshot
    hops = await service.run("reads", lambda: next_hops(routes(snapshot, node), node))
    return Json({"revision": snapshot.revision, **hops})


@router.get("/entry-hosts", dependencies=OPERATOR, response_model=dict[str, Any])
async def read_entry_hosts(service: Served) -> Json:
    """The providers of each service's first step."""
    snapshot = service.controller.snapshot
    entries = await service.run("reads", lambda: entry_hosts(routes(snapshot)))
    return Json({"revision": snapshot.revision, "services": entries})
