"""The storage contract on SQLite."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from graftwork.graph import tables
from graftwork.graph.changes import Changes, Manifest
from graftwork.graph.model import ANY, Direction, Edge, Match, Node, Ownership, Passage, Props, Where
from graftwork.graph.sqlite import journal, sql
from graftwork.graph.sqlite.database import Database
from graftwork.graph.sqlite.edges import Edges
from graftwork.graph.sqlite.packing import json_of, stored
from graftwork.graph.sqlite.sql import EACH, PASSAGE, column, condition, pack
from graftwork.graph.store import Key, Store
from graftwork.text.words import indexable

if TYPE_CHECKING:
    from graftwork.classifiers.vectors import Vectors
    from graftwork.graph.sqlite.cypher_copy import CypherCopy
    from graftwork.graph.sqlite.fulltext import FullText
    from graftwork.graph.sqlite.nearest import Nearest

T = TypeVar("T")


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._db = Database(path)
        self._edges = Edges(self._db)

    def atomically(self, work: Callable[[], T], keys: Collection[Key] | None = None) -> T:
        return self._db.atomically(work)

    def snapshot(self) -> AbstractContextManager[None]:
        return self._db.transaction()

    def close(self) -> None:
        self._close_copy()
        self._db.close()

    def _close_copy(self) -> None:
        if "_copy" in vars(self):
            self._copy.close()

    def format(self) -> int:
        return int(self._db.value("PRAGMA user_version"))

    def set_format(self, number: int) -> None:
        self.atomically(lambda: self._db.run(f"PRAGMA user_version = {number}"))

    def has_old_layout(self) -> bool:
        return not self._edges.has_numbers()

    def renew_layout(self) -> None:
        self._edges.add_numbers()

    def _write(self, changes: Changes) -> None:
        self._edges.disown(changes.drop_edges)
        for statement in sql.DROP_PASSAGES:
            self._batch(statement, changes.drop_passages)
        self._batch(sql.DROP_NODES, changes.drop_nodes)
        self._batch(sql.PUT_NODES, _node_rows(changes.nodes))
        self._batch(sql.PUT_SHARED, _node_rows(changes.shared.values()))
        self._edges.put(changes.edges)
        self._put_passages(changes.passages)
        self._batch(sql.DROP_OWNERS, changes.drop_owners)
        owners = [(id, *manifest.ownership, stored(manifest.contents())) for id, manifest in changes.owners.items()]
        self._db.run_each(sql.PUT_OWNER, owners)
        self._edges.sweep({*changes.sweep, *changes.drop_owners})

    def _put_passages(self, passages: Sequence[Passage]) -> None:
        rows = []
        words = []
        vectors = []
        for id, passage in enumerate(passages, self._db.value(sql.LAST_PASSAGE) + 1):
            node, seq, space, title, text, place, embed, vector = passage
            rows.append((id, node, seq, space, embed, bool(vector), place, title, text))
            words.append((id, indexable(title), indexable(text)))
            if vector:
                vectors.append((id, space, vector.hex()))
        self._batch(sql.PUT_PASSAGES, rows)
        self._batch(sql.PUT_WORDS, words)
        self._batch(sql.PUT_VECTORS, vectors)

    def _count_change(self, ids: Collection[str]) -> None:
        journal.record(self, self._db.path.parent, ids)

    def revision(self) -> int:
        return tables.REVISION.get(self) or 0

    def purge(self) -> None:
        tables.JOURNAL.delete(self, tables.JOURNAL.all(self))
        self.atomically(lambda: self._db.run("INSERT INTO words (words) VALUES ('optimize')"))
        self._db.run("PRAGMA wal_checkpoint(TRUNCATE)")
        journal.discard_copies(self._db.path.parent)
        self._close_copy()

    def _batch(self, statement: str, rows: Collection[Any]) -> list[Any]:
        return self._db.run(statement, [pack(rows)]) if rows else []

    def _set_props(self, nodes: Sequence[Node]) -> None:
        self._batch(sql.SET_PROPS, _node_rows(nodes))

    def _aliases(self, ids: Collection[str]) -> dict[str, list[str]]:
        return self._edges.aliases(ids)

    def owners(self, ids: Collection[str]) -> dict[str, Ownership]:
        rows = self._batch(f"SELECT id, fingerprint, rank, grp FROM owner WHERE id IN {EACH}", ids)
        return {row[0]: Ownership(*row[1:]) for row in rows}

    def group(self, group: str) -> dict[str, Ownership]:
        rows = self._db.run("SELECT id, fingerprint, rank, grp FROM owner WHERE grp = ? AND grp != ''", [group])
        return {row[0]: Ownership(*row[1:]) for row in rows}

    def groups(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT grp FROM owner WHERE grp BETWEEN ? AND ? AND grp != ''"
        return [group for (group,) in self._db.run(query, [prefix, prefix + sql.LAST_CHARACTER])]

    def owner_ids(self) -> list[str]:
        return [id for (id,) in self._db.run("SELECT id FROM owner ORDER BY id")]

    def manifests(self, ids: Collection[str]) -> dict[str, Manifest]:
        rows = self._batch(f"SELECT id, fingerprint, rank, grp, contents FROM owner WHERE id IN {EACH}", ids)
        return {row[0]: Manifest.parse(Ownership(*row[1:4]), json_of(row[4])) for row in rows}

    def nodes(self, ids: Collection[str]) -> dict[str, Node]:
        return {node.id: node for node in self._nodes(f"id IN {EACH}", [pack(ids)])} if ids else {}

    def select(
        self, where: Where, order: str = "id", limit: int | None = None, fields: Sequence[str] | None = None
    ) -> list[Node]:
        key = order.lstrip("-")
        has_index = key in sql.INDEXED or any(test[0] in sql.INDEXED for test in where.tests)
        test, values = condition(where, by_label=not has_index and (key != "id" or len(where.labels) == 1))
        direction = "DESC" if order.startswith("-") else "ASC"
        by = f"n.id {direction}" if key == "id" else f"{column(key)} {direction}, n.id"
        tail = f"{test} AND {column(key)} IS NOT NULL ORDER BY {by} LIMIT ?"
        return self._nodes(tail, [*values, -1 if limit is None else limit], fields)

    def _nodes(self, tail: str, values: Sequence[Any], fields: Sequence[str] | None = None) -> list[Node]:
        if fields is None:
            rows = self._db.run(f"SELECT id, label, json(props) FROM node n WHERE {tail}", values)
            return [Node(id, label, orjson.loads(props)) for id, label, props in rows]
        chosen = ", ".join(column(key).replace("->>", "->") for key in fields)
        rows = self._db.run(f"SELECT id, label, json_array({chosen}) FROM node n WHERE {tail}", values)
        return [Node(id, label, _named(fields, orjson.loads(props))) for id, label, props in rows]

    def tally(self, where: Where = ANY, key: str | None = None) -> dict[Any, int]:
        test, values = condition(where, by_label=not any(test[0] in sql.INDEXED for test in where.tests))
        by = "label" if key is None else column(key)
        return dict(self._db.run(f"SELECT {by}, count(*) FROM node n WHERE {test} AND {by} NOTNULL GROUP BY 1", values))

    def edges(
        self, ids: Collection[str], direction: Direction = "out", types: Collection[str] = (), limit: int | None = None
    ) -> list[Edge]:
        return self._edges.at(ids, direction, types, limit)

    def degrees(self, ids: Collection[str], direction: Direction, types: Collection[str] = ()) -> dict[str, int]:
        return self._edges.degrees(ids, direction, types)

    def all_edges(self) -> Iterator[tuple[Edge, list[str], bool]]:
        return self._edges.all()

    def named(self, names: Collection[str], where: Where = ANY) -> list[Node]:
        test, values = condition(where, by_label=False)
        folded = pack([name.casefold() for name in names])
        return self._nodes(f"folded IN {EACH} AND {test} ORDER BY id", [folded, *values], ["name"])

    def search_name(self, part: str, where: Where = ANY, limit: int = 10) -> list[Node]:
        test, values = condition(where, by_label=False)
        tail = f"""rowid IN (SELECT rowid FROM node INDEXED BY node_name WHERE instr(folded, ?)) AND {test}
            ORDER BY instr(folded, ?) > 1, length(folded), id LIMIT ?"""
        return self._nodes(tail, [part.casefold(), *values, part.casefold(), limit])

    def cypher(self, query: str, params: Props, seconds: float, limit: int) -> list[dict[str, Any]]:
        return self._copy.answer(query, params, seconds, limit)

    @cached_property
    def _copy(self) -> "CypherCopy":
        from graftwork.graph.sqlite.cypher_copy import CypherCopy

        return CypherCopy(self, self._db.path.parent)

    def search_text(self, words: Sequence[str], spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        return self._matches(self._fulltext.best(words, spaces, where, limit))

    @cached_property
    def _fulltext(self) -> "FullText":
        from graftwork.graph.sqlite.fulltext import FullText

        return FullText(self._db)

    def search_vector(self, vector: "Vectors", spaces: Collection[str], where: Where, limit: int) -> list[Match]:
        return self._matches(self._nearest.best(vector, spaces, where, limit))

    @cached_property
    def _nearest(self) -> "Nearest":
        from graftwork.graph.sqlite.nearest import Nearest

        return Nearest(self._db)

    def _matches(self, scores: Mapping[int, float]) -> list[Match]:
        rows = self._batch(f"SELECT p.id, {PASSAGE} FROM passage p WHERE p.id IN {EACH}", scores)
        return sorted((Match(_passage(row[1:]), scores[row[0]]) for row in rows), key=lambda m: (-m.score, m.passage))

    def passages(self, ids: Collection[str], with_vectors: bool = True) -> list[Passage]:
        vector = "(SELECT data FROM vector WHERE passage = p.id)" if with_vectors else "NULL"
        query = f"SELECT {PASSAGE}, {vector} FROM passage p WHERE p.node IN {EACH} ORDER BY p.node, p.seq"
        return [_passage(row) for row in self._batch(query, ids)]

    def vectors(self, space: str) -> tuple[list[tuple[str, int]], "Vectors"]:
        from graftwork.classifiers.vectors import unpack

        query = "SELECT p.node, p.seq, v.data FROM vector v JOIN passage p ON p.id = v.passage WHERE v.space = ?"
        rows = sorted(self._db.run(query, [space]))
        return [row[:2] for row in rows], unpack([row[2] for row in rows])

    def unembedded(self, limit: int, spaces: Collection[str] = ()) -> list[Passage]:
        query = f"SELECT {PASSAGE} FROM passage p WHERE embed AND NOT embedded {_among('space', spaces)} LIMIT ?"
        return [_passage(row) for row in self._db.run(query, [*spaces, limit])]

    def _set_vectors(self, passages: Sequence[Passage]) -> None:
        vectors = {(p.node, p.seq): (p.vector or b"").hex() for p in passages}
        marked = self._batch(sql.MARK_EMBEDDED, [(p.node, p.seq, p.title, p.text) for p in passages])
        self._batch(sql.PUT_VECTORS, [(id, space, vectors[node, seq]) for id, node, seq, space in marked])

    def clear_vectors(self) -> None:
        self.atomically(lambda: self._db.run("DELETE FROM vector; UPDATE passage SET embedded = 0"))

    def get_many(self, kind: str, keys: Collection[str]) -> dict[str, Any]:
        rows = self._db.run(f"SELECT key, value FROM state WHERE kind = ? AND key IN {EACH}", [kind, pack(keys)])
        return {key: orjson.loads(json_of(value)) for key, value in rows}

    def states(self, kind: str, prefix: str = "", limit: int | None = None, after: str | None = None) -> dict[str, Any]:
        query = "SELECT key, value FROM state WHERE kind = ? AND key BETWEEN ? AND ? ORDER BY key LIMIT ?"
        first = prefix if after is None else after + "\0"
        rows = self._db.run(query, [kind, first, prefix + sql.LAST_CHARACTER, -1 if limit is None else limit])
        return {key: orjson.loads(json_of(value)) for key, value in rows}

    def kinds(self) -> list[str]:
        return [kind for (kind,) in self._db.run("SELECT DISTINCT kind FROM state ORDER BY kind")]

    def _put(self, kind: str, rows: Mapping[str, Any], dropped: Sequence[str]) -> None:
        if dropped:
            self._db.run(sql.DROP_STATE, [kind, pack(dropped)])
        self._db.run_each(sql.PUT_STATE, ((kind, key, stored(orjson.dumps(rows[key], list))) for key in rows))


def _node_rows(nodes: Collection[Node]) -> list[tuple[Any, ...]]:
    return [(node.id, node.label, node.name.casefold(), node.props) for node in nodes]


def _named(fields: Sequence[str], values: Sequence[Any]) -> Props:
    return {field: value for field, value in zip(fields, values, strict=True) if value is not None}


def _passage(row: Sequence[Any]) -> Passage:
    return Passage._make((*row[:6], bool(row[6]), row[7] if len(row) > 7 else None))


def _among(name: str, values: Collection[str]) -> str:
    return f"AND {name} IN ({sql.placeholders(values)})" if values else ""
