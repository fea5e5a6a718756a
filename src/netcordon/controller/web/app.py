"""The routes as one ASGI application, with one form for every error."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from netcordon.controller.web import access, host_routes, operations, site_routes, slice_routes
from netcordon.controller.web.gateway import PUBLIC, Gateway
from netcordon.controller.web.messages import problem
from netcordon.controller.web.service import Service
from netcordon.errors import InputError

_PROBLEM = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
_FAULT = {"description": "The fault", "content": {"application/json": {"schema": _PROBLEM}}}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add what the gateway does, which no route declares."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, methods in document["paths"].items():
            for operation in methods.values():
                operation["security"] = [] if path in PUBLIC else [{"token": []}]
                operation["responses"].pop("422", None)
                operation["responses"].setdefault("4XX", _FAULT)
                operation["responses"].setdefault("507", _FAULT)
        return document


def build_app(service: Service) -> Gateway:
    return Gateway(_routes(), service, {access.EVALUATION: access.evaluate})


@cache  # They hold no state; the gateway hands each call its service.
def _routes() -> FastAPI:
    app = _Api(
        title="netcordon controller",
        version=version("netcordon"),
        docs_url=None,  # Both pages would load scripts from another site.
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (InputError, RequestValidationError, HTTPException, Exception), _explain
        ),
    )
    for router in (
        access.router,
        host_routes.router,
        site_routes.reports,
        site_routes.router,
        slice_routes.router,
        operations.public,
        operations.router,
        operations.tokens,
    ):
        app.include_router(router)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, InputError):
        return problem(path, getattr(error, "status", 400), str(error))
    if isinstance(error, HTTPException):
        return problem(path, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        worded = first.get("ctx", {}).get("error")
        place = ": ".join(map(str, first["loc"]))
        return problem(path, 400, str(worded or f"{place}: {first['msg']}"))
    return problem(path, 500, "the controller failed; see its log")
