"""Each feature as a command and as a Python call, on the files of `breadth_inputs`."""

from typing import NamedTuple


class Feature(NamedTuple):
    """`{nodes}` and `{requests}` stand for the size. What is written goes under `out`."""

    name: str
    command: str | None
    call: str
    """An expression over the names in `netcordon`."""
    given: str = "None"
    """An expression for the `given` of the call, which is not timed."""


def _inspect(name: str, path: str) -> Feature:
    return Feature(f"Read {name} (`inspect`)", f"inspect {path}", f"read_network('{path}')")


def _convert(name: str, suffix: str) -> Feature:
    return Feature(
        f"Write {name} (`convert`)",
        f"convert network.json out/network.{suffix}",
        f"write_network(given, 'out/network.{suffix}', '{suffix}')",
        "read_network('network.json')",
    )


def _place(solver: str) -> Feature:
    return Feature(
        f"`place`, {solver}",
        f"place network.json requests.jsonl --solver {solver} --out out",
        f"place(*given, solver='{solver}')",
        _SLICES,
    )


def _segment(solver: str) -> Feature:
    return Feature(
        f"`segment`, {solver}",
        f"segment site.json services.yaml --solver {solver} --out out/plan.json",
        f"segment(*given[:2], solver='{solver}')",
        _SEGMENTS,
    )


def _export(format: str) -> Feature:
    return Feature(
        f"`export`, {format}",
        f"export site.json services.yaml plan.json --format {format} --out out",
        f"export(*given, 'out', format='{format}')",
        _SEGMENTS,
    )


_SLICES = "read_network('network.json'), read_requests('requests.jsonl')"
_SEGMENTS = "read_network('site.json'), read_services('services.yaml'), read_plan('plan.json')"

PLACE, SEGMENT, LEGD = _place("search"), _segment("search"), _segment("legd")

FILES = [
    _inspect("JSON", "network.json"),
    _inspect("JSON with trust", "site.json"),
    _inspect("GML", "network.gml"),
    _inspect("GraphML", "network.graphml"),
    _inspect("a CSV inventory", "hosts.csv"),
    _inspect("a CSV folder", "tables"),
    Feature("Read requests", None, "read_requests('requests.jsonl')"),
    Feature("Read services", None, "read_services('catalog.yaml')"),
    _convert("JSON", "json"),
    _convert("GraphML", "graphml"),
    _convert("a CSV folder", "csv"),
    Feature(
        "Write requests",
        None,
        "write_requests(given, 'out/requests.jsonl')",
        "read_requests('requests.jsonl')",
    ),
    Feature(
        "`generate network waxman`",
        "generate network waxman --nodes {nodes} --out out/network.json",
        "waxman({nodes})",
    ),
    Feature(
        "`generate network trust`",
        "generate network trust --nodes {nodes} --out out/network.json",
        "trust_network({nodes})",
    ),
    Feature(
        "`generate requests`",
        "generate requests --count {requests} --out out/requests.jsonl",
        "generate_requests({requests})",
    ),
    Feature(
        "`trust`", "trust ratings.csv --out out/trust.csv", "trust_from_ratings('ratings.csv')"
    ),
]

SOLVERS = [
    PLACE,
    _place("greedy"),
    _place("sirl-plus"),
    SEGMENT,
    LEGD,
    Feature(
        "`maintain`, a provider lost",
        "maintain changed.json services.yaml --plan plan.json --out out/plan.json",
        "maintain(*given)",
        _SEGMENTS.replace("site.json", "changed.json"),
    ),
    Feature(
        "`compare`, 4 runs of a tenth of the requests",
        "compare experiment.json --out out --jobs 1",
        "compare('experiment.json', 'out', jobs=1)",
    ),
]

RESULTS = [
    Feature("Read a plan", None, "read_plan('plan.json')"),
    Feature("Write a plan", None, "write_plan(given, 'out/plan.json')", "read_plan('plan.json')"),
    Feature(
        "Write placements",
        None,
        "write_placements(given, 'out')",
        "place('network.json', 'requests.jsonl', solver='greedy')",
    ),
    Feature(
        "Read and `verify` placements",
        "verify slices network.json requests.jsonl placed/placements.jsonl",
        "verify_slices(*given, 'placed/placements.jsonl')",
        _SLICES,
    ),
    Feature(
        "`verify segments`",
        "verify segments site.json services.yaml plan.json",
        "verify_segments(*given)",
        _SEGMENTS,
    ),
    Feature(
        "`diff`",
        "diff plan.json mended.json",
        "diff(*given)",
        "read_plan('plan.json'), read_plan('mended.json')",
    ),
    _export("nftables"),
    _export("kubernetes"),
    Feature(
        "`report` of placements",
        "report placed --out out/page.html",
        "write_report('placed', 'out/page.html')",
    ),
    Feature(
        "`report` of placements, with no coordinates",
        "report placed-unmapped --out out/page.html",
        "write_report('placed-unmapped', 'out/page.html')",
    ),
    Feature(
        "`report` of a plan",
        "report plan.json --out out/page.html",
        "write_report('plan.json', 'out/page.html')",
    ),
]
