"""Fitting ids and attributes into GraphML and CSV, which hold only flat values, and back.

An id is always text there, so `id_type` gives its type where the usual reading would be wrong. An
attribute that would not read back as it was is written as JSON text, under `NAME:json`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from netcordon.errors import InputError
from netcordon.formats.json_text import ascii_json, parse_json
from netcordon.validation import Id

ID_TYPE = "id_type"
JSON_SUFFIX = ":json"

# Only what prints back the same, so that 007 and +7 stay as typed.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")


def typed_names(texts: Sequence[str]) -> list[Id]:
    """Return a column as integers if all of it is, and otherwise as it was typed.

    >>> typed_names(["1", "20"]), typed_names(["1", "007"])
    ([1, 20], ['1', '007'])
    """
    return [*map(int, texts)] if all(map(_INTEGER.fullmatch, texts)) else [*texts]


def flatten_nodes(
    nodes: Sequence[Mapping[str, Any]], fits: Callable[[str, list[Any]], bool]
) -> list[dict[str, Any]]:
    """Return nodes as `flatten` does, with `id_type` if their ids need it."""
    ids = [node["id"] for node in nodes]
    flat = flatten(
        nodes, lambda name, values: name == "id" or (name != ID_TYPE and fits(name, values))
    )
    if typed_names([str(name) for name in ids]) != ids:
        for node in flat:
            node[ID_TYPE] = "text" if isinstance(node["id"], str) else "integer"
    return flat


def flatten(
    records: Sequence[Mapping[str, Any]], fits: Callable[[str, list[Any]], bool]
) -> list[dict[str, Any]]:
    """Return records with each attribute as JSON, unless its name and all its values `fits`."""
    plain = {
        name
        for name, values in columns(records).items()
        if isinstance(name, str) and not name.endswith(JSON_SUFFIX) and fits(name, values)
    }
    return [
        dict(
            (name, value) if name in plain else (f"{name}{JSON_SUFFIX}", ascii_json(value))
            for name, value in record.items()
        )
        for record in records
    ]


def columns(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Return the values under each key, in order of first appearance."""
    found: dict[str, list[Any]] = {}
    for record in records:
        for name, value in record.items():
            found.setdefault(name, []).append(value)
    return found


def restore_nodes(
    nodes: Sequence[Mapping[str, Any]], places: Sequence[str]
) -> list[dict[str, Any]]:
    """Undo `flatten_nodes` on nodes whose ids are text. `places` name them in messages."""
    restored = []
    usual = typed_names([node["id"] for node in nodes])
    for node, name, where in zip(nodes, usual, places, strict=True):
        others = {key: value for key, value in node.items() if key != ID_TYPE}
        match node.get(ID_TYPE):
            case "text":
                name = node["id"]
            case "integer":
                [name] = typed_names([node["id"]])
            case None:
                pass
            case other:
                raise InputError(f"{where}: {ID_TYPE} must be text or integer, not {other!r}")
        restored.append(restore(others, where) | {"id": name})
    return restored


def restore(record: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Undo `flatten` on one record."""
    return dict(
        (name.removesuffix(JSON_SUFFIX), parse_json(str(value), f"{where}: {name}"))
        if name.endswith(JSON_SUFFIX)
        else (name, value)
        for name, value in record.items()
    )
