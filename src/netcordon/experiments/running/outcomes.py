"""What a task gave, and its form on the wire and on disk.

That form is JSON and not a pickle, so a results folder from someone else is safe to resume.
"""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np

_BYTES = "bytes:base64"


@dataclass(frozen=True)
class Outcome:
    """A task's `value`, or else its `error` in one line with any traceback as `details`."""

    value: Any = None
    error: str | None = None
    details: str = ""
    is_reused: bool = False

    def encode(self) -> str:
        """Return one line of ASCII.

        >>> Outcome.decode(Outcome({"weights": b"0", "curve": np.ones(2)}).encode()).value
        {'weights': b'0', 'curve': [1.0, 1.0]}
        """
        record = {"value": self.value, "error": self.error, "details": self.details}
        return json.dumps(record, default=_to_json) + "\n"

    @classmethod
    def decode(cls, line: str) -> "Outcome":
        record = json.loads(line, object_hook=_from_json)
        return cls(record["value"], record["error"], record["details"])


def _to_json(value: object) -> Any:
    if isinstance(value, bytes):
        return {_BYTES: b64encode(value).decode()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a task returns JSON data, arrays or bytes, not a {type(value).__name__}")


def _from_json(record: dict[str, Any]) -> Any:
    return b64decode(record[_BYTES]) if record.keys() == {_BYTES} else record
