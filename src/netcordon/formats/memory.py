"""The lists `covered`, `retired` and `cleared` in a plan's file."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, Field, StrictInt, StrictStr, TypeAdapter
from typing_extensions import TypedDict

from netcordon.network.addresses import host_address
from netcordon.segments.flows import MAX_PORT
from netcordon.segments.retirement import Memory, item_records, port_item
from netcordon.validation import Id, validate


class _Record(TypedDict):
    address: NotRequired[Annotated[StrictStr, AfterValidator(host_address)]]
    node: NotRequired[Id]
    port: NotRequired[Annotated[StrictInt, Field(ge=1, le=MAX_PORT)]]
    protocol: NotRequired[Literal["tcp", "udp", "sctp"]]
    service: NotRequired[Id]


def _owned_item(record: _Record) -> tuple[str, Id]:
    if record.keys() == {"address", "node"}:
        return record["address"], record["node"]
    if record.keys() == {"port", "protocol", "service"}:
        return port_item(record["port"], record["protocol"]), record["service"]
    raise ValueError("give an address and a node, or a port, a protocol and a service")


_Items = Annotated[list[Annotated[_Record, AfterValidator(_owned_item)]], AfterValidator(dict)]


class _Lists(TypedDict, total=False):
    covered: _Items
    retired: _Items
    cleared: _Items


_LISTS: TypeAdapter[Any] = TypeAdapter(_Lists)


def build_memory(data: Any, source: str) -> Memory:
    """Return the memory among a document's keys. Damage is an error, as ignoring it would open."""
    return Memory(**validate(_LISTS, data, source))


def memory_document(memory: Memory) -> dict[str, Any]:
    return {name: item_records(owners) for name, owners in vars(memory).items() if owners}
