"""What the benchmarks share: Markdown tables, and timing a whole process."""

import argparse
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from os import environ
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a bare interpreter stands between the two.
_TIMER = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime)
sys.exit(code)
"""


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


def new_parser(
    description: str | None, parts: Sequence[str], data: bool = True
) -> argparse.ArgumentParser:
    """Return a parser of `--parts`, `--quick` and, with `data`, the data folder."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if data:
        parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it runs")
    return parser


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a heading, each row as soon as it is known."""
    print(f"## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def time_process(*arguments: object, variables: Mapping[str, str] | None = None) -> Process:
    """Run Python with these arguments, and return its wall time, peak memory and output."""
    command = [sys.executable, "-S", "-c", _TIMER, sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env={**environ, **(variables or {})}, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"python {' '.join(command[5:])} failed:\n{done.stderr}")
    *lines, figures = done.stdout.splitlines()
    seconds, peak, cpu_seconds = map(float, figures.split())
    return Process(seconds, rss_megabytes(peak), "\n".join(lines), cpu_seconds)


def rss_megabytes(ru_maxrss: float) -> float:
    return ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
