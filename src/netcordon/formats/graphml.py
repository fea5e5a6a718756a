"""GraphML in and out.

This maps ElementTree's elements itself. NetworkX's reader would pass over a repeated node, an
undeclared end, a reused edge id and a key's default, and would not say where a bad number is.
"""

import re
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from netcordon.errors import InputError
from netcordon.formats.flat import columns, flatten, flatten_nodes, restore, restore_nodes
from netcordon.network.derive import BANDWIDTH_KEYS, LATENCY_KEYS
from netcordon.network.geography import LATITUDE_KEYS, LONGITUDE_KEYS

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_NUMBERS = {"cpu", "x", "y", "power", "bandwidth", "latency"}.union(
    BANDWIDTH_KEYS, LATENCY_KEYS, LONGITUDE_KEYS, LATITUDE_KEYS
)
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "boolean": (lambda text: _TRUTH[text.strip().lower()], "true or false"),
    **dict.fromkeys(("int", "integer", "long"), (int, "a whole number")),
    **dict.fromkeys(("float", "double"), (float, "a number, without units")),
}
_TYPES = {
    frozenset({bool}): "boolean",
    frozenset({int}): "long",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
    frozenset({str}): "string",
}
# What XML cannot hold, and the carriage return, which it reads back as a line feed.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class _Key:
    name: str | None
    """None for the drawing instructions that editors such as yEd add."""
    kind: str


def parse_graphml(text: str, source: str) -> dict[str, Any]:
    """Return the file's graph as node-link data, with any nested graphs flattened into it."""
    root = _root(text, source)
    if len(graphs := root.findall("{*}graph")) != 1:
        raise InputError(f"{source}: holds {len(graphs)} graphs; save exactly one in the file")
    [graph] = graphs
    if graph.find(".//{*}hyperedge") is not None:
        raise InputError(f"{source}: has hyperedges; replace each with a node and its links")
    attributes = _attribute_reader(root)

    nodes, places = [], []
    for number, node in enumerate(graph.iterfind(".//{*}node"), 1):
        if not (name := node.get("id")):
            raise InputError(f"{source}: node number {number} has no id; add one")
        places.append(f"{source}: node {name!r}")
        nodes.append(attributes(node, "node", places[-1]) | {"id": name})
    nodes = restore_nodes(nodes, places)
    ids = {str(node["id"]): node["id"] for node in nodes}

    edges, directed = [], graph.get("edgedefault") == "directed"
    for edge in graph.iterfind(".//{*}edge"):
        a, b = (ids.get(name, name) for name in (edge.get("source", ""), edge.get("target", "")))
        edges.append(attributes(edge, "edge", f"{source}: link {a!r} - {b!r}"))
        edges[-1].update(source=a, target=b)
        directed |= edge.get("directed") == "true"

    settings = restore(attributes(graph, "graph", source), source)
    trust = settings.pop("trust", [])
    return {"directed": directed, "graph": settings, "nodes": nodes, "edges": edges, "trust": trust}


def _root(text: str, source: str) -> Element:
    # A few lines of these can expand to gigabytes, or name a file to include.
    if declaration := re.search("<!(ENTITY|ATTLIST)", text):
        line = text.count("\n", 0, declaration.start()) + 1
        raise InputError(
            f"{source}, line {line}: XML {declaration[1]} declarations are not allowed;"
            " remove the DOCTYPE"
        )
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InputError(f"{source}: not valid XML ({error}); correct it there") from None
    if (tag := root.tag.rpartition("}")[2]) != "graphml":
        raise InputError(f"{source}: is XML but not GraphML: it starts with <{tag}>, not <graphml>")
    return root


def _attribute_reader(root: Element) -> Callable[[Element, str, str], dict[str, Any]]:
    """Return a function that gives an element's data, typed and named as the keys declare."""
    keys: dict[str | None, _Key] = {}
    defaults: dict[str, dict[str | None, str]] = {"graph": {}, "node": {}, "edge": {}}
    for key in root.iterfind("{*}key"):
        name = None if "yfiles.type" in key.attrib else key.get("attr.name", key.get("id"))
        keys[key.get("id")] = _Key(name, key.get("attr.type", "string"))
        for scope, texts in defaults.items():
            if key.get("for", "all") in (scope, "all") and (text := key.findtext("{*}default")):
                texts[key.get("id")] = text

    def attributes(element: Element, scope: str, where: str) -> dict[str, Any]:
        given = {data.get("key"): data.text or "" for data in element.iterfind("{*}data")}
        found = {}
        for reference, text in (defaults[scope] | given).items():
            if (key := keys.get(reference)) is None:
                raise InputError(f"{where}: its data uses the key {reference!r}; declare that key")
            if key.name and text.strip():
                found[key.name] = _value(key, text, where)
        return found

    return attributes


def _value(key: _Key, text: str, where: str) -> Any:
    if key.kind not in _READERS:
        if key.name in _NUMBERS:  # Some tools type all as text.
            with suppress(ValueError):
                return float(text)
        return text
    read, expected = _READERS[key.kind]
    try:
        return read(text)
    except (KeyError, ValueError):
        raise InputError(
            f"{where}: {key.name} must be {expected}, not {reprlib.repr(text)}"
        ) from None


def graphml_text(document: Mapping[str, Any], source: str) -> Iterator[str]:
    """Yield canonical node-link data as GraphML.

    Trust is an attribute of the graph, so that other tools see only physical links as edges.
    """
    trust = {"trust": document["trust"]} if document["trust"] else {}
    settings = {name: value for name, value in document["graph"].items() if name != "trust"}
    root, graph = Element("graphml", xmlns=_NAMESPACE), Element("graph", edgedefault="undirected")
    for scope, records, structure in (
        ("graph", flatten([settings | trust], _fits), ()),
        ("node", flatten_nodes(document["nodes"], _fits), ("id",)),
        ("edge", document["edges"], ("source", "target")),
    ):
        references = {}
        for name, values in columns(records).items():
            if name not in structure:
                references[name] = f"d{len(root)}"
                declared = {"for": scope, "attr.name": name, "attr.type": _type(values) or "string"}
                SubElement(root, "key", declared, id=references[name])
        for record in records:
            names = {name: str(record[name]) for name in structure}
            element = SubElement(graph, scope, names) if structure else graph
            for name, value in record.items():
                if name in references:
                    text = str(value).lower() if isinstance(value, bool) else str(value)
                    SubElement(element, "data", key=references[name]).text = text
    root.append(graph)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    if bad := _UNWRITABLE.search(text):
        raise InputError(
            f"{source}: an id or an attribute's name has the character {bad[0]!r}, which XML cannot"
            " hold; rename it, or write JSON"
        )
    yield f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _type(values: list[Any]) -> str | None:
    return _TYPES.get(frozenset(map(type, values)))


def _fits(name: str, values: list[Any]) -> bool:
    kind = _type(values)
    if kind == "string":
        plain = name not in _NUMBERS and all(
            v.strip() and not _UNWRITABLE.search(v) for v in values
        )
    elif kind == "double":  # It must hold the column's whole numbers exactly.
        plain = all(isinstance(value, float) or abs(value) < 2**53 for value in values)
    else:
        plain = kind is not None
    return plain and bool(name)
