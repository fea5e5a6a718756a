"""The `netcordon` command. Each module parses, calls the library and prints.

Commands import the library inside their bodies, so that `--help` does not wait for it.
"""

import atexit
import gc
import io
import sys

import typer

from netcordon.cli import (
    compare,
    convert,
    demo,
    diff,
    enforce,
    export,
    generate,
    inspect,
    maintain,
    place,
    report,
    reproduce,
    segment,
    serve,
    train,
    trust,
    verify,
)
from netcordon.errors import InputError, Violation

_ALLOCATIONS_PER_COLLECTION = 20_000

app = typer.Typer(
    help="Place network slices and cut zero-trust segments, so that less is lost to an attack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(place.place)
app.command()(segment.segment)
app.command()(maintain.maintain)
app.command()(diff.diff)
app.command()(export.export)
app.command()(serve.serve)
app.command()(enforce.enforce)
app.command()(trust.trust)
app.command()(report.report)
app.command()(compare.compare)
app.command()(inspect.inspect)
app.command()(convert.convert)
app.add_typer(verify.app, name="verify")
app.add_typer(generate.app, name="generate")
app.add_typer(train.app, name="train")
app.add_typer(reproduce.app, name="reproduce")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit 1 for a result that breaks a rule, and 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # An id may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # The process is ours.
        _collect_rarely()
    try:
        app(arguments, prog_name="netcordon")
    except Violation as violation:
        print(f"invalid: {violation}", file=sys.stderr)
        sys.exit(1)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def _collect_rarely() -> None:
    """Keep the collector from walking, again and again, modules and inputs that live to the end."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
