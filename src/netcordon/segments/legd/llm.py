"""Asking an LLM behind an OpenAI-compatible server for filters. Its reply is only ever data."""

import json
import os
from concurrent.futures import Future
from ipaddress import ip_address
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import TypeAdapter

from netcordon.errors import InputError
from netcordon.segments.legd.options import AgentOptions, Filters
from netcordon.validation import validate

KEY_VARIABLE = "NETCORDON_LLM_KEY"
_MOST_TOKENS = 2000
_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent")

_INSTRUCTIONS = """\
A generative model is choosing which pairs of service providers may talk, to form as many service \
chains as a latency limit allows, over links with high mutual trust. You choose filters that take \
useless choices out of its reach. Too strict a filter loses good chains.
Answer with one JSON object:
"functional": true to remove the nodes of types that no service needs;
"chain": true to remove the pairs that do not join one step of a service to the next;
"trust": remove the pairs with less trust than this, from 0 (none) to 1;
"cpu": remove the nodes with fewer GFLOPS than this, 0 for none;
"power": remove the nodes with fewer watts than this, 0 for none;
"temperature": the chance that the filters are obeyed, from 0 to 1.
You get statistics of the network, and in "tried" the reward that earlier filters earned."""

_FILTERS = TypeAdapter(Filters)


class NoAnswer(Exception):
    """The message says what the LLM did instead, in words that follow "the LLM"."""


def ask(options: AgentOptions, summary: dict[str, Any]) -> Filters:
    """Return the filters that the LLM chooses, or raise NoAnswer."""
    key, reply = _key_for(str(options.llm_url)), Future[object]()

    def fetch() -> None:
        try:
            reply.set_result(_request(options, key, summary))
        except Exception as error:
            reply.set_exception(error)

    # The client's own timeout starts anew with every byte that a slow server sends.
    Thread(target=fetch, daemon=True).start()
    try:
        data = reply.result(options.llm_timeout)
        return validate(_FILTERS, data, "filters")
    except (TimeoutError, openai.APITimeoutError):
        raise NoAnswer(f"did not answer within {options.llm_timeout:g} s") from None
    except openai.APIStatusError as error:  # Its text is left out, since it may repeat the key.
        hint = f"; set {KEY_VARIABLE}" if error.status_code in (401, 403) else ""
        raise NoAnswer(f"answered with HTTP {error.status_code}{hint}") from None
    except openai.APIConnectionError:
        raise NoAnswer("could not be reached") from None
    except (InputError, openai.OpenAIError, *_MALFORMED):
        raise NoAnswer("gave a reply that does not fit the schema of the filters") from None


# The client does not check a reply's shape, so any part of it may be missing.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def _key_for(url: str) -> str:
    parts, key = urlsplit(url), os.environ.get(KEY_VARIABLE, "").strip()
    if key and parts.scheme == "http" and not _is_local(url):
        raise InputError(f"llm_url would send {KEY_VARIABLE} in the clear; use https, or unset it")
    return key


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _request(options: AgentOptions, key: str, summary: dict[str, Any]) -> object:
    url = str(options.llm_url)

    def sign(request: Any) -> None:
        # The client adds what OPENAI_* variables hold, which is not meant for just any server.
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    transport = openai.DefaultHttpxClient(
        follow_redirects=False, trust_env=not _is_local(url), event_hooks={"request": [sign]}
    )
    with openai.OpenAI(
        base_url=url,
        api_key="unused",
        timeout=options.llm_timeout,
        max_retries=0,
        http_client=transport,
    ) as client:
        completion = client.chat.completions.create(
            model=str(options.llm_model),
            messages=[
                {"role": "system", "content": _INSTRUCTIONS},
                {"role": "user", "content": json.dumps(summary)},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "filters", "strict": True, "schema": _schema()},
            },
            max_completion_tokens=_MOST_TOKENS,
        )
    text = completion.choices[0].message.content or ""
    # A server that ignores the schema lets the model wrap its JSON in prose or a code fence.
    return json.loads(text[text.index("{") : text.rindex("}") + 1])


def _schema() -> dict[str, Any]:
    """Return the schema in the strict form: every key required, and no defaults."""
    properties = _FILTERS.json_schema()["properties"]
    return {
        "type": "object",
        "properties": {name: {"type": each["type"]} for name, each in properties.items()},
        "required": list(properties),
        "additionalProperties": False,
    }
