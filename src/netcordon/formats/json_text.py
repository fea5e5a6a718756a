"""JSON and JSON Lines, with errors that give the line."""

import json
import os
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from netcordon.errors import InputError
from netcordon.formats.files import read_text


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(parsed := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is given twice in one object; keep one")
    return parsed


def _encodable(value: object) -> Any:
    # A graph's own attributes are often arrays, such as the positions from a layout.
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"{reprlib.repr(value)} cannot be written as JSON; convert or remove it")


_decode = json.JSONDecoder(object_pairs_hook=_object).decode
_encode = json.JSONEncoder(ensure_ascii=False, default=_encodable).encode
ascii_json = json.JSONEncoder(default=_encodable).encode


def parse_json(text: str, source: str, line: int | None = None) -> Any:
    """Parse a JSON document, or the one on the given `line` of a JSON Lines file."""
    where = f"{source}, line {line}" if line else source
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise InputError(f"{where}: the file is empty; check the path") from None
        fix = "put one whole object on each line" if line else "correct it there"
        raise InputError(
            f"{source}, line {line or error.lineno}, column {error.colno}:"
            f" not valid JSON ({error.msg}); {fix}"
        ) from None
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:
        raise InputError(f"{where}: brackets are nested too deeply") from None


def parse_json_lines(text: str, source: str) -> Iterator[tuple[str, Any]]:
    """Yield the place ("line 3") and the value of each line that is not blank."""
    # Not splitlines, which also breaks at characters that JSON strings may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", parse_json(line, source, number)


def read_items(source: object, noun: str) -> tuple[Iterator[tuple[str, Any]], str, str | None]:
    """Return the places and items of a JSON Lines file or an iterable, its name and its digest."""
    if isinstance(source, str | os.PathLike):
        text, digest = read_text(source)
        return parse_json_lines(text, str(source)), str(source), digest
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"{noun} must be a path or a list, not {reprlib.repr(source)}")
    return ((f"item {position}", data) for position, data in enumerate(source)), noun, None


def json_lines(documents: Iterable[Any]) -> Iterator[str]:
    """Yield each document as one line."""
    return (_encode(document) + "\n" for document in documents)


def json_records(document: Mapping[str, Any]) -> Iterator[str]:
    """Yield a JSON object with each list item on its own line, which is easy to edit and diff."""
    for position, (key, value) in enumerate(document.items()):
        yield f"{',' if position else '{'}\n  {_encode(key)}: "
        if value and isinstance(value, list):
            yield "[\n    " + ",\n    ".join(map(_encode, value)) + "\n  ]"
        else:
            yield _encode(value)
    yield "\n}\n"
