"""Listening for HTTP: the socket, TLS, and Uvicorn."""

import asyncio
import gc
import socket
import ssl
import sys
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from netcordon.controller.core import Controller
from netcordon.controller.web.app import build_app
from netcordon.controller.web.service import Service
from netcordon.errors import InputError

# Python's 5 ms would be added to a decision each time that a repair has the interpreter.
_SWITCH_SECONDS = 0.0002
_GRACE_SECONDS = 5
_MAX_HEADER_BYTES = 2**16


class _JoinedWrites:
    """A transport that sends an answer's head with its body. Uvicorn writes each by itself."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._loop = transport, asyncio.get_running_loop()
        self.is_closing = transport.is_closing  # Asked on every call, and `__getattr__` is slow.
        self._parts: list[bytes] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._parts:
            self._loop.call_soon(self._flush)
        self._parts.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        parts, self._parts = self._parts, []
        if parts and not self._transport.is_closing():
            self._transport.write(b"".join(parts))


class _Http(HttpToolsProtocol):
    """Uvicorn's own would hold headers of any size, from callers that have shown no token."""

    _unparsed = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _JoinedWrites(transport))

    def data_received(self, data: bytes) -> None:
        self._unparsed += len(data)
        super().data_received(data)
        if self._unparsed > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("The headers are too large.")

    def on_headers_complete(self) -> None:
        self._unparsed = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)


@dataclass(frozen=True)
class Listener:
    host: str = "127.0.0.1"
    port: int = 8400
    certificate: Path | None = None
    key: Path | None = None
    needs_tokens: bool = True

    def bind(self) -> socket.socket:
        """Return the socket, or raise an InputError if it would be unsafe or cannot be had."""
        self._require_usable_certificate()
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
            family, *_, address = min(found)  # IPv4 first.
            self._require_safe(ip_address(address[0]).is_loopback)
            return socket.create_server(
                address, family=family, backlog=2048, dualstack_ipv6=address[0] == "::"
            )
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot listen on {self.host} port {self.port}: {error}") from None

    def url(self, bound: socket.socket) -> str:
        host, port = bound.getsockname()[:2]
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"

    def config(self, app: ASGIApp) -> uvicorn.Config:
        return uvicorn.Config(
            app,
            ssl_certfile=self.certificate,
            ssl_keyfile=self.key,
            http=_Http,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # Longer than nginx keeps an idle connection to an upstream.
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )

    def _require_safe(self, is_loopback: bool) -> None:
        if not is_loopback and not self.certificate:
            raise InputError(
                f"listening on {self.host} would send tokens and rules unencrypted; give --tls-cert"
                " and --tls-key"
            )
        if not is_loopback and not self.needs_tokens:
            raise InputError("--no-tokens is only for a controller that listens on loopback")

    def _require_usable_certificate(self) -> None:
        if self.key and not self.certificate:
            raise InputError("--tls-key needs --tls-cert")
        try:
            if self.certificate:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            raise InputError(
                f"{self.certificate}: cannot be used ({error.strerror}); give --tls-cert and"
                " --tls-key a PEM certificate and its key, with no password"
            ) from None


class Server(uvicorn.Server):
    """Serves a controller on a bound socket, and closes the controller when it stops."""

    def __init__(self, controller: Controller, listener: Listener, bound: socket.socket) -> None:
        address, port = bound.getsockname()[:2]
        self._service = Service(controller, address, port, listener.needs_tokens)
        super().__init__(listener.config(build_app(self._service)))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.close()  # Or agents' long polls would hold it up.
        await super().shutdown(sockets)
        self._service.controller.close()


def favour_decisions() -> None:
    """Tune this process's interpreter for short answers beside long work."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.collect()
    gc.freeze()  # A full collection would otherwise walk all of Numba while calls wait.
