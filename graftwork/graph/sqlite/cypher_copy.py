"""Users' Cypher on the embedded store, answered by kglite from a disposable copy of the graph.

kglite gives every node a made-up `title`, `type` and `label`. So that users' own properties of those names behave as in
Neo4j, the names carry a mark in the copy and in the query, and lose it in the answer.
"""

import re
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import kglite

from graftwork.errors import UsageError
from graftwork.graph import cypher
from graftwork.graph.flat import ENCODED, flatten
from graftwork.graph.model import Props
from graftwork.graph.sqlite.database import discard_copies
from graftwork.graph.store import Store

MARK = "__gw"
TAKEN = ["title", "type", "label", "node_type", "connection_type"]
NAMES = "|".join(TAKEN)
TOKEN = re.compile(
    rf"""(?P<keys>\b(?i:keys)\(\s*\w+\s*\)) | (?<=[\w)])(?P<subscript>\[['"](?:{NAMES}))(?=['"]\])
    | (?P<quoted>`(?:{NAMES}))(?=`) | `[^`]*` | {cypher.TEXT} | (?P<bare>\b(?:{NAMES})\b)(?!\s*\()""",
    re.VERBOSE | re.DOTALL,
)
REAL_KEYS = f"([{MARK} IN %s WHERE NOT {MARK} IN {TAKEN} | replace({MARK}, '{MARK}', '')])"
PROCEDURE = re.compile(r"(?<![.\w$])CALL\s+(?![{(\s])([^\s(]+)", re.IGNORECASE)
PAGE = 5000


class CypherCopy:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder
        self._lock = threading.Lock()
        self._held: tuple[int, Any] = -1, None
        kglite.set_query_warning_policy("silent")

    def answer(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        code = cypher.code_of(query).replace("`", " ")
        for name in PROCEDURE.findall(code):
            cypher.check_procedure(name)
        if re.search(r"\bLOAD\s+CSV\b", code, re.IGNORECASE):
            raise cypher.refusal("loads a file")
        graph, marked, params = self._current(), TOKEN.sub(_mark_token, query), _mark(params)
        try:
            rows = graph.cypher(marked, params=params, timeout_ms=int(seconds * 1000), row_limit=limit)
        except kglite.CypherTimeoutError as error:
            raise cypher.too_slow(seconds) from error
        except (kglite.KgError, ValueError, TypeError) as error:
            if re.search("immutable|write clauses", str(error)):
                raise cypher.refusal("writes") from error
            raise UsageError(f"the query failed: {_unmark(str(error).splitlines()[0])}") from error
        return [{_unmark(column): _unmark(value) for column, value in row.items()} for row in rows.to_list()]

    def _current(self) -> Any:
        with self._lock, self._store.snapshot():
            if self._held[0] != (revision := self._store.revision()):
                path = self._folder / f"cypher-{revision}.kgl"
                try:
                    graph = kglite.load(str(path))
                except (kglite.KgError, OSError):
                    graph = self._build()
                    with suppress(kglite.KgError, OSError):  # the saved copy only spares the next process some time
                        discard_copies(self._folder)
                        if revision:
                            graph.save(str(path), fsync=False)
                self._held = revision, graph.freeze()
            return self._held[1]

    def _build(self) -> Any:
        graph, labels = kglite.KnowledgeGraph(), {}
        waiting = defaultdict[str, list[Any]](list)

        def add(statement: str, row: Any) -> None:
            waiting[statement].append(row)
            if len(waiting[statement]) >= PAGE:
                graph.cypher(f"UNWIND $rows AS row {statement}", params={"rows": waiting.pop(statement)})

        def flush() -> None:
            while waiting:
                statement, rows = waiting.popitem()
                graph.cypher(f"UNWIND $rows AS row {statement}", params={"rows": rows})

        for page in self._store.scan():
            for id, label, props in page:
                labels[id] = _identifier(label)
                add(f"CREATE (n:{labels[id]} {{id: row[0]}}) SET n += row[1]", [id, _stored(props)])
        flush()
        for (source, type, target, edge_props), _, live in self._store.all_edges():
            if live:
                ends = f"MATCH (a:{labels[source]} {{id: row[0]}}), (b:{labels[target]} {{id: row[1]}})"
                row = [source, target, _stored(edge_props) if edge_props else {}]
                add(f"{ends} CREATE (a)-[r:{_identifier(type)}]->(b) SET r += row[2]", row)
        flush()
        return graph


def _mark_token(token: re.Match[str]) -> str:
    if token["keys"]:
        return REAL_KEYS % token[0]
    # Comments go, so that kglite is given just the text that was checked.
    return " " if token[0].startswith("/") else token[0] + MARK * bool(token.lastgroup)


def _identifier(name: str) -> str:
    return "`" + (name + MARK * (name in TAKEN)).replace("`", "``") + "`"


def _stored(props: Props) -> Props:
    return {key + MARK * (key in TAKEN): value for key, value in flatten(props).items() if key != ENCODED}


def _mark(value: Any) -> Any:
    if isinstance(value, dict):
        return {key + MARK * (key in TAKEN): _mark(inner) for key, inner in value.items()}
    return [_mark(inner) for inner in value] if isinstance(value, list) else value


def _unmark(value: Any) -> Any:
    if isinstance(value, dict):
        if value.keys() == {"id", "labels", "properties"}:
            return cypher.node(_unmark(value["labels"][0]), _unmark(value["properties"]))
        if value.keys() == {"id", "start", "end", "type", "properties"}:
            return cypher.relationship(_unmark(value["type"]), _unmark(value["properties"]))
        return {_unmark(key): _unmark(inner) for key, inner in value.items() if key not in TAKEN}
    if isinstance(value, list):
        return [_unmark(inner) for inner in value]
    if isinstance(value, str):
        before, after = REAL_KEYS.split("%s")
        return value.replace(before, "").replace(after, "").replace(MARK, "") if MARK in value else value
    return cypher.scalar(value)
