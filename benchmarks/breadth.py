"""Time every feature through each way that users reach it, and print Markdown tables.

    python -m benchmarks.breadth [--parts start files solvers results controller compile] [--quick]

The inputs are generated from `--seed`. Each cell has a time, then the process's peak memory in MB.
A command is a whole process. A Python call follows one on the small inputs, so that it leaves out
imports and the loading of kernels; its memory leaves out the workers of `compare`. A call to the
controller is a median, and that part needs Linux.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import breadth_features as features
from benchmarks.breadth_controller import measure_controller
from benchmarks.breadth_features import Feature
from benchmarks.breadth_inputs import Size, write_inputs, write_results
from benchmarks.common import new_parser, print_table, rss_megabytes, time_process

SIZES = {
    "small": Size(nodes=30, requests=100, ratings=1_000, services=2),
    "usual": Size(nodes=200, requests=1_000, ratings=10_000, services=20),
    "10x": Size(nodes=2_000, requests=10_000, ratings=100_000, services=200),
}
PARTS = ("start", "files", "solvers", "results", "controller", "compile")
_STARTS = {
    "Python alone": ("-c", "pass"),
    "`import netcordon`": ("-c", "import netcordon"),
    "`--help`": ("-m", "netcordon", "--help"),
}
_CALLER = """
import os, resource, shutil, sys, time
import netcordon

class Names(dict):
    def __missing__(self, name):
        return getattr(netcordon, name)

clock, *trials = sys.argv[1:]
clock = getattr(time, clock)
for folder, given, call in zip(*[iter(trials)] * 3):
    os.chdir(folder)
    shutil.rmtree("out", ignore_errors=True)
    names = Names(given=eval(given, {}, Names()))
    started = clock()
    eval(call, {}, names)
    print(clock() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""

Row = list[str]


@dataclass(frozen=True)
class Bench:
    folders: dict[Path, Size]
    by_cpu: bool

    def rows(self, chosen: Iterable[Feature]) -> Iterator[Row]:
        blank = [""] * len(self.folders)
        for feature in chosen:
            # First, as its untimed call also compiles what the command needs.
            calls = self.calls(feature)
            commands = [self.command(feature, folder) for folder in self.folders if feature.command]
            yield [feature.name, *(commands or blank), *calls]

    def process(self, *arguments: str, **variables: str) -> str:
        done = time_process(*arguments, variables=variables)
        return _cell(done.cpu_seconds if self.by_cpu else done.seconds, done.megabytes)

    def command(self, feature: Feature, folder: Path, **variables: str) -> str:
        arguments = str(feature.command).format(**self.folders[folder]._asdict()).split()
        shutil.rmtree(folder / "out", ignore_errors=True)
        with chdir(folder):
            return self.process("-m", "netcordon", *arguments, **variables)

    def calls(self, feature: Feature) -> list[str]:
        trials = [
            (folder, feature.given, feature.call.format(**size._asdict()))
            for folder, size in self.folders.items()
        ]
        clock = "process_time" if self.by_cpu else "perf_counter"
        lines = time_process("-c", _CALLER, clock, *sum(trials, trials[0])).output.splitlines()
        figures = (map(float, line.split()) for line in lines[1:])
        return [_cell(seconds, rss_megabytes(peak)) for seconds, peak in figures]

    def controller(self) -> Iterator[Row]:
        columns = []
        for folder in self.folders:
            with chdir(folder):
                columns.append(measure_controller())
        for name in columns[0]:
            yield [name, *(_cell(*figures[name]) for figures in columns)]

    def first_runs(self, chosen: Iterable[Feature]) -> Iterator[Row]:
        smallest = next(iter(self.folders))
        for feature in chosen:
            with TemporaryDirectory() as cache:
                runs = [self.command(feature, smallest, NUMBA_CACHE_DIR=cache) for _ in range(2)]
            yield [feature.name, *runs]


def _cell(seconds: float, megabytes: float) -> str:
    amount, unit = (seconds, "s") if seconds >= 0.1 else (1000 * seconds, "ms")
    return f"{amount:.3g} {unit}, {megabytes:.0f}"


def _print_part(part: str, bench: Bench, only: str) -> None:
    sizes = list(SIZES)[: len(bench.folders)]

    def matching(listed: Iterable[Feature]) -> list[Feature]:
        return [feature for feature in listed if re.search(only, feature.name)]

    if part == "start":
        rows = ([name, bench.process(*arguments)] for name, arguments in _STARTS.items())
        print_table("Start-up", ["Process", "Time, MB"], rows)
    elif part == "controller":
        print_table("The controller, over HTTP", ["Call", *sizes], bench.controller())
    elif part == "compile":
        rows = bench.first_runs(matching([features.PLACE, features.SEGMENT, features.LEGD]))
        print_table("Compiling, on the small inputs", ["Command", "First run", "Second"], rows)
    else:
        columns = [f"{way}, {size}" for way in ("Command", "Python") for size in sizes]
        listed = {"files": features.FILES, "solvers": features.SOLVERS, "results": features.RESULTS}
        print_table(part.capitalize(), ["Feature", *columns], bench.rows(matching(listed[part])))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__, PARTS, data=False)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", metavar="REGEX", help="the features to measure")
    parser.add_argument("--cpu", action="store_true", help="CPU time, except for the controller")
    given = parser.parse_args(arguments)
    sizes = {"small": SIZES["small"]} if given.quick else SIZES
    # An installed package has its bytecode.
    with TemporaryDirectory() as root, patch.dict(os.environ, PYTHONDONTWRITEBYTECODE=""):
        bench = Bench({Path(root, name): size for name, size in sizes.items()}, given.cpu)
        for folder, size in bench.folders.items():
            print(f"- {folder.name}: {size}")
            folder.mkdir()
            with chdir(folder):
                write_inputs(size, given.seed)
                if {"solvers", "results", "controller"}.intersection(given.parts):
                    write_results()
        print()
        for part in given.parts:
            _print_part(part, bench, given.only)


if __name__ == "__main__":
    main()
