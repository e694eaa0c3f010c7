"""Writes a store as rows: a header, nodes, edges, owners, tables, and a last row that counts the others."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from graftwork.graph import tables
from graftwork.graph.model import FORMAT
from graftwork.graph.store import Store

Row = dict[str, Any]
PAGE = 500
OWNER = "owner"
WAITING_EDGE = "waiting_edge"
END = "end"


def export_rows(store: Store) -> Iterator[Row]:
    with store.frozen():
        owner_ids = store.owner_ids()
        pages = [owner_ids[start : start + PAGE] for start in range(0, len(owner_ids), PAGE)]
        yield {"format": FORMAT}
        count = 0
        for row in chain(_nodes(store, pages), _edges(store), _owners(store, pages), _tables(store)):
            count += 1
            yield row
        yield {"state": END, "key": "rows", "value": count}


def _nodes(store: Store, pages: list[list[str]]) -> Iterator[Row]:
    owner_of: dict[str, str] = {}
    holders_of = defaultdict[str, list[str]](list)
    for page in pages:
        for owner, manifest in store.manifests(page).items():
            owner_of.update(dict.fromkeys(manifest.nodes, owner))
            ends = {edge.source for edge in manifest.edges} | {edge.target for edge in manifest.edges}
            for id in ends:
                if id not in owner_of:
                    holders_of[id].append(owner)
    for id, label, props in chain.from_iterable(store.scan()):
        row = {"id": id, "label": label, "properties": props}
        if id in owner_of:
            yield row | {"owners": [owner_of[id]]}
        else:
            yield row | {"owners": sorted(holders_of[id]), "shared": True}


def _edges(store: Store) -> Iterator[Row]:
    for (source, type, target, props), owners, is_live in store.all_edges():
        row = {"source": source, "type": type, "target": target, "properties": props or {}, "owners": owners}
        yield row if is_live else {"state": WAITING_EDGE, "edge": row}


def _owners(store: Store, pages: list[list[str]]) -> Iterator[Row]:
    for page in pages:
        manifests = store.manifests(page)
        node_ids = list(chain.from_iterable(manifest.nodes for manifest in manifests.values()))
        passages_of = defaultdict[str, list[Any]](list)
        for passage in store.passages(node_ids, with_vectors=False):
            passages_of[passage.node].append(list(passage[:-1]))
        for owner, manifest in sorted(manifests.items()):
            passages = sorted(chain.from_iterable(passages_of[id] for id in manifest.nodes))
            state = sorted(address for address in manifest.state if tables.is_exported(*address))
            value = manifest.ownership._asdict() | {"passages": passages, "state": state}
            yield {"state": OWNER, "key": owner, "value": value}


def _tables(store: Store) -> Iterator[Row]:
    for table in tables.exported():
        after = None
        while page := store.states(table.kind, table.prefix, PAGE, after):
            for key, value in page.items():
                if tables.table_of(table.kind, key) is table:
                    yield {"state": table.kind, "key": key, "value": value}
            after = key
