"""Admitting, listing and releasing slices."""

from typing import Annotated, Any

from fastapi import APIRouter, Response

from netcordon.controller.slice_desk import slice_document
from netcordon.controller.web.answers import Problem, Slice
from netcordon.controller.web.calls import OPERATOR, Caused, Served
from netcordon.controller.web.messages import Json, explained
from netcordon.slices.requests import Request, build_request

router = APIRouter(prefix="/v1", tags=["slices"], dependencies=OPERATOR)


@router.post(
    "/slices",
    response_model=Slice,
    status_code=201,
    responses={
        200: {"model": Slice, "description": "It was admitted before, and is not booked again"},
        409: {"model": Slice | Problem, "description": "It does not fit, or its id is taken"},
    },
)
async def admit_slice(
    body: Annotated[Request, explained(Request)], service: Served, cause: Caused
) -> Json:
    """Place a slice whole, or refuse it with a reason. It stays until it is released."""
    desk = service.controller.desk
    document, admission = await service.run(
        "slices", lambda: desk.admit(build_request(body, "body"), cause)
    )
    service.counts[admission] += 1
    if admission == "refused":
        return Json({**document, "detail": document["reason"]}, 409)
    return Json(document, 201 if admission == "booked" else 200)


@router.get("/slices", response_model=list[Slice])
async def list_slices(service: Served) -> Json:
    slices = service.controller.desk.slices
    return await service.run("reads", lambda: Json([*map(slice_document, slices.values())]))


@router.get("/slices/{name:id}", response_model=Slice)
async def read_slice(name: str, service: Served) -> Json:
    return Json(slice_document(service.controller.desk.find(name)))


@router.delete("/slices/{name:id}", status_code=204)
async def release_slice(name: str, service: Served, cause: Caused) -> Response:
    await service.run("slices", lambda: service.controller.desk.release(name, cause))
    return Response(status_code=204)


@router.get("/capacity", response_model=dict[str, Any])
async def read_capacity(service: Served) -> Json:
    """The CPU and bandwidth that no slice holds."""
    return await service.run("slices", lambda: Json(service.controller.desk.capacity()))
