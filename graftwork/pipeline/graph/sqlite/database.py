"""Connections and transactions on the SQLite file."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import apsw

from graftwork.errors import StoreError, reason
from graftwork.pipeline.graph.model import FORMAT
from graftwork.pipeline.graph.sqlite.sql import SCHEMA
from graftwork.pipeline.graph.store import check_format

T = TypeVar("T")
BUSY_POLL_SECONDS = 0.002
BUSY_POLLS = 60_000
FAULTS = (
    apsw.BusyError,
    apsw.CantOpenError,
    apsw.CorruptError,
    apsw.FullError,
    apsw.IOError,
    apsw.NotADBError,
    apsw.ReadOnlyError,
)


class Database:
    """Each thread has its own connection, so readers never wait for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._writer = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not any(path.parent.iterdir()):
                (path.parent / ".gitignore").write_text("*\n")
        except OSError as error:
            raise StoreError(f"the store {path.parent} cannot be written: {reason(error)}") from error
        if not self.value("PRAGMA user_version"):
            self._create()
        check_format(self.value("PRAGMA user_version"), f"the store {path.parent}")

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection().execute(sql, values).fetchall()
        except FAULTS as error:
            raise self._fault(error) from error

    def stream(self, sql: str, values: Sequence[Any] = ()) -> Iterator[Any]:
        try:
            yield from self._connection().execute(sql, values)
        except FAULTS as error:
            raise self._fault(error) from error

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._connection().executemany(sql, rows)
        except FAULTS as error:
            raise self._fault(error) from error

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        return self.run(sql, values)[0][0]

    def atomically(self, work: Callable[[], T]) -> T:
        if getattr(self._local, "writing", False):
            return work()
        with self._writer, self.transaction("IMMEDIATE"):
            self._local.writing = True
            try:
                return work()
            finally:
                self._local.writing = False

    @contextmanager
    def transaction(self, mode: str = "DEFERRED") -> Iterator[None]:
        if self._connection().in_transaction:
            yield
            return
        try:
            self.run(f"BEGIN {mode}")
            yield
            self.run("COMMIT")
        finally:
            if self._connection().in_transaction:
                self.run("ROLLBACK")

    def close(self) -> None:
        self._local = threading.local()

    def _connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = apsw.Connection(str(self.path))
            connection.set_busy_handler(_poll)
            connection.execute(
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000"
            ).fetchall()
            connection.execute("PRAGMA wal_autocheckpoint = 4000; PRAGMA temp_store = MEMORY").fetchall()
        return connection

    def _create(self) -> None:
        def create() -> None:
            if not self.value("PRAGMA user_version"):
                self.run(f"{SCHEMA} PRAGMA user_version = {FORMAT}")

        self.run("PRAGMA page_size = 8192")
        # Switching to WAL does not go through the busy handler, and another process may be creating the file too.
        for tries in range(BUSY_POLLS):
            try:
                self.run("PRAGMA journal_mode = WAL")
                break
            except StoreError as error:
                if not (isinstance(error.__cause__, apsw.BusyError) and _poll(tries)):
                    raise
        self.atomically(create)

    def _fault(self, error: Exception) -> StoreError:
        return StoreError(f"the store {self.path.parent} cannot be used: {error}")


def discard_copies(folder: Path) -> None:
    """Delete the saved copies of the graph that answer Cypher."""
    for path in folder.glob("cypher-*"):
        path.unlink(missing_ok=True)


def _poll(tries: int) -> bool:
    """SQLite's own handler backs off to long sleeps, and then misses the short gaps between an ingest's batches."""
    time.sleep(BUSY_POLL_SECONDS)
    return tries < BUSY_POLLS
