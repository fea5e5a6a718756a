"""What calls send. Services, flows and slice requests are those of the files."""

from typing import Annotated, Literal, NotRequired, Required

from pydantic import AfterValidator, Field, StrictBool, StrictStr
from typing_extensions import TypedDict

from netcordon.controller.credentials import Role
from netcordon.network.addresses import host_address
from netcordon.segments.flows import Flow
from netcordon.segments.services import MAX_FLOWS
from netcordon.validation import Amount, Count, Id, Number, Positive, Share, checked

_Text = Annotated[StrictStr, Field(max_length=500)]


def _addresses(given: str | list[str]) -> str | list[str]:
    return host_address(given) if isinstance(given, str) else [*map(host_address, given)]


@checked
class NodeFields(TypedDict, total=False):
    """Fields that are left out stay as they are, and null removes one."""

    quarantined: StrictBool
    down: StrictBool
    max_trust: Share | None
    type: Id | None
    cpu: Amount | None
    address: Annotated[StrictStr | list[StrictStr], AfterValidator(_addresses)] | None
    x: Number
    y: Number
    power: Amount


@checked
class Link(TypedDict):
    source: Id
    target: Id
    bandwidth: NotRequired[Amount]
    latency: NotRequired[Amount | None]
    down: NotRequired[StrictBool]


@checked
class Trust(TypedDict):
    source: Id
    target: Id
    trust: Share


@checked
class NewNode(NodeFields, total=False):
    id: Required[Id]
    edges: list[Link]
    trust: list[Trust]


@checked
class Interaction(TypedDict):
    """What `source` says of `target`. `weight` is the number of such interactions, by default 1."""

    source: Id
    target: Id
    outcome: Literal["good", "bad"]
    weight: NotRequired[Annotated[Positive, Field(le=100)]]


@checked
class AlwaysAllow(TypedDict):
    always_allow: Annotated[list[Flow], Field(max_length=MAX_FLOWS)]


@checked
class NewToken(TypedDict):
    role: Role
    node: NotRequired[Id]
    note: NotRequired[_Text]


class AgentStatus(TypedDict, total=False):
    """What an agent has applied. Other keys are ignored, so that a newer agent still works."""

    digest: _Text | None
    revision: Annotated[Count, Field(lt=2**53)] | None
    error: _Text | None
    observe: StrictBool
    wait: Annotated[Amount, Field(le=60)]
