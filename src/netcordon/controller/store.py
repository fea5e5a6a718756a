"""The state file: JSON documents in SQLite, on disk before a commit returns.

Every later release must open it, so docs/controller.md describes it, and a change to what it holds
needs a new SCHEMA_VERSION and a migration.
"""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from netcordon.controller.batches import Batch, Cause, Document, Key, Rows
from netcordon.controller.errors import Conflict, NotStored
from netcordon.errors import InputError

SCHEMA_VERSION = 1
KEPT_REVISIONS = 200
KEPT_RECEIPTS = 100_000

_APPLICATION_ID = int.from_bytes(b"ncor")
_SCHEMA = f"""
BEGIN;
CREATE TABLE items (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL,
                    document TEXT NOT NULL, UNIQUE (kind, key));
CREATE TABLE audit (number INTEGER PRIMARY KEY, document TEXT NOT NULL);
CREATE TABLE revisions (number INTEGER PRIMARY KEY, document TEXT NOT NULL);
CREATE TABLE receipts (number INTEGER PRIMARY KEY, key TEXT UNIQUE, document TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_LARGEST_NUMBER = 2**63 - 1

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class Store:
    """One process's hold on a state file. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self.unsaved = Batch()
        """What is in force although it could not be written. Every commit tries it again."""
        self.error: str | None = None
        """Why the latest commit failed, if it did."""
        self.on_failure: Callable[[], None] = lambda: None
        self._lock, self._history_lock = Lock(), Lock()
        try:
            with ExitStack() as stack:
                self._open(stack)
                self._held = stack.pop_all()
        except Timeout:
            raise InputError(f"{path}: another controller is using it; stop that one") from None
        except (OSError, sqlite3.Error) as error:
            problem = getattr(error, "strerror", error)
            raise InputError(f"{path}: cannot be used as a state file: {problem}") from None

    def _open(self, stack: ExitStack) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        stack.enter_context(FileLock(f"{self.path}.lock", 0, mode=0o600, thread_local=False))
        if not self.path.exists():
            self.path.touch(0o600)
        self._db = sqlite3.connect(self.path, check_same_thread=False)
        stack.callback(self._db.close)
        owner, version, pages = (
            self._db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count")
        )
        if pages and owner != _APPLICATION_ID:
            raise InputError(f"{self.path}: is another program's database; choose another path")
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{self.path}: has schema version {version}, and this netcordon reads up to"
                f" {SCHEMA_VERSION}; upgrade netcordon"
            )
        for suffix in ("", "-wal", "-shm"):  # New ones get the mode of the first.
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").chmod(0o600)
        if not pages:
            self._db.executescript(_SCHEMA)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
        )
        self._identity = self.path.stat()
        # History is read on a connection of its own, so that no commit waits for a long page.
        self._history = sqlite3.connect(self.path, check_same_thread=False)
        stack.callback(self._history.close)

    def close(self) -> None:
        with self._lock, self._history_lock:
            self._held.close()

    def rows(self) -> Rows:
        rows: dict[str, dict[Key, Document]] = defaultdict(dict)
        try:
            # A damaged page may otherwise just hide some items, such as a drop in trust.
            if (verdict := self._read("PRAGMA integrity_check(items)")[0][0]) != "ok":
                raise ValueError(" ".join(verdict.split())[:200])
            for _, kind, key, text in self._read("SELECT * FROM items ORDER BY number"):
                rows[kind][tuple(json.loads(key))] = json.loads(text)
        except (sqlite3.Error, ValueError) as error:
            raise self.damaged(str(error)) from None
        return rows

    def damaged(self, fault: str) -> InputError:
        return InputError(
            f"{self.path}: is damaged ({fault}); restore a backup, or move it away to start again"
            " from the files"
        )

    def audit(self, after: int, limit: int) -> list[Document]:
        query = "SELECT * FROM audit WHERE number > ? ORDER BY number LIMIT ?"
        found = self._browse(query, min(after, _LARGEST_NUMBER), limit)
        return [{"number": number} | json.loads(text) for number, text in found]

    def revisions(self) -> list[Document]:
        """Return the kept revisions, without their plans."""
        query = "SELECT json_remove(document, '$.segments') FROM revisions ORDER BY number"
        heads = (json.loads(text) for (text,) in self._browse(query))
        return [{key: head[key] for key in ("revision", "time", "cause")} for head in heads]

    def revision(self, number: int) -> Document | None:
        query = "SELECT document FROM revisions WHERE number = ?"
        found = self._browse(query, min(number, _LARGEST_NUMBER))
        return json.loads(found[0][0]) if found else None

    def earlier_answer(self, cause: Cause) -> Document | None:
        """Return what a retried call was answered, once all that it changed is on disk."""
        if cause.retry is None:
            return None
        if cause.retry.key in self.unsaved.receipts:
            self.commit(Batch())
        if not (
            found := self._read("SELECT document FROM receipts WHERE key = ?", cause.retry.key)
        ):
            return None
        receipt: dict[str, Any] = json.loads(found[0][0])
        if receipt["call"] != cause.retry.call:
            raise Conflict("this Idempotency-Key was used for another call; give each its own")
        return dict(receipt["answer"])

    def commit(self, batch: Batch, hold: bool = False) -> None:
        """Write a batch whole, or raise NotStored. With `hold`, it then goes with the next one."""
        with self._lock:
            batch = self.unsaved + batch
            try:
                with self._db:
                    self._write(batch)
                    if not os.path.samestat(self._identity, self.path.stat()):
                        raise OSError("it has been replaced")
            except (sqlite3.Error, OSError) as error:
                self.error = f"the state file cannot be written ({error})"
                if hold:
                    self.unsaved = batch
                self.on_failure()
                raise NotStored(self.error) from None
            self.unsaved, self.error = Batch(), None

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def _browse(self, query: str, *values: object) -> list[Any]:
        with self._history_lock:
            return self._history.execute(query, values).fetchall()

    def _write(self, batch: Batch) -> None:
        items = [(kind, _encode(key), item) for (kind, key), item in batch.items.items()]
        self._db.executemany(
            "DELETE FROM items WHERE kind = ? AND key = ?",
            [(kind, key) for kind, key, item in items if item is None],
        )
        self._insert(
            "items VALUES (NULL, ?, ?, ?) ON CONFLICT (kind, key)"
            " DO UPDATE SET document = excluded.document",
            (row for row in items if row[2] is not None),
        )
        self._insert("audit VALUES (NULL, ?)", ((entry,) for entry in batch.audit))
        self._insert("revisions VALUES (?, ?)", batch.revisions.items())
        self._insert("receipts VALUES (NULL, ?, ?)", batch.receipts.items())
        if self.error:  # So that even an empty batch shows whether writing works again.
            self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        for table, kept in (("revisions", KEPT_REVISIONS), ("receipts", KEPT_RECEIPTS)):
            latest = f"(SELECT max(number) FROM {table})"
            self._db.execute(f"DELETE FROM {table} WHERE number <= {latest} - {kept}")

    def _insert(self, target: str, rows: Iterable[tuple[Any, ...]]) -> None:
        """Insert rows whose last value is a document."""
        encoded = [(*row[:-1], _encode(row[-1])) for row in rows]
        self._db.executemany(f"INSERT OR REPLACE INTO {target}", encoded)
