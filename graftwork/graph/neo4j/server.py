"""The connection to Neo4j, and transactions on it."""

import logging
import os
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graftwork.errors import StoreError, UsageError
from graftwork.graph.neo4j.statements import LOCK

T = TypeVar("T")
LONGEST_WRITE_SECONDS = 600
"""After this the server takes the write lock from a client that has hung."""
OF_THE_DATA = re.compile(r"\.(Statement|Procedure|Schema)\.")
"""Codes of errors that what was sent has caused. Waiting for the server would not cure them."""


class Server:
    """Writers take turns on one lock node. Popular concepts then cannot deadlock, and a read-then-write holds."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.database = os.environ.get("NEO4J_DATABASE")
        self._local = threading.local()
        logging.getLogger("neo4j").addHandler(logging.NullHandler())
        auth = os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ.get("NEO4J_PASSWORD", "")
        with self.faults():
            self.driver = neo4j.GraphDatabase.driver(
                url, auth=auth, notifications_min_severity="OFF", telemetry_disabled=True, connection_timeout=10
            )
            self.driver.verify_connectivity()

    def run(self, query: str, **values: Any) -> list[Any]:
        if transaction := getattr(self._local, "transaction", None):
            return list(transaction.run(query, values))
        # Reads go to the writer too: in a cluster, another member could be behind.
        with self.faults():
            try:
                records = self.driver.execute_query(query, values, database_=self.database).records
                if not _has_gap(records):
                    return records
            except Neo4jError as error:
                if not (error.code or "").endswith("EntityNotFound"):
                    raise
        # Something was deleted while it was being read. Ask again, with the writers held off.
        return self.atomically(lambda: self.run(query, **values))

    def batch(self, query: str, rows: Collection[Any], **values: Any) -> list[Any]:
        return self.run(query, rows=list(rows), **values) if rows else []

    def stream(self, query: str, **values: Any) -> Iterator[Any]:
        with self.snapshot():
            yield from self._local.transaction.run(query, values)

    def atomically(self, work: Callable[[], T]) -> T:
        if getattr(self._local, "transaction", None):
            return work()

        @neo4j.unit_of_work(timeout=LONGEST_WRITE_SECONDS)
        def attempt(transaction: neo4j.ManagedTransaction) -> T:
            with self._using(transaction):
                return work()

        with self.faults(), self.driver.session(database=self.database) as session:
            return session.execute_write(attempt)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Neo4j reads what is committed at each moment, so one state means keeping the writers waiting."""
        if getattr(self._local, "transaction", None):
            yield
            return
        with (
            self.faults(),
            self.driver.session(database=self.database) as session,
            session.begin_transaction() as transaction,
            self._using(transaction),
        ):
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

    @contextmanager
    def _using(self, transaction: neo4j.Transaction | neo4j.ManagedTransaction) -> Iterator[None]:
        transaction.run(LOCK).consume()
        self._local.transaction = transaction
        try:
            yield
        finally:
            self._local.transaction = None


def _has_gap(rows: Sequence[Any]) -> bool:
    """No query here returns null, except for what is deleted under it. Collected rows are looked into."""
    for row in rows:
        for value in row:
            if value is None or (type(value) is list and value and type(value[0]) is list and _has_gap(value)):
                return True
    return False
