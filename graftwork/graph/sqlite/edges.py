"""The table of edges.

The code graph has most of the edges and the longest ids, so its ids stand in the table as numbers, which `name`
explains. Any other id stands as itself: the edges of a concept with many items are then kept in order of id, and the
first few are found without sorting.
"""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson

from graftwork.graph.model import Direction, Edge
from graftwork.graph.sqlite.database import Database
from graftwork.graph.sqlite.sql import EACH, EDGE_SCHEMA, pack, placeholders

NUMBERED = "code:", "file:", "links:", "outside:"
ENDS = {
    "out": [("source", "target")],
    "in": [("target", "source")],
    "both": [("source", "target"), ("target", "source")],
}
PAGE = 20_000


def _key(id: str) -> str:
    """SQL for what stands in the table for an id."""
    return f"coalesce((SELECT key FROM name WHERE name.id = {id}), {id})"


def _id(key: str) -> str:
    return f"iif(typeof({key}) = 'integer', (SELECT id FROM name WHERE name.key = {key}), {key})"


def _is_unused(key: str) -> str:
    return (
        f"NOT EXISTS (SELECT 1 FROM edge WHERE target = {key}) AND NOT EXISTS (SELECT 1 FROM edge WHERE source = {key})"
    )


SOURCE = _id("e.source")
TARGET = _id("e.target")
LIVE = f"EXISTS (SELECT 1 FROM node WHERE node.id = {SOURCE}) AND EXISTS (SELECT 1 FROM node WHERE node.id = {TARGET})"
ADD_NAMES = "INSERT OR IGNORE INTO name (id) SELECT value FROM json_each(?)"
KEYS = f"SELECT json_group_object(id, key) FROM name WHERE id IN {EACH}"
PUT = """
INSERT INTO edge SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, json_array(value ->> 4)
FROM jsonb_each(?) WHERE true
ON CONFLICT DO UPDATE SET props = excluded.props, owners = json_insert(owners, '$[#]', excluded.owners ->> 0)
"""
DISOWN = """
UPDATE edge SET owners = (SELECT json_group_array(value) FROM json_each(owners) WHERE value != ?4)
WHERE (source, type, target) = (?1, ?2, ?3)
"""
DROP_OWNERLESS = "DELETE FROM edge WHERE (source, type, target) = (?, ?, ?) AND owners = '[]'"
SWEEP_NODES = f"DELETE FROM node WHERE id IN {EACH} AND shared AND {_is_unused(_key('node.id'))}"
# The unary plus keeps the column's affinity out of the comparison, which would keep it off the indexes.
SWEEP_NAMES = f"""
DELETE FROM name WHERE id IN {EACH} AND {_is_unused("+name.key")}
AND NOT EXISTS (SELECT 1 FROM owner WHERE owner.id = name.id)
"""
OWNERS = f"(SELECT json_group_array({_id('owner.value')}) FROM json_each(e.owners) owner)"
WHOLE_ROW = f"{SOURCE}, type, {TARGET}, props, {OWNERS}, {LIVE}"


class Edges:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, edges: Sequence[tuple[Edge, str]]) -> None:
        """Add each edge's owner to it."""
        if edges:
            self._db.run(PUT, [pack(self._rows(edges))])

    def disown(self, edges: Sequence[tuple[Edge, str]]) -> None:
        """Take each edge's owner off it, and delete those that have none left."""
        rows = self._rows(edges)
        self._db.run_each(DISOWN, [(source, type, target, owner) for source, type, target, _, owner in rows])
        self._db.run_each(DROP_OWNERLESS, [row[:3] for row in rows])

    def sweep(self, ids: Collection[str]) -> None:
        """Of these, delete the shared nodes that have no edge left, and the numbers that nothing needs."""
        if ids:
            self._db.run(SWEEP_NODES, [pack(ids)])
            self._db.run(SWEEP_NAMES, [pack(ids)])

    def at(self, ids: Collection[str], direction: Direction, types: Collection[str], limit: int | None) -> list[Edge]:
        found = {}
        for near, far in ENDS[direction]:
            # Without the plus, SQLite compiles the statement anew for each limit that is bound: five times the work.
            query = f"""SELECT {SOURCE}, type, {TARGET}, props FROM edge e WHERE {near} = {_key("?1")}
                {_among(types)} AND {LIVE} ORDER BY type, {far} LIMIT +?"""
            for id in ids:
                for row in self._first(query, [id, *types], limit, 2 if far == "target" else 0):
                    found[row[:3]] = _edge(*row)
        return list(found.values())

    def degrees(self, ids: Collection[str], direction: Direction, types: Collection[str]) -> dict[str, int]:
        counts = dict.fromkeys(ids, 0)
        for near, _ in ENDS[direction]:
            query = f"""SELECT asked.value, (
                SELECT count(*) FROM edge e WHERE {near} = {_key("asked.value")} {_among(types)} AND {LIVE}
            ) FROM json_each(?) asked"""
            for id, count in self._db.run(query, [*types, pack(counts)]):
                counts[id] += count
        return counts

    def aliases(self, ids: Collection[str]) -> dict[str, list[str]]:
        query = f"""SELECT asked.value, json_group_array(DISTINCT props ->> 'alias')
            FROM json_each(?) asked CROSS JOIN edge ON target = {_key("asked.value")}
            WHERE props ->> 'alias' IS NOT NULL GROUP BY 1"""
        return {id: orjson.loads(aliases) for id, aliases in self._db.run(query, [pack(ids)])} if ids else {}

    def all(self) -> Iterator[tuple[Edge, list[str], bool]]:
        """Two streams are merged, so that nothing larger than one node's edges has to be sorted."""
        plain = f"SELECT {WHOLE_ROW} FROM edge e WHERE source >= '' ORDER BY source, type, 3"
        numbered = f"SELECT {WHOLE_ROW} FROM name n CROSS JOIN edge e ON e.source = +n.key ORDER BY n.id, type, 3"
        for row in heapq.merge(self._db.stream(plain), self._db.stream(numbered)):
            yield _edge(*row[:4]), sorted(set(orjson.loads(row[4]))), bool(row[5])

    def has_numbers(self) -> bool:
        """False for a table of format 1."""
        return bool(self._db.value("SELECT count(*) FROM sqlite_schema WHERE name = 'name'"))

    def add_numbers(self) -> None:
        """Rewrite a table of format 1."""
        self._db.run(f"DROP INDEX edge_target; ALTER TABLE edge RENAME TO old_edge; {EDGE_SCHEMA}")
        query = "SELECT * FROM old_edge WHERE (source, type, target) > (?, ?, ?) ORDER BY 1, 2, 3 LIMIT ?"
        rows = self._db.run(query, ["", "", "", PAGE])
        while rows:
            owned = [(_edge(*row[:4]), orjson.loads(row[4])) for row in rows]
            self.put([(edge, owner) for edge, owners in owned for owner in owners])
            rows = self._db.run(query, [*rows[-1][:3], PAGE])
        self._db.run("DROP TABLE old_edge")

    def _first(self, query: str, values: list[Any], limit: int | None, far: int) -> list[Any]:
        """By type and id. Numbers sort first and in another order, so if one is among the rows, all must be seen."""
        rows = self._db.run(query, [*values, -1 if limit is None else limit])
        if not any(row[far].startswith(NUMBERED) for row in rows):
            return rows
        if len(rows) == limit:
            rows = self._db.run(query, [*values, -1])
        return sorted(rows, key=lambda row: (row[1], row[far]))[:limit]

    def _rows(self, edges: Sequence[tuple[Edge, str]]) -> list[tuple[Any, ...]]:
        ids = chain.from_iterable((edge[0], edge[2], owner) for edge, owner in edges)
        key = self._keys(ids).get
        return [
            (key(source, source), type, key(target, target), props, key(owner, owner))
            for (source, type, target, props), owner in edges
        ]

    def _keys(self, ids: Iterable[str]) -> dict[str, int]:
        numbered = [id for id in dict.fromkeys(ids) if id.startswith(NUMBERED)]
        if not numbered:
            return {}
        packed = pack(numbered)
        self._db.run(ADD_NAMES, [packed])
        keys: dict[str, int] = orjson.loads(self._db.value(KEYS, [packed]))
        return keys


def _edge(source: str, type: str, target: str, props: str | None) -> Edge:
    return Edge(source, type, target, (orjson.loads(props) or None) if props else None)


def _among(types: Collection[str]) -> str:
    return f"AND type IN ({placeholders(types)})" if types else ""
