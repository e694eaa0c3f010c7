"""The connection to Neo4j, and transactions on it."""

import logging
import os
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graftwork.errors import StoreError, UsageError
from graftwork.graph.neo4j.locks import TAKE, Conflict, Locks, NeedsExclusive
from graftwork.graph.store import Key

T = TypeVar("T")
USUAL_WRITE_SECONDS = 30
"""After this the server takes the locks from a client that is cut off. One that is only slow tries once more."""
LONGEST_WRITE_SECONDS = 600
TRIES_BESIDE_OTHERS = 3
"""A transaction that others disturb so often then runs alone, so it always gets through."""
OF_THE_DATA = re.compile(r"\.(Statement|Procedure|Schema)\.")
"""Codes of errors that what was sent has caused. Waiting for the server would not cure them."""
OF_ANOTHER_WRITER = (
    "DeadlockDetected",
    "EntityNotFound",
    "ConstraintValidationFailed",
    "EquivalentSchemaRuleAlreadyExists",
)
OUT_OF_TIME = re.compile("TimedOut|Terminated|LockClientStopped")


class Transaction(NamedTuple):
    handle: neo4j.Transaction | neo4j.ManagedTransaction
    locks: Locks


class Server:
    def __init__(self, url: str) -> None:
        self.url = url
        self.database = os.environ.get("NEO4J_DATABASE")
        self.conflicts = 0
        """How many transactions had to start again."""
        self._local = threading.local()
        logging.getLogger("neo4j").addHandler(logging.NullHandler())
        auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ.get("NEO4J_PASSWORD", "")
        with self.faults():
            self.driver = neo4j.GraphDatabase.driver(
                url, auth=auth, notifications_min_severity="OFF", telemetry_disabled=True, connection_timeout=10
            )
            self.driver.verify_connectivity()

    @property
    def transaction(self) -> Transaction | None:
        """This thread's."""
        return getattr(self._local, "transaction", None)

    def run(self, query: str, **values: Any) -> list[Any]:
        """Outside a transaction this takes no lock, unless what it reads is deleted under it again and again."""
        if transaction := self.transaction:
            records = list(transaction.handle.run(query, values))
            if not transaction.locks.exclusive and _has_gap(records):
                raise Conflict
            return records
        for _ in range(TRIES_BESIDE_OTHERS):
            with self.faults(), self._passing_over_conflicts():
                # Reads go to the writer too: in a cluster, another member could be behind.
                records = self.driver.execute_query(query, values, database_=self.database).records
                if not _has_gap(records):
                    return records
        return self.atomically(lambda: self.run(query, **values))

    def understands(self, query: str) -> bool:
        """Whether this release of the server can run a query. It is asked apart from any running transaction."""
        with self.faults():
            try:
                self.driver.execute_query(f"EXPLAIN {query}", database_=self.database)
            except Neo4jError as error:
                if not OF_THE_DATA.search(error.code or ""):
                    raise
                return False
        return True

    def batch(self, query: str, rows: Collection[Any], **values: Any) -> list[Any]:
        return self.run(query, rows=list(rows), **values) if rows else []

    def stream(self, query: str, **values: Any) -> Iterator[Any]:
        """Rows as they arrive, without those that are deleted meanwhile."""
        if transaction := self.transaction:
            yield from _whole(transaction.handle.run(query, values))
            return
        with self.faults(), self.driver.session(database=self.database) as session:
            yield from _whole(session.run(query, values))

    def atomically(self, work: Callable[[], T], keys: Collection[Key] | None = None) -> T:
        if self.transaction:
            self.lock(keys)
            return work()
        with self.faults():
            try:
                return self._briefly(work, keys)
            except Neo4jError as error:
                if not OUT_OF_TIME.search(error.code or ""):
                    raise
            return self._attempt(work, keys, exclusive=True, seconds=LONGEST_WRITE_SECONDS)

    def _briefly(self, work: Callable[[], T], keys: Collection[Key] | None) -> T:
        for _ in range(0 if keys is None else TRIES_BESIDE_OTHERS):
            try:
                with self._passing_over_conflicts():
                    return self._attempt(work, keys, exclusive=False, seconds=USUAL_WRITE_SECONDS)
            except NeedsExclusive:
                break
            except Conflict:
                self.conflicts += 1
        return self._attempt(work, keys, exclusive=True, seconds=USUAL_WRITE_SECONDS)

    def lock(self, keys: Collection[Key] | None) -> None:
        """Hold these keys, or with None the whole store, until this thread's transaction ends."""
        assert self.transaction
        self.batch(TAKE, self.transaction.locks.wanted(keys))

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Neo4j reads what is committed at each moment, so one state means keeping the writers waiting."""
        if self.transaction:
            self.lock(None)
            yield
            return
        with (
            self.faults(),
            self.driver.session(database=self.database) as session,
            session.begin_transaction() as handle,
            self._using(Transaction(handle, Locks(exclusive=True))),
        ):
            self.lock(None)
            yield

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise UsageError(f"Neo4j at {self.url} refused NEO4J_USERNAME and NEO4J_PASSWORD") from error
        except (DriverError, Neo4jError) as error:
            if isinstance(error, Neo4jError) and OF_THE_DATA.search(error.code or ""):
                raise
            raise StoreError(f"Neo4j at {self.url} cannot be used: {str(error).splitlines()[0]}") from error

    def _attempt(self, work: Callable[[], T], keys: Collection[Key] | None, exclusive: bool, seconds: float) -> T:
        @neo4j.unit_of_work(timeout=seconds)
        def unit(handle: neo4j.ManagedTransaction) -> T:
            with self._using(Transaction(handle, Locks(exclusive))):
                try:
                    self.lock(keys)
                    return work()
                except Neo4jError as error:
                    if not exclusive and _is_conflict(error):
                        raise Conflict from error  # the driver would sleep for a second first
                    raise

        with self.driver.session(database=self.database) as session:
            return session.execute_write(unit)

    @contextmanager
    def _passing_over_conflicts(self) -> Iterator[None]:
        try:
            yield
        except Neo4jError as error:
            if not _is_conflict(error):
                raise
            self.conflicts += 1

    @contextmanager
    def _using(self, transaction: Transaction) -> Iterator[None]:
        self._local.transaction = transaction
        try:
            yield
        finally:
            self._local.transaction = None


def _is_conflict(error: Neo4jError) -> bool:
    return (error.code or "").endswith(OF_ANOTHER_WRITER)


def _whole(result: neo4j.Result) -> Iterator[Any]:
    return (row for row in result if None not in row)


def _has_gap(rows: Sequence[Any]) -> bool:
    """No query here returns null, except for what is deleted under it. Collected rows are looked into."""
    for row in rows:
        for value in row:
            if value is None:
                return True
            if type(value) is list and value and type(value[0]) is list and _has_gap(value):
                return True
    return False
