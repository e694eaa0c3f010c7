"""Users' Cypher on Neo4j. The server's own plan says what a query would do. This runs in a sandbox."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Time

from graftwork.errors import GraftworkError, UsageError
from graftwork.graph import cypher
from graftwork.graph.flat import HIDDEN
from graftwork.graph.model import Props
from graftwork.graph.neo4j import rewriting
from graftwork.graph.neo4j.server import Server

FUNCTIONS = "SHOW BUILT IN FUNCTIONS YIELD name"
NAMESPACED_CALL = re.compile(r"((?:`?\w+`?\s*\.\s*)+`?\w+)`?\s*\(")
FINDS_ANY_NODE = re.compile(r"AllNodesScan|NodeBy\w*IdSeek|DynamicLabel|IndexSearch")
NAMES_BOOKKEEPING = re.compile(rf"[:&|]\s*`?({'|'.join(rewriting.BOOKKEEPING)})\b|count\( \(\) \)")
OWN_NAMES = {"_Node", *rewriting.BOOKKEEPING}


class Answerer:
    def connect(self, url: str) -> None:
        self._server = Server(url)
        functions = self._server.run(FUNCTIONS)
        if self._server.understands(f"CYPHER 25 {FUNCTIONS}"):
            functions += self._server.run(f"CYPHER 25 {FUNCTIONS}")
        self._built_in = {name.lower() for (name,) in functions}

    def answer(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        server = self._server
        # Not a managed transaction, which would run a query that exhausts the server's memory again and again.
        session = server.driver.session(
            database=server.database, fetch_size=limit, default_access_mode=neo4j.READ_ACCESS
        )
        with server.faults(), session:
            try:
                with session.begin_transaction(timeout=seconds) as transaction:
                    return self._read(transaction, rewriting.graph_only(query), params, limit)
            except Neo4jError as error:
                raise _explained(error, seconds) from error

    def _read(self, transaction: neo4j.Transaction, query: str, params: Props, limit: int) -> list[dict[str, Any]]:
        summary = transaction.run(f"EXPLAIN {query}", params).consume()
        if summary.query_type != "r" or not summary.plan:
            raise cypher.refusal("writes")
        steps = list(_steps(summary.plan))
        for operator, details in steps:
            self._check_reach(operator, details)
        for operator, details in steps:
            _check_sight(operator, details)
        result = transaction.run(query, params)
        if any(operator == "ProcedureCall" for operator, _ in steps):  # they list the names in use, ours among them
            records = list(islice((record for record in result if not any(map(_is_own_name, record))), limit))
        else:
            records = result.fetch(limit)
        return [_row(record) for record in records]

    def _check_reach(self, operator: str, details: str) -> None:
        if operator == "ProcedureCall":
            cypher.check_procedure(details.partition("(")[0])
        elif operator.startswith("LoadCSV"):
            raise cypher.refusal("loads a file")
        elif operator.startswith(("Show", "Terminate")):
            raise cypher.refusal("administers the server")
        else:
            called = {re.sub(r"[`\s]", "", name).lower() for name in NAMESPACED_CALL.findall(details)}
            if not called <= self._built_in:
                raise cypher.refusal("calls a plugin's function")


def _check_sight(operator: str, details: str) -> None:
    """No step may so much as visit a bookkeeping node: even an error's message could repeat what it holds."""
    if FINDS_ANY_NODE.search(operator) or ("Node" in operator and NAMES_BOOKKEEPING.search(details)):
        raise UsageError("this query could reach the store's bookkeeping; find nodes by label or by their `id`")


def _steps(step: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each step's operator, and its details without their strings."""
    yield step["operatorType"].partition("@")[0], cypher.code_of(step["args"].get("Details", ""))
    for child in step.get("children", ()):
        yield from _steps(child)


def _explained(error: Neo4jError, seconds: float) -> GraftworkError:
    code = error.code or ""
    if "TimedOut" in code:
        return cypher.too_slow(seconds)
    if "Memory" in code:
        return cypher.too_large()
    message = rewriting.as_written(error.message or code).splitlines()[0]
    return UsageError(f"the query failed: {message.partition(' (line ')[0]}")  # its place is in the rewritten query


def _is_own_name(value: Any) -> bool:
    return isinstance(value, str) and (value in OWN_NAMES or value.startswith(HIDDEN))


def _row(record: neo4j.Record) -> dict[str, Any]:
    return {rewriting.as_written(column): _plain(value) for column, value in dict(record).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        label = value.get("_gw_label") or min(value.labels, default="")
        return cypher.node(label, _plain(dict(value)))
    if isinstance(value, Relationship):
        return cypher.relationship(value.type, _plain(dict(value)))
    if isinstance(value, Path):
        return cypher.path(_plain(list(value.nodes)), _plain(list(value.relationships)))
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items() if not key.startswith(HIDDEN)}
    if isinstance(value, list):
        return [_plain(v) for v in value if not _is_own_name(v)]
    return cypher.scalar(value.to_native() if isinstance(value, Date | DateTime | Time) else value)
