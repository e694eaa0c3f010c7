"""Users' Cypher on Neo4j. The server's own plan says what a query would do, before it runs."""

import re
from collections.abc import Iterator
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Time

from graftwork.errors import UsageError
from graftwork.graph import cypher
from graftwork.graph.flat import HIDDEN
from graftwork.graph.model import Props
from graftwork.graph.neo4j.server import Server

NAMESPACED_CALL = re.compile(r"(\w+)`?\s*\.[\w.`\s]*\(")
OWN_NAMESPACES = {"date", "datetime", "duration", "localdatetime", "localtime", "point", "time", "vector"}


def answer(server: Server, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
    def read(transaction: neo4j.Transaction) -> list[dict[str, Any]]:
        summary = transaction.run(f"EXPLAIN {query}", params).consume()
        if summary.query_type != "r" or not summary.plan:
            raise cypher.refusal("writes")
        for step in _steps(summary.plan):
            _check(step["operatorType"].partition("@")[0], step["args"].get("Details", ""))
        return [_plain(dict(record)) for record in transaction.run(query, params).fetch(limit)]

    # Not a managed transaction, which would run a query that exhausts the server's memory again and again.
    session = server.driver.session(database=server.database, fetch_size=limit, default_access_mode=neo4j.READ_ACCESS)
    with server.faults(), session:
        try:
            with session.begin_transaction(timeout=seconds) as transaction:
                return read(transaction)
        except Neo4jError as error:
            if "TimedOut" in (error.code or ""):
                raise cypher.too_slow(seconds) from error
            raise UsageError(f"the query failed: {(error.message or '').splitlines()[0]}") from error


def _steps(step: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield step
    for child in step.get("children", ()):
        yield from _steps(child)


def _check(operator: str, details: str) -> None:
    if operator == "ProcedureCall":
        cypher.check_procedure(details.partition("(")[0])
    elif operator.startswith(("LoadCSV", "Show", "Terminate")):
        raise cypher.refusal("loads a file" if operator == "LoadCSV" else "administers the server")
    elif not {name.lower() for name in NAMESPACED_CALL.findall(cypher.code_of(details))} <= OWN_NAMESPACES:
        raise cypher.refusal("calls a plugin's function")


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
        return [_plain(v) for v in value if not (isinstance(v, str) and (v == "_Node" or v.startswith(HIDDEN)))]
    return cypher.scalar(value.to_native() if isinstance(value, Date | DateTime | Time) else value)
