"""The program that runs tasks: pickles come in on standard input, and lines of JSON go out."""

import json
import os
import pickle
import sys
import traceback
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import BinaryIO

from netcordon.errors import InputError, Violation
from netcordon.experiments.running.digests import environment
from netcordon.experiments.running.outcomes import Outcome


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    # Whatever a task reads or prints must not touch the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox = SimpleQueue[bytes]()
    Thread(target=_receive, args=(requests, inbox), daemon=True).start()
    replies.write(json.dumps(environment()) + "\n")

    from numba.core import event

    from netcordon.compiled import on_first_compile
    from netcordon.experiments.running.compiling import TURNS

    event.register("numba:compiler_lock", TURNS)
    with on_first_compile(lambda: print("Compiling for this machine ...", file=sys.stderr)):
        while True:
            replies.write(_run(inbox.get()))


def _receive(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    os._exit(0)  # The parent is gone, so even a task under way has nobody to answer.


def _run(payload: bytes) -> str:
    try:
        code, arguments = pickle.loads(payload)
        with code.loaded() as function:
            return Outcome(function(**pickle.loads(arguments))).encode()
    except BaseException as error:
        kinds: dict[type, str] = {InputError: "bad input", Violation: "invalid result"}
        kind = kinds.get(type(error), type(error).__name__)
        line = " ".join(f"{kind}: {error}".split())
        return Outcome(error=line, details=traceback.format_exc()).encode()


if __name__ == "__main__":
    main()
