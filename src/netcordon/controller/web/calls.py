"""Who may make a call, and the way that every change is made."""

import hashlib
import json
from typing import Annotated

from fastapi import Depends, Header, Query, Request
from starlette.convertors import PathConvertor, register_url_convertor

from netcordon.controller.batches import Cause, Retry
from netcordon.controller.credentials import Caller
from netcordon.controller.engine import Edit
from netcordon.controller.errors import Forbidden, Refused
from netcordon.controller.web.messages import Json
from netcordon.controller.web.service import Lane, Service
from netcordon.validation import suggest


class _AnyId(PathConvertor):
    # Starlette's own would drop a final newline, and so take one id for another.
    regex = "(?s:.+)"


register_url_convertor("id", _AnyId())


async def _service(request: Request) -> Service:
    service: Service = request.scope["service"]
    return service


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


Served = Annotated[Service, Depends(_service)]
Calling = Annotated[Caller, Depends(_caller)]


async def _admin(caller: Calling) -> None:
    if caller.role != "admin":
        raise Forbidden(f"a {caller.role}'s token may not do this; use an admin's")


async def _operator(request: Request, caller: Calling) -> None:
    if (caller.role, request.method) != ("reader", "GET"):
        await _admin(caller)


async def _operator_or_node(request: Request, caller: Calling) -> None:
    if caller.role != "node":
        await _operator(request, caller)
    elif caller.node != request.path_params["node"]:
        raise Forbidden(f"this token is only for node {caller.node!r}")


ADMIN, OPERATOR, OWN_NODE = [Depends(_admin)], [Depends(_operator)], [Depends(_operator_or_node)]


async def _cause(
    request: Request,
    caller: Calling,
    reason: Annotated[str, Query(max_length=500, description="For the audit log.")] = "",
    idempotency_key: Annotated[
        str, Header(max_length=200, description="A call repeated with this key is made only once.")
    ] = "",
) -> Cause:
    if not idempotency_key:
        return Cause(str(caller), reason)
    call = [request.method, request.scope["path"], request.scope["body"].decode()]
    call += [request.query_params.get(end) for end in ("source", "target")]
    # By role and node, so that a retry is still known after its token was rotated.
    retry = Retry(_digest([caller.role, caller.node, idempotency_key]), _digest(call))
    return Cause(str(caller), reason, retry)


_Caused = Annotated[Cause, Depends(_cause)]


def require_known_options(request: Request, *known: str) -> None:
    """Refuse an unknown query parameter, since a misspelt `dry_run` would make a real change."""
    for name in request.query_params:
        if name not in known:
            raise Refused(f"unknown option {name!r}{suggest(name, known)}")


async def _no_rehearsal(request: Request, cause: _Caused) -> Cause:
    require_known_options(request, "reason")
    return cause


Caused = Annotated[Cause, Depends(_no_rehearsal)]


class _Changer:
    def __init__(self, service: Service, cause: Cause, dry_run: bool, wait: bool) -> None:
        self._service, self._cause, self.is_dry, self.waits = service, cause, dry_run, wait

    async def make(
        self, edit: Edit, status: int = 200, lane: Lane = "changes", hides_plan: bool = False
    ) -> Json:
        service, controller = self._service, self._service.controller
        if self.is_dry:
            return Json(await service.run("dry runs", lambda: controller.rehearse(edit)))
        slices = controller.desk.slices
        applied = await service.run(lane, lambda: controller.engine.apply(edit, self._cause))
        if self.waits:
            return Json(
                await service.run("waits", lambda: controller.settled(applied, slices)), status
            )
        return Json({"change": applied.answer["change"]} if hides_plan else applied.answer, status)


async def _changer(
    request: Request,
    service: Served,
    cause: _Caused,
    dry_run: Annotated[bool, Query(description="Show what it would do, and do nothing.")] = False,
    wait: Annotated[
        bool, Query(description="Answer after the repairs, with what they did.")
    ] = False,
) -> _Changer:
    require_known_options(request, "dry_run", "wait", "reason", "source", "target")
    return _Changer(service, cause, dry_run, wait)


Changing = Annotated[_Changer, Depends(_changer)]


def _digest(parts: object) -> str:
    """Receipts are stored under this, so it is part of the schema."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
