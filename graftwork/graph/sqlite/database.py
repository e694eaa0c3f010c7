"""Connections and transactions on the SQLite file."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import apsw

from graftwork.errors import StoreError, reason
from graftwork.graph.model import FORMAT
from graftwork.graph.sqlite.journal import discard_copies
from graftwork.graph.sqlite.sql import SCHEMA
from graftwork.graph.store import check_format

T = TypeVar("T")
BUSY_POLL_SECONDS = 0.002
BUSY_POLLS = 60_000
SETUP = """PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;
PRAGMA wal_autocheckpoint = 4000; PRAGMA temp_store = MEMORY"""
FAULTS = (
    apsw.BusyError,
    apsw.CantOpenError,
    apsw.CorruptError,
    apsw.FullError,
    apsw.IOError,
    apsw.NotADBError,
    apsw.ReadOnlyError,
)


class _NeedsFile(BaseException):
    """A transaction on a store that does not exist yet has come to its first write."""


class Database:
    """Each thread has its own connection, so readers never wait for a writer.

    The first write makes the file. Until then an empty database in memory answers, so that looking leaves nothing.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._writer = threading.Lock()
        self._connection()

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
        try:
            return self._write(work)
        except _NeedsFile:
            self._make_folder()
            self._open(str(self.path))
            return self._write(work)

    @contextmanager
    def transaction(self, mode: str = "DEFERRED") -> Iterator[None]:
        with self._faults():
            if (connection := self._connection()).in_transaction:
                yield
                return
            try:
                connection.execute(f"BEGIN {mode}")
                yield
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def close(self) -> None:
        self._local = threading.local()

    def _write(self, work: Callable[[], T]) -> T:
        with self._writer, self.transaction("IMMEDIATE"):
            local = self._local
            connection = self._connection()
            try:
                local.writing = True
                if not connection.filename:
                    connection.pragma("query_only", True)
                return work()
            finally:
                local.writing = False
                if not connection.filename:
                    connection.pragma("query_only", False)

    def _connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        if connection is not None and (connection.filename or connection.in_transaction):
            return connection
        if self.path.exists():
            return self._open(str(self.path))
        return connection or self._open(":memory:")

    def _open(self, name: str) -> apsw.Connection:
        with self._faults():
            connection = apsw.Connection(name)
            connection.set_busy_handler(_poll)
            connection.execute(SETUP).fetchall()
            if not connection.pragma("user_version"):
                _create(connection)
            check_format(connection.pragma("user_version"), f"the store {self.path.parent}")
        self._local.connection = connection
        return connection

    def _make_folder(self) -> None:
        folder = self.path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not any(folder.iterdir()):
                (folder / ".gitignore").write_text("*\n")
            discard_copies(folder)  # they are of a database that was deleted
        except OSError as error:
            raise StoreError(f"the store {folder} cannot be written: {reason(error)}") from error

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            raise self._fault(error) from error

    def _fault(self, error: Exception) -> BaseException:
        if getattr(self._local, "writing", False) and not self._connection().filename:
            return _NeedsFile()
        return StoreError(f"the store {self.path.parent} cannot be used: {error}")


def _create(connection: apsw.Connection) -> None:
    connection.pragma("page_size", 8192)
    # Switching to WAL does not go through the busy handler, and another process may be creating the file too.
    for tries in count():
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            break
        except apsw.BusyError:
            if not _poll(tries):
                raise
    connection.execute("BEGIN IMMEDIATE")
    if not connection.pragma("user_version"):
        connection.execute(f"{SCHEMA} PRAGMA user_version = {FORMAT}")
    connection.execute("COMMIT")


def _poll(tries: int) -> bool:
    """SQLite's own handler backs off to long sleeps, and then misses the short gaps between an ingest's batches."""
    time.sleep(BUSY_POLL_SECONDS)
    return tries < BUSY_POLLS
