"""JSON in and out, with faults told in the project's words."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Response
from pydantic import BeforeValidator, TypeAdapter

from netcordon.controller.errors import Refused, TooFrequent, Unauthenticated
from netcordon.formats.json_text import parse_json
from netcordon.validation import validate

_encode = json.JSONEncoder(separators=(",", ":")).encode
_HEADERS = {
    Unauthenticated.status: {"WWW-Authenticate": 'Bearer realm="netcordon"'},
    TooFrequent.status: {"Retry-After": "1"},
}


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return _encode(content).encode()


def problem(path: str, status: int, text: str, headers: Mapping[str, str] | None = None) -> Json:
    """Return an error. AuthZEN asks for a bare string."""
    content = text if path.startswith("/access/") else {"detail": text}
    return Json(content, status, headers or _HEADERS.get(status))


def parse_body(body: bytes) -> Any:
    """Return a body's JSON, if it has no repeated key and all its text is Unicode."""
    if not body.strip():
        raise Refused("the body is empty; send JSON")
    try:
        data = parse_json(body.decode(), "body")
        if b"\\ud" in body or b"\\uD" in body:
            json.dumps(data, ensure_ascii=False).encode()
    except (UnicodeError, RecursionError):
        raise Refused("the body is not valid UTF-8 text") from None
    return data


def explained(model: Any) -> BeforeValidator:
    """Return an annotation under which a body's faults are worded as those of a file are."""
    adapter = TypeAdapter(model)

    def check(data: object) -> object:
        validate(adapter, data, "body")
        return data

    return BeforeValidator(check)
