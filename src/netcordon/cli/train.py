"""`netcordon train`: train a model, and keep its weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from netcordon.cli.console import load_network, note, resumable, working
from netcordon.cli.legd_options import LLM, Keywords, describe_filters, with_legd
from netcordon.cli.options import Colocate, Report, Seed
from netcordon.errors import InputError

if TYPE_CHECKING:
    from netcordon.learning.runs import Trained

app = Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)

RunFolder = Annotated[Path, Option(metavar="DIR", help="The folder to write to and resume from.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Threads = Annotated[int, Option(help="PyTorch's threads on the CPU.")]

_LEGD_FIGURES = {
    "utility": "Utility of one sample with no repair",
    "valid": "Share of such samples that are valid",
    "reward": "Mean reward in training",
}
_SIRL_FIGURES = {
    "acceptance": "Acceptance",
    "worst_transit": "Share of slices lost with the worst node",
    "reward": "Mean reward for a step in training",
}


@app.command()
def sirl(
    out: RunFolder,
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[NETWORK REQUESTS]...", help="Scenarios to train on (default: generated)."
        ),
    ] = None,
    agent: Annotated[
        str, Option(help="sirl, sirl-plus, sirl-raw, or an earlier model such as a3cgcn.")
    ] = "sirl",
    episodes: Annotated[int, Option(help="Passes through a scenario, by actor-critic.")] = 2000,
    imitation: Annotated[int, Option(help="For sirl-plus, passes that copy search first.")] = 0,
    learning_rate: Annotated[float, Option(help="Adam's, at the start of each phase.")] = 0.003,
    environments: Annotated[int, Option(help="How many are stepped together.")] = 128,
    seed: Seed = 0,
    colocate: Colocate = False,
    device: Device = "auto",
    threads: Threads = 1,
    report: Report = None,
) -> None:
    """Train an agent that places slices. The same command resumes an interrupted run."""
    import netcordon

    pairs = _scenarios(files, "REQUESTS", out, report)
    with _training(out) as progress:
        trained = netcordon.train_sirl(
            pairs,
            out,
            agent=agent,
            episodes=episodes,
            imitation=imitation,
            learning_rate=learning_rate,
            environments=environments,
            seed=seed,
            colocate=colocate,
            device=device,
            threads=threads,
            progress=progress,
            on_checkpoint=lambda row: note(_describe_sirl(row)),
        )
    _conclude(trained, agent, "steps", _describe_sirl, out, "place")
    _plot(trained, report, agent, "episodes", _SIRL_FIGURES)


@app.command()
@with_legd("filters", *LLM)
def legd(
    out: RunFolder,
    legd: Keywords,
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[NETWORK SERVICES]...", help="Scenarios to train on (default: generated)."
        ),
    ] = None,
    method: Annotated[
        str, Option(help="warm-start (from search), policy-gradient (the paper's) or plain.")
    ] = "warm-start",
    lessons: Annotated[int, Option(help="How many scenarios to generate.")] = 20_000,
    imitation: Annotated[int, Option(help="In a warm start, updates that copy search.")] = 14_000,
    epochs: Annotated[int, Option(help="Updates by the eager policy gradient.")] = 1600,
    learning_rate: Annotated[float, Option(help="AdamW's, in those epochs.")] = 0.0005,
    steps: Annotated[int, Option(help="Diffusion steps.")] = 30,
    noise: Annotated[str, Option(help="marginal or uniform.")] = "marginal",
    seed: Seed = 0,
    device: Device = "auto",
    threads: Threads = 1,
    report: Report = None,
) -> None:
    """Train a diffusion model that draws segments. The same command resumes an interrupted run."""
    import netcordon

    choices: Keywords = {"method": method, "noise": noise, **legd}
    pairs = _scenarios(files, "SERVICES", out, report)
    with _training(out) as progress:
        trained = netcordon.train_legd(
            pairs,
            out,
            lessons=lessons,
            imitation=imitation,
            epochs=epochs,
            learning_rate=learning_rate,
            steps=steps,
            seed=seed,
            device=device,
            threads=threads,
            progress=progress,
            on_checkpoint=lambda row: note(_describe_legd(row)),
            **choices,
        )
    _conclude(trained, "legd", "updates", _describe_legd, out, "segment --solver legd")
    _plot(trained, report, "legd", "updates", _LEGD_FIGURES)


def _scenarios(
    files: list[str] | None, second: str, out: Path, report: Path | None
) -> list[tuple[Any, str]] | None:
    """Pair the files up, and make sure that the report would overwrite none of them."""
    from netcordon.formats.destinations import require_page
    from netcordon.learning.runs import CHECKPOINT, WEIGHTS

    files = files or []
    if len(files) % 2:
        raise InputError(
            f"{files[-1]}: has no {second.lower()} after it; give NETWORK {second} pairs"
        )
    if report:
        require_page(report, *files, out / WEIGHTS, out / CHECKPOINT)
    return [(load_network(a), b) for a, b in zip(files[::2], files[1::2], strict=True)] or None


@contextmanager
def _training(out: Path) -> Iterator[Callable[[int, int], None]]:
    from netcordon.learning.runs import CHECKPOINT

    if (out / CHECKPOINT).exists():
        note(f"Resuming from {out / CHECKPOINT}")
    with resumable(f"Any checkpoint so far is kept in {out}"), working("Training") as progress:
        yield progress


def _conclude(
    trained: "Trained",
    name: str,
    unit: str,
    describe: Callable[[dict[str, Any]], str],
    out: Path,
    command: str,
) -> None:
    from netcordon.learning.runs import WEIGHTS

    work, seconds = trained.curve[-1][unit], trained.curve[-1]["seconds"]
    print(f"Trained {name} for {work:,} {unit} in {seconds:.0f} s, and kept this checkpoint:")
    print(f"  {describe(trained.curve[trained.kept])}")
    print(f"Wrote {out / WEIGHTS}; give it to `netcordon {command}` as --model")


def _plot(
    trained: "Trained", report: Path | None, name: str, along: str, figures: dict[str, str]
) -> None:
    from netcordon.report.training import write_curves

    if report:
        write_curves(trained, report, f"Training {name}", along, figures)
        print(f"Wrote {report}")


def _describe_sirl(row: dict[str, Any]) -> str:
    return (
        f"Episode {row['episodes']:,.0f} ({row['phase']}): accepts {row['acceptance']:.1%},"
        f" worst_transit {row['worst_transit']:.3f}"
    )


def _describe_legd(row: dict[str, Any]) -> str:
    figures = (
        f"Update {row['updates']:,} ({row['phase']}): {row['valid']:.0%} of samples are valid with"
        f" no repair, mean utility {row['utility']:.1f}"
    )
    filters = describe_filters(row["agent"]) if row["agent"] else []
    return "\n    ".join([figures, *filters])
