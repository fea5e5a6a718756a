"""Decisions: OpenID AuthZEN 1.0 for enforcement points, and plain statuses for proxies."""

import logging
from typing import Annotated, Any, Literal, NotRequired

from fastapi import APIRouter, Request, Response
from pydantic import Field, StrictStr, TypeAdapter
from pydantic_core import to_json
from typing_extensions import TypedDict

from netcordon.controller.credentials import Caller
from netcordon.controller.errors import Forbidden
from netcordon.controller.snapshot import Snapshot
from netcordon.controller.web.answers import Decision, Decisions, Problem
from netcordon.controller.web.calls import Calling, Served
from netcordon.controller.web.messages import Json, explained
from netcordon.controller.web.service import Service
from netcordon.errors import InputError
from netcordon.network.addresses import host_address
from netcordon.policy.decisions import Verdict
from netcordon.validation import Share, validate

EVALUATION, EVALUATIONS = "/access/v1/evaluation", "/access/v1/evaluations"
MAX_EVALUATIONS = 1000

router = APIRouter(tags=["decisions"])
_log = logging.getLogger(__name__)


class Conditions(TypedDict, total=False):
    min_trust: Share
    service: StrictStr


class Entity(TypedDict):
    type: Annotated[StrictStr, Field(examples=["node"])]
    id: StrictStr
    properties: NotRequired[Conditions]


class Action(TypedDict):
    name: Annotated[StrictStr, Field(examples=["connect"])]
    properties: NotRequired[Conditions]


class Evaluation(TypedDict):
    subject: Entity
    action: Action
    resource: Entity
    context: NotRequired[Conditions]


class BatchOptions(TypedDict, total=False):
    evaluations_semantic: Literal["execute_all", "deny_on_first_deny", "permit_on_first_permit"]


class Evaluations(TypedDict, total=False):
    subject: Entity
    action: Action
    resource: Entity
    context: Conditions
    evaluations: Annotated[list[dict[str, Any]], Field(max_length=MAX_EVALUATIONS)]
    options: BatchOptions


_EVALUATION, _CONDITIONS = TypeAdapter(Evaluation), TypeAdapter(Conditions)
_STOP_AT = {"deny_on_first_deny": False, "permit_on_first_permit": True}
_ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": str, "description": "The fault"}}


def evaluate(service: Service, caller: Caller, body: object) -> Response:
    decision = _decide(service, service.controller.snapshot, caller, body)
    # The json module would take a third of a decision's time.
    return Response(to_json(decision), media_type=Json.media_type)


@router.post(EVALUATION, response_model=Decision, responses=_ERRORS)
async def evaluation(body: Evaluation, service: Served, caller: Calling) -> Response:
    """Decide whether one node may connect to another. A denial is also a 200."""
    return evaluate(service, caller, body)  # The gateway takes a shortcut to the same function.


@router.post(EVALUATIONS, response_model=Decisions | Decision, responses=_ERRORS)
async def evaluations(
    body: Annotated[Evaluations, explained(Evaluations)], service: Served, caller: Calling
) -> Response:
    """Decide several questions on one snapshot. The top-level keys are their defaults."""
    if not body.get("evaluations"):
        return evaluate(service, caller, body)
    stop_at = _STOP_AT.get(body.get("options", {}).get("evaluations_semantic", ""))
    snapshot, decisions = service.controller.snapshot, []
    for question in body["evaluations"]:
        try:
            decisions.append(_decide(service, snapshot, caller, {**body, **question}))
        except InputError as error:
            fault = {"status": getattr(error, "status", 400), "message": str(error)}
            decisions.append({"decision": False, "context": {"error": fault}})
        if decisions[-1]["decision"] is stop_at:
            break
    return Json({"evaluations": decisions})


@router.get("/.well-known/authzen-configuration")
async def authzen_configuration(request: Request) -> dict[str, str]:
    """The decision point's metadata."""
    base = str(request.base_url).rstrip("/")
    return {
        "policy_decision_point": base,
        "access_evaluation_endpoint": base + EVALUATION,
        "access_evaluations_endpoint": base + EVALUATIONS,
    }


@router.get(
    "/v1/proxy/{node:id}",
    response_model=Decision,
    responses={403: {"model": Decision | Problem}, "4XX": {"model": Problem}},
    openapi_extra={
        "parameters": [
            {"name": "X-Real-IP", "in": "header", "schema": {"type": "string"}},
            {"name": "min_trust", "in": "query", "schema": {"type": "number"}},
            {"name": "service", "in": "query", "schema": {"type": "string"}},
        ]
    },
)
async def proxy(node: str, request: Request) -> Json:
    """Answer 200 if the host at X-Real-IP may connect to this node, and otherwise 403."""
    service, caller = request.scope["service"], request.scope["caller"]
    if caller.role != "proxy" or caller.node not in (None, node):
        raise Forbidden(f"only a proxy's token for {node!r} may say who is calling it")
    snapshot, conditions = service.controller.snapshot, dict[str, Any](request.query_params)
    try:
        if unknown := conditions.keys() - Conditions.__annotations__.keys():
            raise ValueError(f"unknown option {min(unknown)!r}; use min_trust or service")
        if "min_trust" in conditions:
            conditions["min_trust"] = float(conditions["min_trust"])
        limits = validate(_CONDITIONS, conditions, "query")
        if len(given := request.headers.getlist("x-real-ip")) != 1:
            raise ValueError("pass the caller's address in one X-Real-IP header")
        source = snapshot.site.node_at(address := host_address(given[0]))
    except ValueError as error:
        verdict = Verdict("bad_request", str(error))
    else:
        verdict = Verdict("unknown_node", f"no one node has the address {address}")
        if source is not None:
            verdict = _verdict(snapshot, source, node, [limits])
    return Json(_decision(service, snapshot, verdict), 200 if verdict.is_granted else 403)


def _decide(service: Service, snapshot: Snapshot, caller: Caller, body: object) -> Decision:
    question = validate(_EVALUATION, body, "body")
    subject, action, resource = question["subject"], question["action"], question["resource"]
    if caller.node not in (None, subject["id"], resource["id"]):
        raise Forbidden(f"this token may only ask about calls from or to node {caller.node!r}")
    if caller.node is not None and caller.node not in snapshot.site.network.index:
        raise Forbidden(f"node {caller.node!r} has been removed")
    if (subject["type"], action["name"], resource["type"]) != ("node", "connect", "node"):
        reason = "the subject and resource must be of type 'node', and the action 'connect'"
        return _decision(service, snapshot, Verdict("unsupported", reason))
    # Wherever a limit was put, ignoring it would grant too much.
    places = (
        question.get("context"),
        *(part.get("properties") for part in (subject, action, resource)),
    )
    verdict = _verdict(snapshot, subject["id"], resource["id"], [*filter(None, places)])
    return _decision(service, snapshot, verdict)


def _verdict(snapshot: Snapshot, source: str, target: str, limits: list[Conditions]) -> Verdict:
    try:
        for each in limits or [{}]:
            verdict = snapshot.decider.decide(
                source, target, each.get("min_trust", 0), each.get("service")
            )
            if not verdict.is_granted:
                break
    except Exception:  # Whatever went wrong, the answer is no.
        _log.exception("a decision failed")
        return Verdict("internal_error", "the decision failed; see the controller's log")
    return verdict


def _decision(service: Service, snapshot: Snapshot, verdict: Verdict) -> Decision:
    service.decisions[verdict.code] += 1
    context = {"code": verdict.code, "reason": verdict.reason, "revision": snapshot.revision}
    return {"decision": verdict.is_granted, "context": context}
