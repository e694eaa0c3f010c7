"""The storage contract on Neo4j."""

import heapq
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import orjson

from graftwork.classifiers.vectors import Vectors, pack
from graftwork.graph import tables
from graftwork.graph.changes import Changes, Manifest
from graftwork.graph.cypher.sandbox import Sandboxes
from graftwork.graph.flat import ENCODED, restore
from graftwork.graph.model import ANY, FORMAT, Direction, Edge, Match, Node, Ownership, Passage, Props, Where
from graftwork.graph.neo4j import statements as cypher
from graftwork.graph.neo4j import writing
from graftwork.graph.neo4j.server import Server
from graftwork.graph.neo4j.statements import EDGE, NODE, PASSAGE, ROWS, WAITING, condition, quoted
from graftwork.graph.store import Key, Store, check_format

T = TypeVar("T")
OWNERSHIP = "o.owner, o.fingerprint, o.rank, coalesce(o.group, '')"
SIDES = {"out": [("a", "b")], "in": [("b", "a")], "both": [("a", "b"), ("b", "a")]}
MOST_WORDS = 500
"""Lucene refuses a query of more than 1,024 clauses."""
OVERFETCH = 3


class Neo4jStore(Store):
    def __init__(self, url: str) -> None:
        self._server = Server(url)
        self._sandboxes = Sandboxes("graftwork.graph.neo4j.reading")
        if (found := tables.STORE_FORMAT.get(self)) is None:
            self._server.batch(cypher.CREATE_LABELS, cypher.LABELS)
            present = {row[0] for row in self._server.run("SHOW INDEXES YIELD name")}
            for statement in cypher.SCHEMA:
                if present.isdisjoint(statement.split()[2:4]):
                    self._server.run(statement)
            tables.STORE_FORMAT.set(self, FORMAT)
        check_format(found or FORMAT, f"the store at {url}")

    def atomically(self, work: Callable[[], T], keys: Collection[Key] | None = None) -> T:
        return self._server.atomically(work, keys)

    def snapshot(self) -> AbstractContextManager[None]:
        return nullcontext()

    def frozen(self) -> AbstractContextManager[None]:
        return self._server.frozen()

    def lock(self, keys: Collection[Key] | None) -> None:
        self._server.lock(keys)

    def close(self) -> None:
        self._sandboxes.close()
        self._server.driver.close()

    def format(self) -> int:
        return tables.STORE_FORMAT.get(self) or FORMAT

    def set_format(self, number: int) -> None:
        tables.STORE_FORMAT.set(self, number)

    def _write(self, changes: Changes) -> None:
        writing.write(self._server, changes)

    def _count_change(self, ids: Collection[str]) -> None:
        """Each gate has a counter of its own, since all writers would wait for a single one."""
        assert self._server.transaction
        kind, key = tables.REVISION.address
        self._server.run(cypher.COUNT_CHANGE, kind=kind, key=f"{key} {self._server.transaction.locks.gate}")

    def revision(self) -> int:
        kind, key = tables.REVISION.address
        return int(self._server.run(cypher.REVISION, kind=kind, key=key)[0][0])

    def _set_props(self, nodes: Sequence[Node]) -> None:
        self._server.batch(cypher.SET_PROPS, [writing.node_row(node) for node in nodes])

    def _aliases(self, ids: Collection[str]) -> dict[str, list[str]]:
        query = f"{ROWS} MATCH (n:_Node {{id: row}})<-[r]-() RETURN n.id, collect(DISTINCT r.alias)"
        return dict(map(tuple, self._server.batch(query, ids)))

    def owners(self, ids: Collection[str]) -> dict[str, Ownership]:
        rows = self._server.batch(f"{ROWS} MATCH (o:_Owner {{owner: row}}) RETURN {OWNERSHIP}", ids)
        return {id: Ownership(*rest) for id, *rest in rows}

    def group(self, group: str) -> dict[str, Ownership]:
        rows = self._server.run(f"MATCH (o:_Owner {{group: $group}}) RETURN {OWNERSHIP}", group=group)
        return {id: Ownership(*rest) for id, *rest in rows}

    def groups(self, prefix: str) -> list[str]:
        query = "MATCH (o:_Owner) WHERE o.group STARTS WITH $prefix RETURN DISTINCT o.group"
        return [group for (group,) in self._server.run(query, prefix=prefix)]

    def owner_ids(self) -> list[str]:
        return sorted(row[0] for row in self._server.run("MATCH (o:_Owner) RETURN o.owner"))

    def manifests(self, ids: Collection[str]) -> dict[str, Manifest]:
        rows = self._server.batch(f"{ROWS} MATCH (o:_Owner {{owner: row}}) RETURN o.contents, {OWNERSHIP}", ids)
        return {id: Manifest.parse(Ownership(*rest), contents) for contents, id, *rest in rows}

    def nodes(self, ids: Collection[str]) -> dict[str, Node]:
        # The driver spends more on each record than on what it holds, so the nodes come as one.
        query = f"{ROWS} MATCH (n:_Node {{id: row}}) RETURN collect([{NODE}])"
        rows = self._server.batch(query, sorted(set(ids)))[0][0] if ids else []
        return {node.id: node for node in map(_node, rows)}

    def select(
        self, where: Where, order: str = "id", limit: int | None = None, fields: Sequence[str] | None = None
    ) -> list[Node]:
        key = f"n.{quoted(order.lstrip('-'))}"
        direction = "DESC" if order.startswith("-") else "ASC"
        by = "n.id" if order == "id" else f"{key} {direction}, n.id"
        return self._nodes(where, f"{key} IS NOT NULL", by, limit, fields)

    def _nodes(
        self, where: Where, also: str, order: str, limit: int | None, fields: Sequence[str] | None, **values: Any
    ) -> list[Node]:
        test, tested = condition(where)
        props = "properties(n)" if fields is None else _projection(fields)
        query = f"""MATCH (n:_Node) WHERE {test} AND {also} WITH n ORDER BY {order} {_limit(limit)}
            RETURN collect([{props}, n._gw_label, n.id])"""
        return [_node(row) for row in self._server.run(query, limit=limit, **tested, **values)[0][0]]

    def tally(self, where: Where = ANY, key: str | None = None) -> dict[Any, int]:
        test, values = condition(where)
        query = f"""MATCH (n:_Node) WHERE {test} WITH n.{quoted(key or "_gw_label")} AS value WHERE value IS NOT NULL
            RETURN value, count(*) ORDER BY value"""
        return dict(map(tuple, self._server.run(query, **values)))

    def edges(
        self, ids: Collection[str], direction: Direction = "out", types: Collection[str] = (), limit: int | None = None
    ) -> list[Edge]:
        found = {}
        for near, far in SIDES[direction]:
            query = f"""{ROWS} MATCH ({near}:_Node {{id: row}}) CALL ({near}) {{
                MATCH (a)-[r{_of(types)}]->(b) RETURN r, {far} ORDER BY type(r), {far}.id {_limit(limit)}
            }} RETURN {EDGE}"""
            for row in self._server.batch(query, ids, limit=limit):
                edge, _ = writing.live_edge(row)
                found[edge[:3]] = edge
        return list(found.values())

    def degrees(self, ids: Collection[str], direction: Direction, types: Collection[str] = ()) -> dict[str, int]:
        patterns = {"a": f"(n)-[{_of(types)}]->()", "b": f"(n)<-[{_of(types)}]-()"}
        total = " + ".join(f"COUNT {{ {patterns[near]} }}" for near, _ in SIDES[direction])
        rows = self._server.batch(f"{ROWS} MATCH (n:_Node {{id: row}}) RETURN n.id, {total}", ids)
        return dict.fromkeys(ids, 0) | dict(map(tuple, rows))

    def all_edges(self) -> Iterator[tuple[Edge, list[str], bool]]:
        waiting = self._server.run(f"MATCH (w:_Waiting) RETURN {WAITING} ORDER BY w.from, w.relation, w.to")
        live = self._server.stream(f"MATCH (a:_Node)-[r]->(b:_Node) RETURN {EDGE} ORDER BY a.id, type(r), b.id")
        live_edges = ((*writing.live_edge(row), True) for row in live)
        waiting_edges = ((*writing.waiting_edge(row), False) for row in waiting)
        for edge, owners, is_live in heapq.merge(live_edges, waiting_edges, key=lambda row: row[0][:3]):
            yield edge, sorted(set(owners)), is_live

    def named(self, names: Collection[str], where: Where = ANY) -> list[Node]:
        return self._nodes(where, "n._gw_folded IN $names", "n.id", None, ["name"], names=[*map(writing.folded, names)])

    def search_name(self, part: str, where: Where = ANY, limit: int = 10) -> list[Node]:
        order = "NOT n._gw_folded STARTS WITH $part, size(n._gw_folded), n.id"
        return self._nodes(where, "n._gw_folded CONTAINS $part", order, limit, None, part=writing.folded(part))

    def search_text(self, words: Sequence[str], spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        # Only letters and digits in lower case are left, so nothing in the query is Lucene syntax.
        query = " ".join(writing.plain_words(" ".join(words).lower())[:MOST_WORDS])
        start = "CALL db.index.fulltext.queryNodes('words', $words) YIELD node AS p, score"
        return self._matches(start, "score", spaces, where, limit, words=query) if query else []

    def search_vector(self, vector: Vectors, spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        """The index cannot filter first, so where too little of its answer passes, the passages are scanned."""
        cosine = "2 * vector.similarity.cosine(p.vector, $vector) - 1 AS score ORDER BY score DESC"
        if ids := where.listed_ids():
            start = "MATCH (p:_Passage) WHERE p.node IN $ids AND p.vector IS NOT NULL"
            return self._matches(start, cosine, spaces, where, limit, vector=vector.tolist(), ids=list(ids))
        start = self._nearest
        found = self._matches(start, cosine, spaces, where, limit, vector=vector.tolist(), pool=OVERFETCH * limit + 50)
        if len(found) == limit:
            return found
        start = "MATCH (p:_Passage) WHERE p.space IN $spaces AND p.vector IS NOT NULL"
        return self._matches(start, cosine, spaces, where, limit, vector=vector.tolist())

    @cached_property
    def _nearest(self) -> str:
        has_search = self._server.understands(f"{cypher.NEAREST} RETURN p")
        return cypher.NEAREST if has_search else cypher.NEAREST_BEFORE_2026

    def _matches(
        self, start: str, score: str, spaces: Collection[str], where: Where, limit: int, **values: Any
    ) -> list[Match]:
        test, tested = condition(where)
        passes = "" if where == ANY else f"AND EXISTS {{ MATCH (n:_Node {{id: p.node}}) WHERE {test} }}"
        if not where.labels and [test[:2] for test in where.tests] == [("id", "in")]:
            passes = "AND p.node IN $v0"
        query = f"""{start} WITH * WHERE p.space IN $spaces {passes} WITH p, {score} LIMIT $limit
            RETURN collect([score, {PASSAGE}])"""
        rows = self._server.run(query, spaces=list(spaces), limit=limit, **tested, **values)[0][0]
        return sorted((Match(Passage(*rest), score) for score, *rest in rows), key=lambda m: (-m.score, m.passage))

    def passages(self, ids: Collection[str], with_vectors: bool = True) -> list[Passage]:
        stored = "coalesce(p.vector, [])" if with_vectors else "[]"
        query = f"{ROWS} MATCH (p:_Passage {{node: row}}) RETURN {stored}, {PASSAGE}"
        rows = self._server.batch(query, set(ids))
        return sorted(Passage(*rest)._replace(vector=pack(np.array(vector)) or None) for vector, *rest in rows)

    def vectors(self, space: str) -> tuple[list[tuple[str, int]], Vectors]:
        query = "MATCH (p:_Passage {space: $space}) WHERE p.vector IS NOT NULL RETURN p.node, p.seq, p.vector"
        found = {(node, seq): np.array(v, np.float32) for node, seq, v in self._server.stream(query, space=space)}
        keys = sorted(found)
        return keys, np.array([found[key] for key in keys]) if keys else np.empty((0, 0), np.float32)

    def unembedded(self, limit: int, spaces: Collection[str] = ()) -> list[Passage]:
        query = f"MATCH (p:_Passage) WHERE p.unembedded {'IN $spaces' if spaces else 'IS NOT NULL'} RETURN {PASSAGE}"
        return [Passage(*row) for row in self._server.run(f"{query} LIMIT $limit", spaces=list(spaces), limit=limit)]

    def _set_vectors(self, passages: Sequence[Passage]) -> None:
        rows = [
            {"node": p.node, "seq": p.seq, "heading": p.title, "body": p.text, "vector": writing.floats(p.vector)}
            for p in passages
        ]
        self._server.batch(cypher.PUT_VECTORS, rows)

    def clear_vectors(self) -> None:
        self.atomically(lambda: self._server.run(cypher.CLEAR_VECTORS))

    def cypher(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        with self._sandboxes.borrowed() as sandbox:
            if not sandbox.version:
                sandbox.call("connect", self._server.url)
                sandbox.version = "connected"
            return sandbox.query(query, params, seconds, limit)

    def get_many(self, kind: str, keys: Collection[str]) -> dict[str, Any]:
        query = f"{ROWS} MATCH (s:_State {{kind: $kind, key: row}}) RETURN s.key, s.value"
        return {key: orjson.loads(value) for key, value in self._server.batch(query, keys, kind=kind)}

    def states(self, kind: str, prefix: str = "", limit: int | None = None, after: str | None = None) -> dict[str, Any]:
        test = "s.key STARTS WITH $prefix" if after is None else "s.key > $after AND s.key < $prefix + '\U0010ffff'"
        query = f"MATCH (s:_State {{kind: $kind}}) WHERE {test} RETURN s.key, s.value ORDER BY s.kind, s.key"
        rows = self._server.run(f"{query} {_limit(limit)}", kind=kind, prefix=prefix, after=after, limit=limit)
        return {key: orjson.loads(value) for key, value in rows}

    def kinds(self) -> list[str]:
        return sorted(row[0] for row in self._server.run("MATCH (s:_State) RETURN DISTINCT s.kind"))

    def _put(self, kind: str, rows: Mapping[str, Any], dropped: Sequence[str]) -> None:
        self._server.batch(cypher.DROP_STATE, dropped, kind=kind)
        encoded = [[key, orjson.dumps(value, list).decode()] for key, value in rows.items()]
        self._server.batch(cypher.PUT_STATE, encoded, kind=kind)


def _node(row: Sequence[Any]) -> Node:
    props = restore(row[0])
    props.pop("id", None)
    return Node(row[2], row[1], props)


def _projection(fields: Sequence[str]) -> str:
    selectors = ", ".join(f".{quoted(field)}" for field in (*fields, ENCODED))
    return f"n {{{selectors}}}"


def _of(types: Collection[str]) -> str:
    return f":{'|'.join(map(quoted, types))}" if types else ""


def _limit(limit: int | None) -> str:
    return "" if limit is None else "LIMIT $limit"
