"""YAML, read so that no value changes its meaning unnoticed.

Only `true`, `false`, `null` and decimal numbers are anything but text. So `no`, `on` and `007` are
good names, while `1_000`, `12:30` and `010` are refused where a number is due.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import yaml

from netcordon.errors import InputError
from netcordon.validation import Location

MAX_CHARACTERS = 2_000_000
MAX_VALUES = 500_000

_TAG = "tag:yaml.org,2002:"
_ODD_BLANK = re.compile(r"[^\S \r]")  # Tabs, and no-break spaces pasted from a web page.
_WHOLE = r"(0|[1-9][0-9]{0,99})"
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL",  # Not a blank, or a forgotten limit would mean no limit.
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": rf"-?{_WHOLE}",
    "float": rf"[-+]?({_WHOLE}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}


# Not the C loader, which overflows the stack on deeply nested input.
class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(_TAG + tag, re.compile(rf"({form})\Z")) for tag, form in _PLAIN_SCALARS.items()]
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if getattr(event, "tag", None) not in (None, _TAG + "str"):
            raise _fault(f"the tag {event.tag!r} is not supported", event)
        return super().compose_node(parent, index)


def parse_yaml(text: str, source: str) -> tuple[Any, Callable[[Location], str]]:
    """Return a YAML document, and a function that gives the file and line of a place in it.

    >>> data, place = parse_yaml("name: no\\nlimits: [1e3, 007]", "site.yaml")
    >>> data, place(("limits", 1))
    ({'name': 'no', 'limits': [1000.0, '007']}, 'site.yaml, line 2')
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: over YAML's limit of {MAX_CHARACTERS:,} characters; use JSON")
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is not None:
            _check(root, {})
            return loader.construct_document(root), partial(_place, root, source)
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        start = f" from line {error.context_mark.line + 1}" if error.context_mark else ""
        context = f"{error.context}{start}, " if error.context else ""
        blank = _ODD_BLANK.search("".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]))
        fix = f"use plain spaces, not {blank[0]!r}" if blank else "correct it there"
        raise InputError(
            f"{source}, line {mark.line + 1}, column {mark.column + 1}: not valid YAML"
            f" ({context}{error.problem}); {fix}"
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        character = text[error.position]
        raise InputError(f"{source}, line {line}: remove the character {character!r}") from None
    except (ValueError, OverflowError) as error:  # An escape beyond Unicode.
        line = loader.line + 1
        raise InputError(f"{source}, line {line}: not valid YAML ({error})") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply, or an alias contains itself") from None
    raise InputError(f"{source}: the file is empty; check the path")


def _fault(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def _check(node: yaml.Node, sizes: dict[yaml.Node, int]) -> int:
    """Refuse repeated keys and alias bombs. Return the node's size with its aliases expanded."""
    if isinstance(node, yaml.ScalarNode):
        return 1
    if node not in sizes:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _require_distinct_keys(node)
            children = [child for pair in node.value for child in pair]
        sizes[node] = 1 + sum(_check(child, sizes) for child in children)
        if sizes[node] > MAX_VALUES:
            raise _fault(f"with its aliases expanded, this has over {MAX_VALUES:,} values", node)
    return sizes[node]


def _require_distinct_keys(mapping: yaml.MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _fault("a key must be a plain word", key)
        if key.value in lines:
            raise _fault(f"the key {key.value!r} is already on line {lines[key.value]}", key)
        lines[key.value] = key.start_mark.line + 1


def _place(node: yaml.Node, source: str, location: Location) -> str:
    marked = node
    for step in location:
        if isinstance(node, yaml.MappingNode):
            # The last one wins, as merged keys come before a mapping's own.
            marked, node = {k.value: (k, v) for k, v in node.value}.get(step, (marked, node))
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            marked = node = node.value[step] if step < len(node.value) else node
    return f"{source}, line {marked.start_mark.line + 1}"
