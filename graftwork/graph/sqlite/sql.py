"""The schema and the statements that write it.

A batch travels as one JSON array, so that a statement writes all of its rows without returning to Python.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

import orjson

from graftwork.graph.model import Operator, Where

EDGE_SCHEMA = """
CREATE TABLE edge (
    source, type TEXT, target, props TEXT, owners TEXT NOT NULL, PRIMARY KEY (source, type, target)
) WITHOUT ROWID;
CREATE INDEX edge_target ON edge (target, type);
CREATE TABLE name (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
"""
SCHEMA = f"""
CREATE TABLE node (id TEXT NOT NULL UNIQUE, label TEXT NOT NULL, folded TEXT NOT NULL, shared INT NOT NULL, props BLOB);
CREATE INDEX node_label ON node (label, id);
CREATE INDEX node_name ON node (folded);
CREATE INDEX node_potential ON node (props ->> '$."evolution_potential"', label)
    WHERE props ->> '$."evolution_potential"' IS NOT NULL;
CREATE INDEX node_ingested ON node (props ->> '$."ingested_at"', label) WHERE props ->> '$."ingested_at"' IS NOT NULL;
CREATE INDEX node_skipped ON node (props ->> '$."skipped"', props ->> '$."ingested_at"')
    WHERE props ->> '$."skipped"' IS NOT NULL;

{EDGE_SCHEMA}
CREATE TABLE owner (id TEXT NOT NULL UNIQUE, fingerprint TEXT, rank INT, grp TEXT, contents TEXT);
CREATE INDEX owner_group ON owner (grp) WHERE grp != '';

CREATE TABLE passage (
    id INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT NOT NULL, seq INT, space TEXT, embed INT, embedded INT,
    place TEXT, title TEXT, text TEXT
);
CREATE UNIQUE INDEX passage_node ON passage (node, seq);
CREATE INDEX passage_unembedded ON passage (space) WHERE embed AND NOT embedded;
CREATE VIRTUAL TABLE words USING fts5 (
    title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
-- `added` only grows, so a process that holds the vectors in memory reads just the new ones.
CREATE TABLE vector (added INTEGER PRIMARY KEY AUTOINCREMENT, passage INT NOT NULL UNIQUE, space TEXT, data BLOB);

CREATE TABLE state (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT, UNIQUE (kind, key));
"""

INDEXED = ("evolution_potential", "ingested_at")
EACH = "(SELECT value FROM json_each(?))"
PASSAGE = "p.node, p.seq, p.space, p.title, p.text, p.place, p.embed"

DROP_PASSAGES = (
    f"DELETE FROM words WHERE rowid IN (SELECT id FROM passage WHERE node IN {EACH})",
    f"DELETE FROM vector WHERE passage IN (SELECT id FROM passage WHERE node IN {EACH})",
    f"DELETE FROM passage WHERE node IN {EACH}",
)
DROP_NODES = f"DELETE FROM node WHERE id IN {EACH}"
PUT_NODES = """
INSERT INTO node SELECT value ->> 0, value ->> 1, value ->> 2, 0, jsonb_extract(value, '$[3]')
FROM jsonb_each(?) WHERE true
ON CONFLICT DO UPDATE SET label = excluded.label, folded = excluded.folded, shared = 0, props = excluded.props
"""
PUT_SHARED = """
INSERT OR IGNORE INTO node SELECT value ->> 0, value ->> 1, value ->> 2, 1, jsonb_extract(value, '$[3]')
FROM jsonb_each(?)
"""
SET_PROPS = """
UPDATE node SET folded = value ->> 2, props = jsonb_extract(value, '$[3]') FROM jsonb_each(?)
WHERE node.id = value ->> 0
"""
LAST_PASSAGE = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'passage'"
PUT_PASSAGES = """
INSERT INTO passage SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5,
    value ->> 6, value ->> 7, value ->> 8 FROM jsonb_each(?)
"""
PUT_WORDS = "INSERT INTO words (rowid, title, text) SELECT value ->> 0, value ->> 1, value ->> 2 FROM jsonb_each(?)"
PUT_VECTORS = (
    "INSERT OR REPLACE INTO vector SELECT NULL, value ->> 0, value ->> 1, unhex(value ->> 2) FROM jsonb_each(?)"
)
MARK_EMBEDDED = """
UPDATE passage SET embedded = 1 FROM jsonb_each(?)
WHERE node = value ->> 0 AND seq = value ->> 1 AND title = value ->> 2 AND text = value ->> 3
RETURNING passage.id, node, seq, space
"""
DROP_OWNERS = f"DELETE FROM owner WHERE id IN {EACH}"
PUT_OWNER = "INSERT OR REPLACE INTO owner VALUES (?, ?, ?, ?, ?)"
PUT_STATE = "INSERT OR REPLACE INTO state VALUES (?, ?, ?)"
DROP_STATE = f"DELETE FROM state WHERE kind = ? AND key IN {EACH}"

LAST_CHARACTER = "\U0010ffff"


def pack(rows: Iterable[Any]) -> str:
    return orjson.dumps(list(rows), list).decode()


def column(key: str) -> str:
    """A node's property, spelt as the indexes spell it."""
    if not re.fullmatch(r"[\w -]+", key):
        raise ValueError(f"{key!r} cannot be filtered or sorted on")
    return "n.id" if key == "id" else f"""n.props ->> '$."{key}"'"""


def condition(where: Where, by_label: bool = True) -> tuple[str, list[Any]]:
    """A filter on `node n`. Without `by_label` the planner is kept off the label index, for a better one."""
    parts = ["true"]
    values: list[Any] = list(where.labels)
    if where.labels:
        label = "n.label" if by_label else "+n.label"
        parts.append(f"{label} IN ({placeholders(where.labels)})")
    for key, operator, value in where.tests:
        test, parameters = _test(column(key), operator, value)
        parts.append(test)
        values += parameters
    return " AND ".join(parts), values


def placeholders(values: Collection[Any]) -> str:
    return ", ".join("?" * len(values))


def _test(left: str, operator: Operator, value: Any) -> tuple[str, list[Any]]:
    if operator == "missing":
        return f"{left} IS NULL", []
    if operator == "in":
        return f"{left} IN {EACH}", [pack(value)]
    if operator == "!=":
        return f"{left} IS NOT ?", [value]
    if operator == "prefix":
        bounds = []
        for prefix in value:
            bounds += [prefix, prefix + LAST_CHARACTER]
        ranges = [f"{left} BETWEEN ? AND ?"] * len(value)
        return f"({' OR '.join(ranges) or 'false'})", bounds
    return f"{left} {operator} ?", [value]
