"""`netcordon train`: train a model, and keep its weights."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from netcordon.cli.console import load_network, note, resumable, working
from netcordon.cli.options import Colocate, Report, Seed
from netcordon.errors import InputError

app = Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)

RunFolder = Annotated[Path, Option(metavar="DIR", help="The folder to write to and resume from.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Threads = Annotated[int, Option(help="PyTorch's threads on the CPU.")]

_FIGURES = {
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
    from netcordon.formats.destinations import require_page
    from netcordon.learning.runs import CHECKPOINT, WEIGHTS
    from netcordon.report.training import write_curves

    files = files or []
    if len(files) % 2:
        raise InputError(f"{files[-1]}: has no requests after it; give NETWORK REQUESTS pairs")
    if report:
        require_page(report, *files, out / WEIGHTS, out / CHECKPOINT)
    pairs = [(load_network(a), b) for a, b in zip(files[::2], files[1::2], strict=True)]
    if (out / CHECKPOINT).exists():
        note(f"Resuming from {out / CHECKPOINT}")
    with resumable(f"The last checkpoint is kept in {out}"), working("Training") as progress:
        trained = netcordon.train_sirl(
            pairs or None,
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
            on_checkpoint=lambda row: note(_describe(row)),
        )
    steps, seconds = trained.curve[-1]["steps"], trained.curve[-1]["seconds"]
    print(f"Trained {agent} for {steps:,} steps in {seconds:.0f} s, and kept this checkpoint:")
    print(f"  {_describe(trained.curve[trained.kept])}")
    print(f"Wrote {out / WEIGHTS}; give it to `netcordon place` as --model")
    if report:
        write_curves(trained, report, f"Training {agent}", "episodes", _FIGURES)
        print(f"Wrote {report}")


def _describe(row: dict[str, Any]) -> str:
    return (
        f"Episode {row['episodes']:,.0f} ({row['phase']}): accepts {row['acceptance']:.1%},"
        f" worst_transit {row['worst_transit']:.3f}"
    )
