"""The options of the solver `legd`, which several commands take, and what it reports."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from netcordon.cli.option_groups import Command, grouped
from netcordon.errors import InputError

_OPTIONS: dict[str, tuple[type, str, str]] = {
    "model": (Path, "FILE", "weights, in place of the shipped ones."),
    "samples": (int, "N", "the batch (default: 16)."),
    "polish": (bool, "", "go on with search's annealing."),
    "zone": (int, "N", "the interest zone's epsilon (default: 1)."),
    "tuning": (int, "N", "epochs of fine-tuning (default: 4)."),
    "filters": (
        str,
        "YAML",
        "filters, in place of the agent's, such as 'trust: 0.6, cpu: 50', or none.",
    ),
    "llm_url": (
        str,
        "URL",
        "an OpenAI-compatible server whose LLM chooses the filters from summary statistics. Its"
        " key is read from NETCORDON_LLM_KEY.",
    ),
    "llm_model": (str, "NAME", "the LLM's name on that server."),
    "llm_timeout": (float, "SECONDS", "how long to wait for the LLM (default: 30)."),
}
LLM = ("llm_url", "llm_model", "llm_timeout")
SOLVING = ("model", "samples", "polish", "filters", *LLM)
_ONLY_WITH_REPAIR = ("samples", "polish", "tuning")

Keywords = dict[str, Any]


def with_legd(*names: str) -> Callable[[Command], Command]:
    """Give a command these options. Its `legd` gets those given, as the library takes them."""
    options = {}
    for name, (kind, metavar, meaning) in _OPTIONS.items():
        if name in names:
            option = Option(_flag(name), metavar=metavar or None, help=f"For legd: {meaning}")
            options[name] = Annotated[kind | None, option], None
    return grouped("legd", options, _keywords)


def require_legd(solver: str, given: Keywords) -> None:
    """Refuse an option that the solver would ignore."""
    unused = [name for name in given if solver != "legd-raw" or name in _ONLY_WITH_REPAIR]
    if unused and solver != "legd" and ":" not in solver:
        option = _flag(unused[0])
        raise InputError(f"{option} is for the solver legd, not {solver}; add --solver legd")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _keywords(**options: Any) -> Keywords:
    given = {name: value for name, value in options.items() if value is not None}
    if (text := given.get("filters")) is not None:
        from netcordon.formats.yaml_text import parse_yaml

        inside = "" if text == "none" else text.strip().removeprefix("{").removesuffix("}")
        # To YAML, "trust:0.6" is one word.
        given["filters"] = parse_yaml(f"{{{inside}}}".replace(":", ": "), "--filters")[0]
    return given


def describe_filters(choice: Mapping[str, Any]) -> list[str]:
    """Return a line on the filters and who chose them, then one for each thing that went wrong."""
    filters = dict(choice["filters"])
    temperature = filters.pop("temperature")
    active = [name if on is True else f"{name} >= {on:g}" for name, on in filters.items() if on]
    strictness = f", at temperature {temperature:g}" if active and temperature < 1 else ""
    line = f"Filters, from the {choice['chosen_by']}: {', '.join(active) or 'none'}{strictness}"
    return [line, *(f"Note: {each}" for each in choice["notes"])]
