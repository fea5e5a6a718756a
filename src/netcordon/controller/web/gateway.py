"""What every call passes before it is routed: its token, and the size and form of its body."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from netcordon.controller.credentials import Caller, find_caller
from netcordon.controller.errors import Refused, TooFrequent, TooLarge, Unauthenticated
from netcordon.controller.web.messages import parse_body, problem
from netcordon.controller.web.service import Service
from netcordon.errors import InputError

MAX_BODY_BYTES = 2**20
MAX_NODE_CALLS = 32
PUBLIC = frozenset({"/health", "/openapi.json", "/.well-known/authzen-configuration"})

Shortcut = Callable[[Service, Caller, object], Response]

_LOCAL_ADMIN = Caller("no token", "admin")


class Gateway:
    """Leaves `service`, `caller` and `body` in the scope, and answers `shortcuts` itself."""

    def __init__(self, app: ASGIApp, service: Service, shortcuts: Mapping[str, Shortcut]) -> None:
        self._app, self._service, self._shortcuts = app, service, shortcuts
        self._under_way = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = dict(scope["headers"]), scope["path"]
        if (request_id := headers.get(b"x-request-id")) is not None:
            send = _echoing(send, request_id)
        answer, body = self._app, b""
        try:
            scope["service"] = self._service
            if path not in PUBLIC:
                scope["caller"] = self._authenticate(headers)
                if scope["method"] in ("POST", "PUT", "PATCH"):
                    data = parse_body(body := await _read_body(headers, receive))
                    if scope["method"] == "POST" and (shortcut := self._shortcuts.get(path)):
                        answer = shortcut(self._service, scope["caller"], data)
        except InputError as error:
            answer = problem(path, getattr(error, "status", 400), str(error))
        scope["body"] = body

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        caller = scope.get("caller")
        if answer is self._app and caller and caller.role == "node":
            await self._rationed(str(caller.node), scope, replay, send)
        else:
            await answer(scope, replay, send)

    async def _rationed(self, node: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Keep a host that has been taken over from queueing work ahead of others' rules."""
        answer = self._app
        if self._under_way[node] >= MAX_NODE_CALLS:
            text = f"a node may have {MAX_NODE_CALLS} calls under way"
            answer = problem(scope["path"], TooFrequent.status, text)
        self._under_way[node] += 1
        try:
            await answer(scope, receive, send)
        finally:
            self._under_way[node] -= 1

    def _authenticate(self, headers: Mapping[bytes, bytes]) -> Caller:
        scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
        service = self._service
        if scheme.lower() == b"bearer":
            if caller := find_caller(service.controller.snapshot.site, secret.strip()):
                return caller
        elif not service.needs_tokens and _is_local_program(headers):
            return _LOCAL_ADMIN
        service.counts["unauthenticated"] += 1
        raise Unauthenticated("send a valid token, as the header 'Authorization: Bearer TOKEN'")


def _is_local_program(headers: Mapping[bytes, bytes]) -> bool:
    """Tell a local program from a web page that is open in a browser on this machine."""
    # A page's images and scripts are fetched with no Origin. "none" is an address typed in.
    if b"origin" in headers or headers.get(b"sec-fetch-site", b"none") != b"none":
        return False
    with suppress(ValueError):
        host = urlsplit("//" + headers.get(b"host", b"").decode()).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    return False


async def _read_body(headers: Mapping[bytes, bytes], receive: Receive) -> bytes:
    body, has_more = bytearray(), True
    announced = int(headers.get(b"content-length", 0))
    while has_more and max(len(body), announced) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] != "http.request":
            raise Refused("the body was cut short")
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    if max(len(body), announced) > MAX_BODY_BYTES:
        raise TooLarge(f"the body is larger than the limit of {MAX_BODY_BYTES >> 20} MiB")
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise Refused("send JSON, with the header 'Content-Type: application/json'")
    return bytes(body)


def _echoing(send: Send, request_id: bytes) -> Send:
    async def echo(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
        await send(message)

    return echo
