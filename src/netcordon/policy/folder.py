"""The folder that an export goes to: which files in it are ours, and what they denied."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NotRequired

from pydantic import StrictStr, TypeAdapter
from typing_extensions import TypedDict

from netcordon.errors import InputError
from netcordon.formats.files import read_text, require_folder, write_files
from netcordon.formats.json_text import json_records, parse_json
from netcordon.formats.memory import build_memory, memory_document
from netcordon.segments.retirement import Memory
from netcordon.validation import validate

RECORD = "export.json"

Format = Literal["nftables", "kubernetes"]

_HEADING = b"# netcordon "


class _Host(TypedDict):
    node: StrictStr
    file: NotRequired[StrictStr]
    label: NotRequired[StrictStr]


class _Document(TypedDict):
    netcordon_export: Format
    files: list[StrictStr]
    hosts: list[_Host]


_DOCUMENT = TypeAdapter(_Document)


@dataclass(frozen=True)
class Record:
    """What an export leaves in its folder for the next one, and for scripts."""

    format: Format
    files: tuple[str, ...] = ()
    hosts: tuple[Mapping[str, object], ...] = ()
    """Each `node`, with its `file` or its `label`."""
    memory: Memory = field(default_factory=Memory)


def read_record(folder: Path, format: Format) -> Record:
    """Return the record of the last export to a folder, which is empty if there was none."""
    require_folder(folder)
    if not os.path.lexists(path := folder / RECORD):
        return Record(format)
    data = parse_json(read_text(path)[0], str(path))
    if not isinstance(data, dict) or "netcordon_export" not in data:
        raise _not_ours(path)
    document = validate(_DOCUMENT, data, str(path))
    if (earlier := document["netcordon_export"]) != format:
        raise InputError(f"{folder}: it holds an export for {earlier}; give each format its own")
    memory = build_memory(data, str(path))
    return Record(format, tuple(document["files"]), tuple(document["hosts"]), memory)


def replace_export(
    folder: Path, earlier: Record, record: Record, contents: Mapping[str, Iterable[str]]
) -> list[Path]:
    """Write an export over the earlier one, and return the stale files that were removed.

    A file that no export wrote is neither replaced nor removed.
    """
    listed = set(earlier.files)
    for name in contents:
        path = folder / name
        # JSON has no comments, so only the record can vouch for it.
        is_ours = name in listed if path.suffix == ".json" else _has_heading(path)
        if os.path.lexists(path) and not is_ours:
            raise _not_ours(path)
    document = {
        "netcordon_export": record.format,
        "files": list(record.files),
        "hosts": list(record.hosts),
        **memory_document(record.memory),
    }
    paths = {folder / name: text for name, text in contents.items()}
    write_files({folder / RECORD: json_records(document), **paths})

    # On a disk that ignores case, an old name may now be a new file's.
    by_spelling = {name.lower(): folder / name for name in contents}
    stale = [
        path
        for name in sorted(listed - contents.keys())
        if (path := folder / name).parent == folder and _has_heading(path)
        if not ((twin := by_spelling.get(name.lower())) and twin.samefile(path))
    ]
    for path in stale:
        try:
            path.unlink()
        except OSError as error:
            raise InputError(f"{path}: is stale, but cannot be removed: {error.strerror}") from None
    return stale


def _has_heading(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_HEADING)) == _HEADING
    except OSError:
        return False


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path}: no export wrote it, so it is not replaced; move it, or choose another folder"
    )
