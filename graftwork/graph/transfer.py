"""The export file: a whole store as JSON Lines, the same from either store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby, islice
from typing import Any

import apsw
import orjson

from graftwork.errors import SourceError, UsageError, reason
from graftwork.graph.model import ANY, FORMAT, Edge, Node, Passage, Patch
from graftwork.graph.store import Store, check_format

Row = dict[str, Any]
NOT_EXPORTED = {"meta", "local", "lease", "cache", "job", "job_ended", "job_latest", "job_load", "task"}
"""Kinds of state that describe one store, or its work in progress."""
IMPORTING = "importing"
PAGE = 500


def export_rows(store: Store) -> Iterator[Row]:
    with store.snapshot():
        yield {"format": FORMAT}
        owner_ids = store.owner_ids()
        pages = [owner_ids[start : start + PAGE] for start in range(0, len(owner_ids), PAGE)]
        owned, holders = dict[str, str](), defaultdict[str, list[str]](list)
        for page in pages:
            for owner, manifest in store.manifests(page).items():
                owned |= dict.fromkeys(manifest.nodes, owner)
                for id in {id for edge in manifest.edges for id in (edge.source, edge.target)} - owned.keys():
                    holders[id].append(owner)
        for nodes in store.scan():
            for id, label, props in nodes:
                owners = {"owners": [owned[id]]} if id in owned else {"owners": sorted(holders[id]), "shared": True}
                yield {"id": id, "label": label, "properties": props} | owners
        for (source, type, target, edge_props), holding, live in store.all_edges():
            row = {"source": source, "type": type, "target": target, "properties": edge_props or {}, "owners": holding}
            yield row if live else {"state": "waiting_edge", "edge": row}
        for page in pages:
            for patch in store.patches(page):
                value = {"fingerprint": patch.fingerprint, "rank": patch.rank, "group": patch.group}
                lists = {"passages": sorted(list(p[:-1]) for p in patch.passages), "state": sorted(patch.state)}
                yield {"state": "owner", "key": patch.owner, "value": value | lists}
        for kind in sorted(set(store.kinds()) - NOT_EXPORTED):
            for key, state in store.states(kind).items():
                yield {"state": kind, "key": key, "value": state}


def import_lines(store: Store, lines: Iterable[bytes]) -> dict[str, int]:
    """Fill an empty store from an export, or finish doing so. The whole file is checked before anything is written."""
    spool = apsw.Connection("")  # a temporary file, so that rows are grouped by owner without being held in memory
    spool.execute("CREATE TABLE part (owner, kind, body); CREATE TABLE shared (id PRIMARY KEY, body)")
    spool.execute("CREATE TABLE state (kind, key, body, PRIMARY KEY (kind, key))")
    counts, has_header = {"nodes": 0, "edges": 0, "state": 0}, False
    content = blake2b()
    with spool:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            content.update(line)
            try:
                row = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
                if has_header:
                    counts[_spool(spool, row)] += 1
                else:
                    check_format(row["format"], "this export")
                    has_header = True
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                raise SourceError(f"line {number} is not a row of a Graftwork export ({reason(error)})") from error
    if not has_header:
        raise SourceError("the file is empty")
    store.atomically(lambda: _reserve(store, content.hexdigest()))
    parts = spool.execute("SELECT owner, kind, body FROM part ORDER BY owner, rowid")
    patches = (_patch(spool, str(owner), rows) for owner, rows in groupby(parts, lambda row: row[0]))
    while batch := list(islice(patches, PAGE)):
        store.apply(batch)
    states: Iterator[Any] = spool.execute("SELECT kind, key, body FROM state ORDER BY kind")
    for kind, rows in groupby(states, lambda row: row[0]):
        while page := list(islice(rows, PAGE)):
            store.put(kind, {key: orjson.loads(body) for _, key, body in page})
    store.put("local", {IMPORTING: None})
    return counts


def _reserve(store: Store, file: str) -> None:
    """Two stores cannot be merged without loss: each has its own project, interests and record of decisions."""
    in_use = store.select(ANY, limit=1, fields=["name"]) or set(store.kinds()) - NOT_EXPORTED
    if in_use and store.get("local", IMPORTING) != file:
        raise UsageError("this store is not empty, and an import would overwrite it; name a new one with --store")
    store.put("local", {IMPORTING: file})


def _spool(spool: apsw.Connection, row: Row) -> str:
    def part(kind: str, owners: list[str], body: Any) -> None:
        spool.executemany("INSERT INTO part VALUES (?, ?, ?)", [(_text(o), kind, orjson.dumps(body)) for o in owners])

    if row.get("state") == "waiting_edge":
        row = row["edge"]
    if row.get("state") == "owner":
        value = row["value"]
        passages = [tuple(Passage(*passage)) for passage in value["passages"]]
        ownership = [_text(value["fingerprint"]), int(value["rank"]), _text(value["group"])]
        part("owner", [row["key"]], [ownership, passages, [(kind, key) for kind, key in value["state"]]])
    elif "state" in row:
        state = _text(row["state"]), _text(row["key"]), orjson.dumps(row["value"])
        spool.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", state)
    elif "label" in row:
        node = Node(_text(row["id"]), _text(row["label"]), {"name": row["id"]}).with_props(row["properties"])
        if row.get("shared"):
            spool.execute("INSERT OR REPLACE INTO shared VALUES (?, ?)", (node.id, orjson.dumps(tuple(node))))
        else:
            part("node", row["owners"][:1] or [node.id], tuple(node))
        return "nodes"
    else:
        edge = [_text(row["source"]), _text(row["type"]), _text(row["target"]), dict(row["properties"]) or None]
        part("edge", row["owners"] or [row["source"]], edge)
        return "edges"
    return "state"


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} should be text")
    return value


def _patch(spool: apsw.Connection, owner: str, rows: Iterable[Any]) -> Patch:
    def look_up(query: str, *values: str) -> list[Any]:
        found: Iterator[Any] = spool.execute(query, values)
        return [orjson.loads(body) for (body,) in found]

    patch = Patch(owner)
    for _, kind, body in rows:
        value = orjson.loads(body)
        if kind == "node":
            patch.nodes.append(Node(*value))
        elif kind == "edge":
            patch.edges.append(Edge(*value))
        else:
            (patch.fingerprint, patch.rank, patch.group), passages, keys = value
            patch.passages = [Passage(*passage) for passage in passages]
            for state_kind, key in keys:
                for state in look_up("SELECT body FROM state WHERE kind = ? AND key = ?", state_kind, key):
                    patch.state[state_kind, key] = state
    patch.nodes.sort(key=lambda node: node.id != owner)  # as it was written: the owner's own node first
    ends = orjson.dumps([id for edge in patch.edges for id in (edge.source, edge.target)]).decode()
    patch.shared = [
        Node(*n) for n in look_up("SELECT body FROM shared WHERE id IN (SELECT value FROM json_each(?))", ends)
    ]
    return patch
