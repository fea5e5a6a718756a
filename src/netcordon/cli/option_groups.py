"""Options that several commands take, declared once."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

Command = Callable[..., None]

REQUIRED = inspect.Parameter.empty


def grouped(
    name: str, options: Mapping[str, tuple[Any, Any]], build: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Give a command some options, by annotation and default, and pass it `name=build(**them)`.

    They come last, but for one that is itself called `name`.
    """
    kind = inspect.Parameter.KEYWORD_ONLY
    group = {
        option: inspect.Parameter(option, kind, annotation=annotation, default=default)
        for option, (annotation, default) in options.items()
    }

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        kept = {key: own[key].replace(kind=kind) for key in own if key != name or key in group}
        parameters = kept | group

        @wraps(command)
        def run(**arguments: Any) -> None:
            built = build(**{option: arguments.pop(option) for option in group})
            command(**arguments, **{name: built})

        # Typer reads both of these.
        run.__signature__ = inspect.Signature([*parameters.values()])  # type: ignore[attr-defined]
        run.__annotations__ = {key: each.annotation for key, each in parameters.items()}
        return run

    return decorate
