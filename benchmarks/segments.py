"""Measure segment design and maintenance, verify every plan, and print Markdown tables.

    python -m benchmarks.segments DATA [--parts cases fresh effort scale maintain] [--quick]

DATA holds services.json, networks named nNODES-CASE.json, and their utilities in best.json.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import netcordon
from benchmarks.common import new_parser, print_table, time_process
from netcordon import Plan
from netcordon.experiments.intervals import interval

Row = list[object]
Data = dict[str, Any]

_PARTITIONS = ("none", "random", "greedy-resource", "greedy-trust")
_BASELINES = ("repair", *(name + suffix for name in _PARTITIONS for suffix in ("", "+repair")))
_MOST_FOR_EXACT = 12
_FRESH_SEED = 1_000


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def verified(network: Any, services: Any, plan: Plan) -> Plan:
    netcordon.verify_segments(network, services, plan)
    return plan


def design(network: Any, services: Any, solver: Any = "search", **options: Any) -> Plan:
    plan = netcordon.segment(network, services, solver=solver, partial=True, **options)
    return verified(network, services, plan)


def percentages(found: Sequence[float], best: Sequence[float]) -> list[float]:
    return [100 * ours / theirs for ours, theirs in zip(found, best, strict=True) if theirs]


def describe(plans: Sequence[Plan], best: Sequence[float]) -> Row:
    shares = percentages([plan.utility for plan in plans], best)
    slowest = max(plan.solve_seconds or 0 for plan in plans)
    return [len(shares), f"{fmean(shares):.2f}", f"{min(shares):.2f}", f"{slowest:.3f}"]


def best_known(data: Path, most: int) -> Iterator[tuple[int, list[Any], list[float]]]:
    """Yield each size up to `most`, with its networks and their best known utilities."""
    sizes = defaultdict(dict)
    for name, known in read_json(data / "best.json").items():
        sizes[int(name[1:].partition("-")[0])][name] = known["utility"]
    for nodes in sorted(size for size in sizes if size <= most):
        networks = [netcordon.read_network(data / f"{name}.json") for name in sizes[nodes]]
        yield nodes, networks, list(sizes[nodes].values())


def known_cases(data: Path, services: Data, most: int) -> Iterator[Row]:
    for nodes, networks, best in best_known(data, most):
        row = [nodes, *describe([design(network, services) for network in networks], best)]
        for solver in ("exact", *_BASELINES):
            if solver == "exact" and nodes > _MOST_FOR_EXACT:
                row.append("")
                continue
            found = [design(network, services, solver).utility for network in networks]
            row.append(f"{fmean(percentages(found, best)):.1f}")
        yield row


def fresh_cases(services: Data, counts: dict[int, int]) -> Iterator[Row]:
    for nodes, count in counts.items():
        networks = [netcordon.trust_network(nodes, seed=_FRESH_SEED + i) for i in range(count)]
        rival = "exact" if nodes <= _MOST_FOR_EXACT else "repair"
        best = [design(network, services, rival).utility for network in networks]
        yield [nodes, rival, *describe([design(network, services) for network in networks], best)]


def efforts(services: Data, counts: dict[int, int]) -> Iterator[Row]:
    for nodes, count in counts.items():
        networks = [netcordon.trust_network(nodes, seed=_FRESH_SEED + i) for i in range(count)]
        found = {e: [design(n, services, effort=e).utility for n in networks] for e in (0.25, 1, 4)}
        yield [nodes, count, *(interval(percentages(found[e], found[1]), 2) for e in (0.25, 4))]


def scale(services: Path, nodes: int) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        network, out = Path(folder, "network.json"), Path(folder, "plan.json")
        command = ("-m", "netcordon")
        time_process(*command, "generate", "network", "trust", "--nodes", nodes, "--out", network)
        utilities = []
        for solver in ("repair", "search"):
            arguments = network, services, "--out", out, "--solver", solver
            process = time_process(*command, "segment", *arguments)
            plan = verified(network, services, netcordon.read_plan(out))
            utilities.append(plan.utility)
            share = f"{100 * plan.utility / utilities[0]:.1f}"
            costs = f"{plan.solve_seconds:.2f}", f"{process.megabytes:.0f}"
            yield [nodes, solver, f"{plan.utility:.1f}", share, *costs]


def busiest(plan: Plan) -> list[str]:
    """Return a three-step segment's providers, those on the most chains first."""
    links = plan.segments[0].links
    ins, outs = Counter(b for _, b in links), Counter(a for a, _ in links)
    load: Counter[Any] = Counter({node: ins[node] * outs[node] for node in ins})
    for a, b in links:
        if outs[b]:
            load[a] += outs[b]
        else:
            load[b] += ins[a]
    return [node for node, _ in load.most_common()]


def ends(pair: Data) -> set[Any]:
    return {pair["source"], pair["target"]}


def mishaps(
    network: Data, services: Data, plan: Plan, losses: int
) -> Iterator[tuple[str, Data, Data]]:
    """Yield each change, with the network and the services after it."""
    trust, busy = network["trust"], busiest(plan)
    for rank, node in enumerate(busy[:losses], 1):
        nodes = [each for each in network["nodes"] if each["id"] != node]
        pairs = [pair for pair in trust if node not in ends(pair)]
        yield f"Busy provider {rank} lost", network | {"nodes": nodes, "trust": pairs}, services
    lowered = [p | {"trust": 0.7 * p["trust"]} if busy[0] in ends(p) else p for p in trust]
    yield "Its trust cut by 30%", network | {"trust": lowered}, services
    first = set(plan.segments[0].steps[0])
    cut = {frozenset(link) for link in plan.segments[0].links if link[0] in first}
    pairs = [pair for pair in trust if frozenset(ends(pair)) not in cut]
    yield "Every chain broken", network | {"trust": pairs}, services
    service = services["services"][0]
    *steps, last = service["steps"]
    [spare] = {node["type"] for node in network["nodes"]} - {s["type"] for s in service["steps"]}
    steps += [last | {"payload": 8}, {"type": spare, "work": 5}]
    yield "Step added", network, {"services": [service | {"steps": steps}]}


def extra_links(network: Data, services: Data, old: Plan, new: Plan) -> int:
    """Count the links changed, less those removed that had lost their trust or their last chain."""
    floor = services["services"][0].get("min_trust", 0.5)
    trusted = {frozenset(ends(pair)) for pair in network["trust"] if pair["trust"] >= floor}
    before, after = set(old.segments[0].links), set(new.segments[0].links)
    usable = {link for link in before if frozenset(link) in trusted}
    middle = {a for a, _ in usable} & {b for _, b in usable}
    forced = {link for link in before - after if link not in usable or middle.isdisjoint(link)}
    return len((before ^ after) - forced)


def maintenance(data: Path, services: Data, sizes: Sequence[int], losses: int) -> Iterator[Row]:
    for nodes in sizes:
        intact = read_json(data / f"n{nodes}-0.json")
        old = design(intact, services)
        for change, network, wanted in mishaps(intact, services, old, losses):
            plans = netcordon.maintain(network, wanted, old), design(network, wanted)
            verified(network, wanted, plans[0])
            times = [f"{1000 * (plan.solve_seconds or 0):.0f}" for plan in plans]
            share = f"{100 * plans[0].utility / plans[1].utility:.1f}"
            links = [extra_links(network, wanted, old, plan) for plan in plans]
            yield [nodes, change, *times, share, *links]


def parse(
    description: str | None, parts: list[str], arguments: list[str] | None
) -> tuple[Path, Data, list[str], bool]:
    """Return the data folder, its services, the parts to run, and whether to be quick."""
    parser = new_parser(description, parts)
    given = parser.parse_args(arguments)
    if not (given.data / "best.json").is_file():
        parser.error(f"no best.json found in {given.data}")
    return given.data, read_json(given.data / "services.json"), given.parts, given.quick


def main(arguments: list[str] | None = None) -> None:
    data, services, parts, quick = parse(
        __doc__, ["cases", "fresh", "effort", "scale", "maintain"], arguments
    )
    counts = {9: 3, 12: 2} if quick else {9: 100, 12: 50, 30: 10, 100: 4, 300: 2, 1_000: 1}
    sizes, losses = ([30], 1) if quick else ([100, 300, 1_000], 3)
    figures = ["Cases", "Mean, %", "Least, %", "Most solve_seconds"]
    pairs = [", ".join(each) for each in product(["ms", "Extra links"], ["maintain", "afresh"])]

    tables = {
        "cases": (
            "Utility against best.json: `search`, then the mean % of each other solver",
            ["Nodes", *figures, "exact", *_BASELINES],
            known_cases(data, services, 30 if quick else 1_000),
        ),
        "fresh": (
            "`search` on generated networks that can be served",
            ["Nodes", "Against", *figures],
            fresh_cases(services, counts),
        ),
        "effort": (
            "`search` on generated networks, in % of its utility at the default effort",
            ["Nodes", "Cases", "--effort 0.25", "--effort 4"],
            efforts(services, {30: 2} if quick else {30: 12, 100: 6, 300: 3}),
        ),
        "scale": (
            "Whole processes on a large generated network",
            ["Nodes", "Solver", "Utility", "% of repair", "solve_seconds", "Peak memory, MB"],
            scale(data / "services.json", 30 if quick else 10_000),
        ),
        "maintain": (
            "`maintain` against solving afresh; extra links are changes that were not forced",
            ["Nodes", "Change", *pairs[:2], "Utility, % of afresh", *pairs[2:]],
            maintenance(data, services, sizes, losses),
        ),
    }
    for part in parts:
        print_table(*tables[part])


if __name__ == "__main__":
    main()
