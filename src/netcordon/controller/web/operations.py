"""Health, status, the plan and its revisions, the audit log, metrics and tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import PlainTextResponse

from netcordon.controller import credentials
from netcordon.controller.engine import unserved
from netcordon.controller.errors import NotFound
from netcordon.controller.slice_desk import slice_changes
from netcordon.controller.store import KEPT_REVISIONS
from netcordon.controller.web.answers import Status, Token
from netcordon.controller.web.bodies import NewToken
from netcordon.controller.web.calls import ADMIN, OPERATOR, Caused, Served
from netcordon.controller.web.messages import Json, explained
from netcordon.controller.web.metrics import CONTENT_TYPE, exposition

public = APIRouter(tags=["operations"])
router = APIRouter(tags=["operations"], dependencies=OPERATOR)
tokens = APIRouter(prefix="/v1/tokens", tags=["tokens"], dependencies=ADMIN)

_Document = dict[str, Any]


@public.get("/health", response_model=dict[str, str], responses={503: {"model": dict[str, str]}})
async def health(service: Served) -> Json:
    """503 while changes cannot be stored or repairs fail. Decisions go on even then."""
    return (
        Json({"status": "degraded"}, 503) if service.controller.problems else Json({"status": "ok"})
    )


@router.get("/v1/status", response_model=Status)
async def read_status(service: Served) -> Json:
    """All that needs an operator's attention."""
    controller = service.controller
    is_repairing = controller.is_repairing  # First, so that false vouches for what follows.
    snapshot = controller.snapshot
    return Json(
        {
            "revision": snapshot.revision,
            "repairing": is_repairing,
            "problems": controller.problems,
            "warnings": await service.run("reads", lambda: service.host_rules.warnings(snapshot)),
            "unserved": unserved(snapshot.plan),
            "stranded": slice_changes({}, controller.desk.slices)["stranded"],
            "unsaved_changes": len(controller.store.unsaved.audit),
            "file_differences": controller.file_differences,
        }
    )


@router.get("/v1/plan", response_model=_Document)
async def read_plan(service: Served) -> Json:
    """The plan in force, as a plan file with its `revision`."""
    return await service.run("reads", lambda: Json(service.controller.snapshot.plan_document()))


@router.get("/v1/revisions", response_model=list[_Document])
async def list_revisions(service: Served) -> Json:
    return Json(await service.run("reads", service.controller.store.revisions))


@router.get("/v1/revisions/{revision}", response_model=_Document)
async def read_revision(revision: Annotated[int, Path(ge=1)], service: Served) -> Json:
    """An earlier plan, as a plan file with its `revision`, `time` and `cause`."""
    document = await service.run("reads", lambda: service.controller.store.revision(revision))
    if document is None:
        raise NotFound(f"there is no such revision; the latest {KEPT_REVISIONS} are kept")
    return Json(document)


@router.get("/v1/audit", response_model=list[_Document])
async def read_audit(
    service: Served,
    after: Annotated[int, Query(ge=0, description="The last `number` already read.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
) -> Json:
    """Changes, oldest first, each with who or what caused it."""
    return await service.run("reads", lambda: Json(service.controller.store.audit(after, limit)))


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Served) -> Response:
    """Prometheus metrics."""
    return Response(exposition(service), media_type=CONTENT_TYPE)


@tokens.get("", response_model=list[Token])
async def list_tokens(service: Served) -> Json:
    return Json([*service.controller.snapshot.site.rows["token"].values()])


@tokens.post("", response_model=Token, status_code=201)
async def issue_token(
    body: Annotated[NewToken, explained(NewToken)], service: Served, cause: Caused
) -> Json:
    """Make a token. Only this answer has its secret, so a repeated call makes another."""
    engine, secret = service.controller.engine, credentials.new_secret()
    applied = await service.run(
        "changes",
        lambda: engine.apply(
            lambda site: credentials.issue_token(site, secret, **body), cause._replace(retry=None)
        ),
    )
    return Json({**applied.answer["change"], "token": secret}, 201, {"Cache-Control": "no-store"})


@tokens.delete("/{id}", status_code=204)
async def revoke_token(id: str, service: Served, cause: Caused) -> Response:
    """Revoke a token, named by its id and never by its secret."""
    engine = service.controller.engine
    await service.run(
        "changes", lambda: engine.apply(lambda site: credentials.revoke_token(site, id), cause)
    )
    return Response(status_code=204)
