"""Services from JSON, from YAML and from Python data."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, read_text, write_files
from netcordon.formats.json_text import json_records, parse_json
from netcordon.segments.services import Catalog, Service, build_catalog

ServicesLike = Catalog | PathLike | Mapping[str, Any] | Iterable[Service | Mapping[str, Any]]

_YAML_SUFFIXES = (".yaml", ".yml")


def read_services(source: ServicesLike) -> Catalog:
    """Return the services in a JSON or YAML file, in such a file's data, or in a list.

    >>> read_services([{"name": "web", "steps": [{"type": "proxy"}]}]).services[0].min_trust
    0.5
    """
    if isinstance(source, Catalog):
        return source
    if isinstance(source, str | os.PathLike):
        return _read_file(source)
    if isinstance(source, Mapping):
        return build_catalog(dict(source))
    if not isinstance(source, Iterable):
        raise InputError(f"services must be a path, a dict or a list, not {reprlib.repr(source)}")
    return build_catalog({"services": list(source)})


def write_services(services: list[dict[str, Any]], path: PathLike) -> None:
    """Write services' data as YAML if the path's suffix says so, and otherwise as JSON."""
    document = {"services": services}
    if Path(path).suffix.lower() in _YAML_SUFFIXES:
        import yaml

        text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None)
        write_files({Path(path): [text]})
    else:
        write_files({Path(path): json_records(document)})


def _read_file(path: PathLike) -> Catalog:
    (text, digest), name, suffix = read_text(path), str(path), Path(path).suffix.lower()
    # A pipe has no suffix to go by.
    if suffix == ".json" or (suffix not in _YAML_SUFFIXES and text.lstrip().startswith("{")):
        return build_catalog(parse_json(text, name), name, digest)
    from netcordon.formats.yaml_text import parse_yaml

    data, place = parse_yaml(text, name)
    return build_catalog(data, name, digest, place)
