"""The options of the solver `legd`, which several commands take, and what it reports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from netcordon.errors import InputError

Model = Annotated[
    Path | None, Option(metavar="FILE", help="For legd: weights, in place of the shipped ones.")
]
Samples = Annotated[int | None, Option(metavar="N", help="For legd: the batch (default: 16).")]
Polish = Annotated[bool | None, Option("--polish", help="For legd: go on with search's annealing.")]
Filters = Annotated[
    str | None,
    Option(
        metavar="YAML",
        help="For legd: filters, in place of the agent's, such as 'trust: 0.6, cpu: 50', or none.",
    ),
]
LlmUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="For legd: an OpenAI-compatible server whose LLM chooses the filters from summary"
        " statistics. Its key is read from NETCORDON_LLM_KEY.",
    ),
]
LlmModel = Annotated[str | None, Option(metavar="NAME", help="The LLM's name on that server.")]
LlmTimeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long to wait for the LLM (default: 30).")
]

_ONLY_WITH_REPAIR = ("samples", "polish", "tuning")


def legd_keywords(solver: str = "legd", **options: Any) -> dict[str, Any]:
    """Return the options that were given, as the library takes them."""
    from netcordon.formats.yaml_text import parse_yaml

    given = {name: value for name, value in options.items() if value is not None}
    unused = [name for name in given if solver != "legd-raw" or name in _ONLY_WITH_REPAIR]
    if unused and solver != "legd" and ":" not in solver:
        option = unused[0].replace("_", "-")
        raise InputError(f"--{option} is for the solver legd, not {solver}; add --solver legd")
    if (text := given.get("filters")) is not None:
        inside = "" if text == "none" else text.strip().removeprefix("{").removesuffix("}")
        given["filters"] = parse_yaml(f"{{{inside}}}", "--filters")[0]
    return given


def describe_filters(choice: Mapping[str, Any]) -> list[str]:
    """Return a line on the filters and who chose them, then one for each thing that went wrong."""
    filters = dict(choice["filters"])
    temperature = filters.pop("temperature")
    active = [name if on is True else f"{name} >= {on:g}" for name, on in filters.items() if on]
    strictness = f", at temperature {temperature:g}" if active and temperature < 1 else ""
    line = f"Filters, from the {choice['chosen_by']}: {', '.join(active) or 'none'}{strictness}"
    return [line, *(f"Note: {each}" for each in choice["notes"])]
