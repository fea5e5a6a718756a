"""`netcordon trust`: turn a log of ratings into a trust table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcordon.cli.console import note
from netcordon.errors import InputError
from netcordon.wording import count, some

if TYPE_CHECKING:
    from netcordon.policy.reputation import SchemeLike

TrustScheme = Annotated[str, Option(help="reputation, or your own module:function.")]
HalfLife = Annotated[
    float | None, Option(metavar="DAYS", help="How fast a reputation's reports fade.  [default: 7]")
]


def trust(
    ratings: Annotated[
        Path, Argument(metavar="RATINGS", help="CSV of source, target, rating and perhaps time.")
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the table here, not to standard output; .json or .graphml gives a network.",
        ),
    ] = None,
    scale: Annotated[
        str | None,
        Option(metavar="LOW..HIGH", help="The worst and best rating. Signed ratings need none."),
    ] = None,
    prior: Annotated[float, Option(help="The trust in a node before any rating.")] = 0.5,
    one_way: Annotated[
        bool, Option("--one-way", help="Also keep pairs for which only one side vouched.")
    ] = False,
    trust_scheme: TrustScheme = "reputation",
    half_life: HalfLife = None,
) -> None:
    """Turn a log of ratings into mutual trust, as the trust.csv of a network's folder."""
    import netcordon
    from netcordon.formats.csv_text import csv_lines
    from netcordon.formats.destinations import require_file
    from netcordon.formats.files import write_files
    from netcordon.formats.networks import output_format
    from netcordon.ranges import parse_range

    if out:
        require_file(out, ratings)
        _require_no_inventory(out)
    bounds = None if scale is None else parse_range("scale", scale)
    table = netcordon.trust_from_ratings(
        ratings,
        scale=(bounds, bounds) if isinstance(bounds, int | float) else bounds,
        prior=prior,
        one_way=one_way,
        scheme=chosen_scheme(trust_scheme, half_life),
    )
    for line in table.notes:
        note(f"{ratings}: {line}")
    lines = csv_lines(("source", "target", "trust"), ((*p, t) for p, t in table.pairs.items()))
    if not out:
        sys.stdout.writelines(lines)
        return
    if output_format(out, "csv") == "csv":
        write_files({out: lines}, readable=True)
    else:
        netcordon.write_network(netcordon.read_network(table.to_document()), out)
    print(f"Wrote {out}: {count(len(table.pairs), 'pair')} among {count(len(table.nodes), 'node')}")


def _require_no_inventory(out: Path) -> None:
    """Refuse to replace a user's network, which they may have expected the trust to be added to."""
    import netcordon

    try:
        found = netcordon.read_network(out).to_document()
    except InputError:
        return
    keys = {key for item in (*found["nodes"], *found["edges"]) for key in item}
    if lost := keys - {"id", "source", "target"}:
        raise InputError(
            f"{out}: is a network, and would lose its {some(sorted(lost))}; to give it this trust,"
            " `convert` it to a folder, and write the trust.csv there"
        )


def chosen_scheme(name: str, half_life: float | None) -> "SchemeLike":
    """Return the scheme that the two options stand for."""
    from netcordon.policy.reputation import Reputation

    if half_life is None:
        return name
    if name != "reputation":
        raise InputError("bad option: --half-life is only for the trust scheme 'reputation'")
    return Reputation(half_life)
