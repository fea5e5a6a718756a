"""`netcordon inspect`: show what was read from a network."""

import json
from typing import Annotated, Any

from typer import Option

from netcordon.cli.network_source import NetworkSource, with_network
from netcordon.wording import count

_TYPES_SHOWN = 8


@with_network
def inspect(
    network: NetworkSource,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Show what a network holds, and what it lacks."""
    from netcordon.network.summary import summarize

    summary = summarize(network.load())
    print(json.dumps(summary, indent=2) if as_json else _describe(summary))


def _describe(summary: dict[str, Any]) -> str:
    types = [f"{nodes:,} {name!r}" for name, nodes in summary["types"].items()]
    if len(types) > _TYPES_SHOWN:
        types[_TYPES_SHOWN:] = [f"and {len(types) - _TYPES_SHOWN:,} more types"]
    largest = f"; the largest has {count(summary['largest_component'], 'node')}"
    rows = {
        "Nodes": f"{summary['nodes']:,}",
        "Links": f"{summary['links']:,}" + ("; a radio network" if summary["radio"] else ""),
        "Components": f"{summary['components']:,}" + (largest if summary["components"] > 1 else ""),
        "CPU": _quantity(summary["cpu"], "", "nodes", "; --cpu supplies it"),
        "Bandwidth": _quantity(
            summary["bandwidth"], " Mbit/s", "links", "; --bandwidth supplies it"
        ),
        "Latency": _quantity(summary["latency"], " ms", "links"),
        "Trust": _quantity(summary["trust"], "", "pairs"),
        "Types": ", ".join(types),
        "Addresses": summary["addressed"] and f"on {summary['addressed']:,} nodes",
        "Quarantined": summary["quarantined"] and f"{summary['quarantined']:,}",
    }
    lines = (f"  {label:<13}{text}" for label, text in rows.items() if text)
    return "\n".join([summary["source"], *lines])


def _quantity(spread: dict[str, Any], unit: str, noun: str, fix: str = "") -> str:
    parts = []
    if spread["known"]:
        span = "..".join(dict.fromkeys(f"{spread[end]:g}" for end in ("min", "max")))
        parts.append(f"{span}{unit} on {spread['known']:,} {noun}")
    if spread["missing"]:
        parts.append(f"missing on {spread['missing']:,} {noun}{fix}")
    return ", ".join(parts)
