"""Asking an LLM behind an OpenAI-compatible server for filters. Its reply is only ever data."""

import json
from collections.abc import Iterator
from concurrent.futures import Future
from threading import Thread
from typing import Any

import openai
from pydantic import TypeAdapter

from netcordon.errors import InputError
from netcordon.segments.legd.options import KEY_VARIABLE, AgentOptions, Filters, is_local, llm_key
from netcordon.validation import validate

_MOST_TOKENS, _MOST_BYTES = 2000, 1_000_000
_STREAMING = "x-stainless-raw-response"  # The client reads this back from its own request.
_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent", _STREAMING)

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
# Any part of a reply may be missing, or of another type.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class NoAnswer(Exception):
    """The message says what the LLM did instead, in words that follow "the LLM"."""


def ask(options: AgentOptions, summary: dict[str, Any]) -> Filters:
    """Return the filters that the LLM chooses, or raise NoAnswer."""
    reply = Future[object]()

    def fetch() -> None:
        try:
            reply.set_result(_request(options, summary))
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


def _request(options: AgentOptions, summary: dict[str, Any]) -> object:
    url, key = str(options.llm_url), llm_key()

    def sign(request: Any) -> None:
        # The client adds what OPENAI_* variables hold, which is not meant for just any server.
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        request.headers["Accept-Encoding"] = "identity"  # So that its size is what arrives.
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    def skip_error_page(response: Any) -> None:
        if not response.is_success:  # The client would read all of it.
            response.close()

    transport = openai.DefaultHttpxClient(
        follow_redirects=False,
        trust_env=not is_local(url),
        event_hooks={"request": [sign], "response": [skip_error_page]},
    )
    with (
        openai.OpenAI(
            base_url=url,
            api_key="unused",
            timeout=options.llm_timeout,
            max_retries=0,
            http_client=transport,
        ) as client,
        client.chat.completions.with_streaming_response.create(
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
        ) as response,
    ):
        body = _read(response.http_response.iter_raw())
    text = json.loads(body)["choices"][0]["message"]["content"]
    # A server that ignores the schema lets the model wrap its JSON in prose or a code fence.
    return json.loads(text[text.index("{") : text.rindex("}") + 1])


def _read(chunks: Iterator[bytes]) -> bytearray:
    body = bytearray()
    try:
        for chunk in chunks:
            body += chunk
            if len(body) > _MOST_BYTES:
                raise NoAnswer(f"gave a reply of more than {_MOST_BYTES:,} bytes")
    except NoAnswer:
        raise
    except Exception:  # The classes are those of whichever HTTP library the client uses.
        raise NoAnswer("broke off its reply") from None
    return body


def _schema() -> dict[str, Any]:
    """Return the schema in the strict form: every key required, and no defaults."""
    properties = _FILTERS.json_schema()["properties"]
    return {
        "type": "object",
        "properties": {name: {"type": each["type"]} for name, each in properties.items()},
        "required": list(properties),
        "additionalProperties": False,
    }
