"""What is stored: items, and the batch of them that one change writes with its audit entry."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Document = Mapping[str, Any]
Key = tuple[str, ...]
Rows = Mapping[str, Mapping[Key, Document]]
"""Items by kind and key, each kind in the order of first writing."""
Writes = dict[tuple[str, Key], Document | None]
"""New items by kind and key. None deletes one."""


class Retry(NamedTuple):
    """What recognises a call that is made again: its caller's key, and a digest of the call."""

    key: str
    call: str


class Cause(NamedTuple):
    """Who asks for a change, and why."""

    actor: str
    reason: str | None = None
    retry: Retry | None = None


@dataclass
class Batch:
    """What one transaction writes."""

    items: Writes = field(default_factory=dict)
    audit: list[Document] = field(default_factory=list)
    revisions: dict[int, Document] = field(default_factory=dict)
    receipts: dict[str, Document] = field(default_factory=dict)

    def log(self, cause: Cause, action: str, /, **details: Any) -> None:
        entry = {"time": time.time(), "actor": cause.actor, "action": action}
        self.audit.append(entry | ({"reason": cause.reason} if cause.reason else {}) | details)

    def keep_answer(self, cause: Cause, answer: Document) -> None:
        if cause.retry:
            self.receipts[cause.retry.key] = {"call": cause.retry.call, "answer": answer}

    def __add__(self, later: "Batch") -> "Batch":
        return Batch(
            self.items | later.items,
            self.audit + later.audit,
            self.revisions | later.revisions,
            self.receipts | later.receipts,
        )
