"""Field types that the models share, and Pydantic's errors put in users' words."""

import os
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import MISSING
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Annotated, Any, TypeVar, get_type_hints
from unicodedata import normalize

import numpy as np
from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    StrictStr,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    with_config,
)
from pydantic_core import ErrorDetails

from netcordon.errors import InputError

T = TypeVar("T")
Location = tuple[int | str, ...]

# Far above any real quantity in any unit, yet products and sums of these cannot overflow.
MAX_AMOUNT = 1e30

Id = StrictInt | Annotated[str, StringConstraints(strict=True, min_length=1)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-MAX_AMOUNT, le=MAX_AMOUNT)]
Amount = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=MAX_AMOUNT)]
Positive = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0, le=MAX_AMOUNT)]
Share = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=0)]
Effort = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0, le=1000)]
PathText = Annotated[
    StrictStr, BeforeValidator(lambda p: os.fspath(p) if isinstance(p, os.PathLike) else p)
]

# A misspelt limit must not be dropped silently, nor a hand-built object go unchecked.
checked = with_config(ConfigDict(extra="forbid", revalidate_instances="always"))

_UNKNOWN_KEY = {"extra_forbidden", "unexpected_keyword_argument"}
_EXPECTED = {
    "float_type": "a number, without quotes or units",
    "finite_number": "a finite number",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list, in [brackets]",
    "tuple_type": "a list, in [brackets]",
    "dict_type": "an object, in {{braces}}",
    "dataclass_type": "an object, in {{braces}}",
    "literal_error": "{expected}",
}


def validate(adapter: TypeAdapter[T], data: object, where: str | Callable[[Location], str]) -> T:
    """Return `data` as the adapter's type, or raise an InputError that starts with `where`.

    A function as `where` is given the keys and positions that lead to the fault.
    """
    try:
        return adapter.validate_python(data)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        error = next((e for e in errors if e["type"] in _UNKNOWN_KEY), errors[0])
        place = where if isinstance(where, str) else where(error["loc"])
        raise InputError(f"{place}: {_explain(error, data, adapter)}") from None


def check_option(name: str, value: object, kind: Any) -> Any:
    """Return an argument as the type `kind`, or raise an InputError that names it.

    >>> check_option("rate", 2, Positive)
    2.0
    """
    return validate(_adapter(kind), {name: plain_scalar(value)}, "bad option")[name]


@lru_cache(maxsize=256)
def _adapter(kind: Any) -> TypeAdapter[dict[str, Any]]:
    return TypeAdapter(dict[str, kind])


@cache
def _annotations(owner: type) -> dict[str, Any]:
    return get_type_hints(owner, include_extras=True)


def check_fields(options: Any) -> None:
    """Check each field of a frozen dataclass of options against its annotation, in place."""
    for name, kind in _annotations(options.__class__).items():
        # A default needs no check, and building one takes longer than a small run.
        if (value := getattr(options, name)) is not getattr(type(options), name, MISSING):
            object.__setattr__(options, name, check_option(name, value, kind))


def plain_scalar(value: Any) -> Any:
    """Return a NumPy scalar as the Python value that strict fields take, and others unchanged."""
    return value.item() if isinstance(value, np.generic) else value


def suggest(word: object, known: Iterable[object]) -> str:
    """Return "; did you mean 'x'?" for the nearest of `known`, or nothing if none is near."""
    by_text = {str(name).lower(): name for name in known}
    nearest = get_close_matches(str(word).lower(), by_text, n=1)
    if not nearest:
        return ""
    name = by_text[nearest[0]]
    if str(name) != str(word) and normalize("NFC", str(name)) == normalize("NFC", str(word)):
        return f"; {name!r} looks the same, but its accents are encoded differently; copy that one"
    return f"; did you mean {name!r}?"


def index_ids(ids: Iterable[Id], where: str, noun: str) -> dict[str, int]:
    """Return each id's position, keyed by its text, so that `1` and `"1"` cannot both be used."""
    index: dict[str, int] = {}
    for position, name in enumerate(ids):
        first = index.setdefault(str(name), position)
        if first != position:
            raise InputError(
                f"{where}: the id {name!r} is repeated, in {noun} {first + 1} and {position + 1};"
                " give each its own (ids that differ only in type count as the same)"
            )
    return index


def _explain(error: ErrorDetails, data: Any, adapter: TypeAdapter[Any]) -> str:
    kind, location = error["type"], error["loc"]
    if kind in _UNKNOWN_KEY or kind == "missing":
        item, key = _locate(data, location[:-1]), location[-1]
        if kind == "missing":
            problem = f"the key {key!r} is missing; add it"
        else:
            known = _keys_at(adapter, location[:-1])
            problem = f"unknown key {key!r}" + (suggest(key, known) or f"; use {', '.join(known)}")
        return f"{item}: {problem}" if item else problem

    item, context = _locate(data, location) or "the content", error.get("ctx", {})
    if kind == "too_long":
        return f"{item} has more than the limit of {context['max_length']:,} entries"
    if kind == "too_short":
        return f"{item} needs at least {context['min_length']} entry"
    if kind == "value_error":
        return f"{item}: {context['error']}"
    if location and location[-1] == "int":  # The first branch of Id.
        expected = "a whole number or text that is not empty"
    elif kind in _EXPECTED:
        expected = _EXPECTED[kind].format(**context)
    else:
        return f"{item}: {error['msg']}"
    return f"{item} must be {expected}, not {reprlib.repr(error['input'])}"


def _locate(data: Any, location: Location) -> str:
    """Return a place such as `nodes[2] ('ber'): cpu`, naming items as their author did."""
    words = ""
    for step in location:
        if isinstance(step, int) and isinstance(data, list | tuple) and step < len(data):
            data = data[step]
            words += f"[{step}]{_name_of(data)}"
        elif isinstance(data, dict) and step in data:
            data = data[step]
            words += f": {step}" if words else str(step)
    return words


def _name_of(item: object) -> str:
    if not isinstance(item, dict):
        return ""
    names = [item[key] for key in ("id", "name", "source", "target") if key in item]
    return f" ({' - '.join(map(reprlib.repr, names))})" if names else ""


def _keys_at(adapter: TypeAdapter[Any], location: Location) -> list[str]:
    root = adapter.json_schema()

    def resolve(schema: dict[str, Any]) -> Any:
        schema = schema.get("anyOf", [schema])[0]
        return root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    schema = resolve(root)
    for step in location:
        if isinstance(step, int):
            schema = resolve(schema["items"])
        else:
            schema = resolve(
                schema.get("properties", {}).get(step) or schema["additionalProperties"]
            )
    return list(schema["properties"])
