"""Finding again the inputs that a result records, and refusing any that has changed."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import StrictStr, TypeAdapter
from typing_extensions import TypedDict

from netcordon.errors import InputError
from netcordon.formats.files import is_folder
from netcordon.formats.networks import NetworkLike, read_network
from netcordon.network.catalog import TOPOHUB_PREFIX
from netcordon.network.model import Network
from netcordon.provenance import Sourced
from netcordon.validation import validate

T = TypeVar("T", bound=Sourced)


class _Supplied(TypedDict, total=False):
    cpu: Any
    bandwidth: Any
    lan: Any
    seed: Any


@dataclass(frozen=True)
class _Record:
    path: StrictStr = ""
    absolute: StrictStr = ""
    sha256: StrictStr | None = None
    supplied: _Supplied = field(default_factory=_Supplied)


_RECORD = TypeAdapter(_Record)


@dataclass(frozen=True)
class Recorded:
    """The `inputs` of the result at `source`."""

    inputs: Mapping[str, Any]
    source: str

    def network(self, given: "NetworkLike | None") -> Network:
        """Return the network as the solver saw it, with what its options supplied."""
        network, record = self.find("network", read_network, given), self._record("network")
        is_as_read = network.digest and record.sha256 and not network.supplied
        return read_network(network, **record.supplied) if is_as_read else network

    def find(self, name: str, read: Callable[[Any], T], given: object) -> T:
        """Return an input, read from `given` or else from the first place that has it unchanged."""
        record, fault = self._record(name), None
        if given is None and not record.sha256:
            raise InputError(
                f"{self.source}: does not record a file for its {name}; give one with --{name}"
            )
        for place in self._places(record) if given is None else [given]:
            try:
                found = read(place)
                if not (found.digest and record.sha256) or found.digest == record.sha256:
                    return found
                raise InputError(
                    f"{found.source}: differs from the {name} that {self.source} was made from"
                    f" (SHA-256 {found.digest[:12]}, not {record.sha256[:12]}); give the original"
                    f" with --{name}, or solve again"
                )
            except InputError as error:
                fault = fault or error
        raise fault or InputError(
            f"{self.source}: its {name} file {record.absolute or record.path} is missing;"
            f" say where it is now with --{name}"
        )

    def _record(self, name: str) -> _Record:
        return validate(_RECORD, self.inputs.get(name, {}), f"{self.source}: inputs: {name}")

    def _places(self, record: _Record) -> Iterator[str]:
        if record.path.startswith(TOPOHUB_PREFIX):
            yield record.path
            return
        # The result may have moved with its inputs. Only the digest makes such a guess safe.
        folders = (Path.cwd(), *Path(self.source).absolute().parents)
        names = (record.path, Path(record.path).name)
        guesses = (str(folder / name) for name in names for folder in folders)
        for place in dict.fromkeys((record.absolute, *guesses)):
            if os.path.isfile(place) or is_folder(place):  # noqa: PTH113  (A pipe would block.)
                yield place
