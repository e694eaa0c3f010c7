"""Reads and checks an export. Its rows wait in a temporary file, where they are grouped by owner."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby
from typing import Any

import apsw
import orjson

from graftwork.errors import SourceError, reason
from graftwork.graph import tables
from graftwork.graph.model import FORMAT, Edge, Node, Passage, Patch
from graftwork.graph.store import check_format
from graftwork.graph.transfer.exporting import END, OWNER, WAITING_EDGE, Row

SCHEMA = """
CREATE TABLE part (owner, kind, body);
CREATE TABLE shared (id PRIMARY KEY, body);
CREATE TABLE state (kind, key, body, PRIMARY KEY (kind, key));
"""
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
CUT_SHORT = "the export is cut short"


class Spool:
    def __init__(self, lines: Iterable[bytes]) -> None:
        self.format = 0
        self.counts = {"nodes": 0, "edges": 0, "state": 0}
        self._counted_by_export: int | None = None
        self._owners_to_come: set[str] = set()
        self._state_to_come: set[tuple[str, str]] = set()
        self._db = apsw.Connection("")
        self._db.execute(SCHEMA)
        content = blake2b()
        with self._db:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    content.update(line)
                    self._read(number, line)
        self._check_whole()
        self.digest = content.hexdigest()

    def patches(self) -> Iterator[Patch]:
        parts = self._db.execute("SELECT owner, kind, body FROM part ORDER BY owner, rowid")
        for owner, rows in groupby(parts, lambda row: row[0]):
            yield self._patch(str(owner), rows)

    def states(self) -> Iterator[tuple[str, str, Any]]:
        """Each table's rows, by kind."""
        rows: Iterator[Any] = self._db.execute("SELECT kind, key, body FROM state ORDER BY kind")
        for kind, key, body in rows:
            yield kind, key, orjson.loads(body)

    def state(self, kind: str, key: str) -> Any:
        found = self._look_up("SELECT body FROM state WHERE kind = ? AND key = ?", kind, key)
        return found[0] if found else None

    def take(self, kind: str, key: str) -> Any:
        """A row that the caller will deal with itself."""
        value = self.state(kind, key)
        self._db.execute("DELETE FROM state WHERE kind = ? AND key = ?", (kind, key))
        return value

    def _read(self, number: int, line: bytes) -> None:
        try:
            row = orjson.loads(line.removeprefix(BYTE_ORDER_MARK))
            if not self.format:
                self.format = _format(row)
            elif row.get("state") == END:
                self._counted_by_export = int(row["value"])
            else:
                self._add(row)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            if self.format and isinstance(error, orjson.JSONDecodeError) and error.pos >= len(error.doc):
                raise SourceError(f"{CUT_SHORT} in line {number}") from error
            raise SourceError(f"line {number} is not a row of a Graftwork export ({reason(error)})") from error

    def _check_whole(self) -> None:
        if not self.format:
            raise SourceError("the file is empty")
        count = sum(self.counts.values())
        if self.format == 1:
            self._check_references()
        elif self._counted_by_export is None:
            raise SourceError(f"{CUT_SHORT}: its last row, which counts the others, is missing")
        elif self._counted_by_export != count:
            raise SourceError(f"the export has {count} rows, but its last row says {self._counted_by_export}")

    def _check_references(self) -> None:
        """Format 1 has no last row to miss, but its earlier rows name most of the later ones."""
        if self._owners_to_come:
            raise SourceError(f"{CUT_SHORT}: it lacks the row of the owner {min(self._owners_to_come)}")
        for kind, key in sorted(self._state_to_come):
            if tables.is_exported(kind, key) and self.state(kind, key) is None:
                raise SourceError(f"{CUT_SHORT}: it lacks the {kind} row of {key}")

    def _add(self, row: Row) -> None:
        kind = row.get("state")
        if kind == WAITING_EDGE:
            self._add_edge(row["edge"])
        elif kind == OWNER:
            self._add_owner(_text(row["key"]), row["value"])
        elif kind is not None:
            self._add_state(_text(kind), _text(row["key"]), row["value"])
        elif "label" in row:
            self._add_node(row)
        else:
            self._add_edge(row)

    def _add_node(self, row: Row) -> None:
        node = Node(_text(row["id"]), _text(row["label"]), {"name": row["id"]}).with_props(row["properties"])
        if row.get("shared"):
            self._db.execute("INSERT OR REPLACE INTO shared VALUES (?, ?)", (node.id, orjson.dumps(tuple(node))))
        else:
            self._add_part("node", row["owners"][:1] or [node.id], tuple(node))
        self._owners_to_come.update(row.get("owners", ()))
        self.counts["nodes"] += 1

    def _add_edge(self, row: Row) -> None:
        edge = [_text(row["source"]), _text(row["type"]), _text(row["target"]), dict(row["properties"]) or None]
        self._add_part("edge", row["owners"] or [row["source"]], edge)
        self._owners_to_come.update(row["owners"])
        self.counts["edges"] += 1

    def _add_owner(self, owner: str, value: Row) -> None:
        ownership = [_text(value["fingerprint"]), int(value["rank"]), _text(value["group"])]
        passages = [tuple(Passage(*passage)) for passage in value["passages"]]
        addresses = [(_text(kind), _text(key)) for kind, key in value["state"]]
        self._add_part(OWNER, [owner], [ownership, passages, addresses])
        self._owners_to_come.discard(owner)
        self._state_to_come.update(addresses)
        self.counts["state"] += 1

    def _add_state(self, kind: str, key: str, value: Any) -> None:
        if self.format == FORMAT and not tables.is_exported(kind, key):
            raise ValueError(f"no export holds the {kind} row {key!r}")
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", (kind, key, orjson.dumps(value)))
        self.counts["state"] += 1

    def _add_part(self, kind: str, owners: list[str], value: Any) -> None:
        body = orjson.dumps(value)
        self._db.executemany("INSERT INTO part VALUES (?, ?, ?)", [(_text(owner), kind, body) for owner in owners])

    def _patch(self, owner: str, parts: Iterable[Any]) -> Patch:
        patch = Patch(owner)
        for _, kind, body in parts:
            value = orjson.loads(body)
            if kind == "node":
                patch.nodes.append(Node(*value))
            elif kind == "edge":
                patch.edges.append(Edge(*value))
            else:
                self._restore_owner(patch, *value)
        patch.nodes.sort(key=lambda node: node.id != owner)  # as it was written: the owner's own node first
        ends = [edge.source for edge in patch.edges] + [edge.target for edge in patch.edges]
        query = "SELECT body FROM shared WHERE id IN (SELECT value FROM json_each(?))"
        patch.shared = [Node(*node) for node in self._look_up(query, orjson.dumps(ends).decode())]
        return patch

    def _restore_owner(self, patch: Patch, ownership: list[Any], passages: list[Any], addresses: list[Any]) -> None:
        patch.fingerprint, patch.rank, patch.group = ownership
        patch.passages = [Passage(*passage) for passage in passages]
        for kind, key in addresses:
            value = self.state(kind, key)
            if value is not None:
                patch.state[kind, key] = value

    def _look_up(self, query: str, *values: str) -> list[Any]:
        found: Iterator[Any] = self._db.execute(query, values)
        return [orjson.loads(body) for (body,) in found]


def _format(header: Row) -> int:
    number = header["format"]
    if type(number) is not int or number < 1:
        raise ValueError(f"{number!r} is not the number of a format")
    check_format(number, "this export")
    return number


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} should be text")
    return value
