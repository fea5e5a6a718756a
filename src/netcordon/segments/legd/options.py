"""What the solver `legd` may be told."""

import os
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Annotated, Any, TypedDict
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StrictBool, StrictStr

from netcordon.errors import InputError
from netcordon.validation import Amount, Count, PathText, Positive, Share, check_fields, checked

KEY_VARIABLE = "NETCORDON_LLM_KEY"
_LONGEST_URL = 2000


@checked
@dataclass(frozen=True)
class Filters:
    """Rules that take links out of the denoiser's reach (Eq. 27). By default there are none."""

    functional: StrictBool = False
    """Remove the nodes of types that no step needs."""
    chain: StrictBool = False
    """Remove the pairs that do not join one step to the next."""
    trust: Share = 0.0
    """Remove the pairs with less trust than this."""
    cpu: Amount = 0.0
    """Remove the nodes with fewer GFLOPS than this."""
    power: Amount = 0.0
    """Remove the nodes that transmit with fewer watts than this."""
    temperature: Share = 1.0
    """The chance, for each sample, that something which a filter catches is really removed."""


def _server(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # Its message would repeat a password that stands where a port should.
        is_address = False
    if not (is_address and url.isprintable() and len(url) <= _LONGEST_URL):
        raise ValueError("give the server's address, such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError(f"leave passwords and queries out of it; set {KEY_VARIABLE} instead")
    if not ((key := llm_key()).isascii() and key.isprintable()):
        raise ValueError(f"{KEY_VARIABLE} has characters that no key has; set it again")
    if key and parts.scheme == "http" and not is_local(url):
        raise ValueError(f"it would send {KEY_VARIABLE} in the clear; use https, or unset that")
    return url


def llm_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, kw_only=True)
class AgentOptions:
    """Who chooses the filters: the user, an LLM, or by default the rule-based agent."""

    filters: Filters | None = None
    llm_url: Annotated[StrictStr, AfterValidator(_server)] | None = None
    """The base URL of an OpenAI-compatible server."""
    llm_model: Annotated[StrictStr, Field(min_length=1)] | None = None
    llm_timeout: Annotated[Positive, Field(le=3600)] = 30.0
    """The seconds to wait for each reply."""

    def __post_init__(self) -> None:
        check_fields(self)
        if (self.llm_url is None) != (self.llm_model is None):
            raise InputError("bad option: an LLM needs both llm_url and llm_model; give the other")
        if self.filters and self.llm_url:
            raise InputError("bad option: give filters, or an LLM to choose them, but not both")


@dataclass(frozen=True, kw_only=True)
class LegdOptions(AgentOptions):
    model: PathText | None = None
    """A weights file, in place of the shipped one."""
    samples: Annotated[Count, Field(ge=1, le=4096)] = 16
    polish: StrictBool = False
    """Go on from the result with the annealing of `search`."""
    zone: Count = 1
    """In maintenance, the epsilon of the interest zone."""
    tuning: Annotated[Count, Field(le=100_000)] = 4
    """In maintenance, the epochs of fine-tuning."""


class AgentKeywords(TypedDict, total=False):
    """The same as keyword arguments, for type checkers and editors."""

    filters: Any  # Filters, or a dict of their fields.
    llm_url: str | None
    llm_model: str | None
    llm_timeout: float


class LegdKeywords(AgentKeywords, total=False):
    model: Any  # A path, as text or as an object.
    samples: int
    polish: bool
    zone: int
    tuning: int
