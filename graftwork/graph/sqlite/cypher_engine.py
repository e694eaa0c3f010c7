"""Users' Cypher on the embedded store, answered by kglite from a copy of the graph. This runs in a sandbox.

kglite gives every node a made-up `title`, `type` and `label`. So that users' own properties of those names behave as in
Neo4j, the names carry a mark in the copy and in the query, and lose it in the answer.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import kglite

from graftwork.errors import UsageError
from graftwork.graph import cypher
from graftwork.graph.flat import ENCODED, flatten
from graftwork.graph.model import Edge, Node, Props

MARK = "__gw"
TAKEN = ["title", "type", "label", "node_type", "connection_type"]
NAMES = "|".join(TAKEN)
TOKEN = re.compile(
    rf"""(?P<keys>\b(?i:keys)\(\s*\w+\s*\)) | (?<=[\w)])(?P<subscript>\[['"](?:{NAMES}))(?=['"]\])
    | (?P<quoted>`(?:{NAMES}))(?=`) | `[^`]*` | {cypher.TEXT} | (?P<bare>\b(?:{NAMES})\b)(?!\s*\()""",
    re.VERBOSE | re.DOTALL,
)
REAL_KEYS = f"([{MARK} IN %s WHERE NOT {MARK} IN {TAKEN} | replace({MARK}, '{MARK}', '')])"
YIELDED_LABEL = re.compile(rf"(?P<yield>\b(?i:YIELD)\s+)label{MARK}\b(?P<alias>\s+(?i:AS)\b)?")
PROCEDURE = re.compile(r"(?<![.\w$])CALL\s+(?![{(\s])([^\s(]+)", re.IGNORECASE)


class Answerer:
    def __init__(self) -> None:
        kglite.set_query_warning_policy("silent")
        self.clear()

    def answer(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        code = cypher.code_of(query).replace("`", " ")
        for name in PROCEDURE.findall(code):
            cypher.check_procedure(name)
        if re.search(r"\bLOAD\s+CSV\b", code, re.IGNORECASE):
            raise cypher.refusal("loads a file")
        marked = YIELDED_LABEL.sub(_yield_as, TOKEN.sub(_mark_token, query))
        try:
            graph = self._graph.freeze()
            rows = graph.cypher(marked, params=_mark(params), timeout_ms=int(seconds * 1000), row_limit=limit)
        except kglite.CypherTimeoutError as error:
            raise cypher.too_slow(seconds) from error
        except (kglite.KgError, ValueError, TypeError) as error:
            if re.search("immutable|write clauses", str(error)):
                raise cypher.refusal("writes") from error
            raise UsageError(f"the query failed: {_unmark(str(error).splitlines()[0])}") from error
        return [_unmark_row(row) for row in rows.to_list()]

    def clear(self) -> None:
        self._graph: Any = kglite.KnowledgeGraph()
        self._labels: dict[str, str] = {}
        """Of the nodes that have been written or looked up, as identifiers."""

    def load(self, path: str) -> bool:
        self.clear()
        try:
            self._graph = kglite.load(path)
        except (kglite.KgError, OSError):
            return False
        return True

    def save(self, path: str) -> bool:
        try:
            self._graph.save(path, fsync=False)
        except (kglite.KgError, OSError):
            return False
        return True

    def add_nodes(self, nodes: Collection[Node]) -> None:
        self._labels.update((node.id, _identifier(node.label)) for node in nodes)
        create = "CREATE (n:%s {id: row[0]}) SET n += row[1]"
        self._write((create % self._labels[node.id], [node.id, _stored(node.props)]) for node in nodes)

    def add_edges(self, edges: Collection[Edge]) -> None:
        self._look_up({edge.source for edge in edges} | {edge.target for edge in edges})
        self._write(map(self._edge_statement, edges))

    def replace_nodes(self, ids: Collection[str], nodes: Mapping[str, Node]) -> list[str]:
        """Bring these ids in line with `nodes`, without outgoing edges. Returns those that have no edges at all."""
        self._look_up(ids)
        statements: list[tuple[str, list[Any]]] = []
        for id in self._labels.keys() & set(ids):
            match = f"MATCH (n:{self._labels[id]} {{id: row[0]}})"
            if id in nodes and _identifier(nodes[id].label) == self._labels[id]:
                statements.append((f"{match}-[r]->() DELETE r", [id]))
                statements.append((f"{match} SET n = row[1]", [id, _stored(nodes[id].props)]))
            else:
                statements.append((f"{match} DETACH DELETE n", [id]))
                del self._labels[id]
        self._write(statements)
        new = [node for node in nodes.values() if node.id not in self._labels]
        self.add_nodes(new)
        return [node.id for node in new]

    def _edge_statement(self, edge: Edge) -> tuple[str, list[Any]]:
        source, type, target, props = edge
        ends = f"MATCH (a:{self._labels[source]} {{id: row[0]}}), (b:{self._labels[target]} {{id: row[1]}})"
        create = f"CREATE (a)-[r:{_identifier(type)}]->(b)"
        if not props:
            return f"{ends} {create}", [source, target]
        return f"{ends} {create} SET r += row[2]", [source, target, _stored(props)]

    def _look_up(self, ids: Collection[str]) -> None:
        unknown = [id for id in ids if id not in self._labels]
        query = "UNWIND $ids AS id MATCH (n {id: id}) RETURN id, labels(n)[0] AS stored"
        for row in self._graph.cypher(query, params={"ids": unknown}).to_list():
            self._labels[row["id"]] = _identifier(row["stored"])

    def _write(self, statements: Iterable[tuple[str, list[Any]]]) -> None:
        rows_of = defaultdict(list)
        for statement, row in statements:
            rows_of[statement].append(row)
        for statement, rows in rows_of.items():
            self._graph.cypher(f"UNWIND $rows AS row {statement}", params={"rows": rows})


def _mark_token(token: re.Match[str]) -> str:
    if token["keys"]:
        return REAL_KEYS % token[0]
    if token[0].startswith("/"):
        return " "  # comments go, so that kglite is given just the text that was checked
    return token[0] + MARK if token.lastgroup else token[0]


def _yield_as(found: re.Match[str]) -> str:
    """`db.labels` yields a column called `label`, which is none of the user's names."""
    return f"{found['yield']}label{found['alias'] or f' AS label{MARK}'}"


def _marked(name: str) -> str:
    return name + MARK if name in TAKEN else name


def _unmark_row(row: Props) -> Props:
    return {_unmark(column): _unmark(value) for column, value in row.items()}


def _identifier(name: str) -> str:
    return "`" + _marked(name).replace("`", "``") + "`"


def _stored(props: Props) -> Props:
    return {_marked(key): value for key, value in flatten(props).items() if key != ENCODED}


def _mark(value: Any) -> Any:
    if isinstance(value, dict):
        return {_marked(key): _mark(inner) for key, inner in value.items()}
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
