"""What a result records of its inputs, so that they can be found and recognised later."""

import os
from typing import Any, Protocol

from netcordon.network.catalog import TOPOHUB_PREFIX
from netcordon.network.model import Network


class Sourced(Protocol):
    """Anything read from a file. The digest is None if it was made in memory instead."""

    @property
    def source(self) -> str: ...
    @property
    def digest(self) -> str | None: ...


def record_inputs(**inputs: Sourced | None) -> dict[str, dict[str, Any]]:
    """Return the `inputs` of a summary or a plan, as plain JSON data."""
    return {name: _record(given) for name, given in inputs.items() if given is not None}


def _record(given: Sourced) -> dict[str, Any]:
    record: dict[str, Any] = {"path": given.source, "sha256": given.digest}
    if given.digest and not given.source.startswith(TOPOHUB_PREFIX):
        record["absolute"] = os.path.abspath(given.source)  # noqa: PTH100  (It keeps links.)
    if isinstance(given, Network) and given.supplied:
        record["supplied"] = {
            option: list(value) if isinstance(value, tuple) else value
            for option, value in given.supplied.items()
        }
    return record
