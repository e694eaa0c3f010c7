"""Carries out a set of changes on Neo4j.

A relationship needs both of its ends, so an edge that lacks one waits as a `_Waiting` node.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from graftwork.graph.changes import Changes, Manifest
from graftwork.graph.flat import flatten, restore
from graftwork.graph.model import Edge, Node, Passage, Props
from graftwork.graph.neo4j import statements as cypher
from graftwork.graph.neo4j.locks import Conflict
from graftwork.graph.neo4j.server import Server
from graftwork.text.words import WORD, indexable

Owned = tuple[Edge, list[str]]
TITLE_WEIGHT = 2
LONGEST_NAME = 1000
"""An index entry is limited to about 8 kB."""


def write(server: Server, changes: Changes) -> None:
    """What only its owner touches goes first, so that the locks that others may want are held briefly."""
    _write_passages(server, changes)
    _write_owners(server, changes)
    unlocked = _lock_nodes(server, changes)
    _disown_edges(server, changes)
    edges = _drop_nodes(server, changes.drop_nodes)
    edges += [(edge, [owner]) for edge, owner in changes.edges]

    wanted = {*changes.shared, *(node.id for node in changes.nodes), *_ends(edges)}
    stored = _stored(server, wanted)
    if unlocked & (wanted - stored):
        raise Conflict  # a shared node has been swept away, and only the holder of its lock may make it again
    new = _write_nodes(server, changes, stored)
    woken = [waiting_edge(row[0]) for row in server.batch(cypher.TAKE_WAITING, new)]
    server.lock(_ends(woken))
    stored |= _stored(server, _ends(woken) - new)
    _put_edges(server, _gathered(woken + edges), stored, new)

    server.lock(changes.sweep)
    server.batch(cypher.SWEEP, changes.sweep)


def _lock_nodes(server: Server, changes: Changes) -> set[str]:
    """Lock each node that is touched, but for stored shared ones at the far end of the writer's own edges.

    Those are the popular concepts and people, and are returned. Neo4j itself keeps an edge from outliving its node: if
    one of them is swept away meanwhile, one of the two transactions fails and starts again.
    """
    if server.transaction and server.transaction.locks.exclusive:
        return set()
    written = {node.id for node in changes.nodes}
    own = written | set(changes.drop_nodes)
    needed = set(own)
    far_ends = set(changes.shared)
    for edge, _ in changes.edges:
        _sort_ends(edge, written, far_ends, needed)
    for edge, _ in changes.drop_edges:
        _sort_ends(edge, own, far_ends, needed)
    unlocked = _stored(server, far_ends - needed, cypher.STORED_SHARED)
    server.lock(needed | far_ends - unlocked)
    return unlocked


def _sort_ends(edge: Edge, own: set[str], far_ends: set[str], needed: set[str]) -> None:
    ends = {edge.source, edge.target}
    if ends.isdisjoint(own):
        needed.update(ends)
    else:
        far_ends.update(ends)


def _write_passages(server: Server, changes: Changes) -> None:
    server.batch(cypher.DROP_PASSAGES, changes.drop_passages)
    rows = [{"props": _passage_row(passage), "vector": floats(passage.vector)} for passage in changes.passages]
    server.batch(cypher.PUT_PASSAGES, rows)


def _write_owners(server: Server, changes: Changes) -> None:
    server.batch(cypher.DROP_OWNERS, changes.drop_owners)
    server.batch(cypher.PUT_OWNERS, [_owner_row(owner, manifest) for owner, manifest in changes.owners.items()])


def _disown_edges(server: Server, changes: Changes) -> None:
    gathered = _gathered((edge, [owner]) for edge, owner in changes.drop_edges)
    rows = [[*edge[:3], owners] for edge, owners in gathered]
    server.batch(cypher.DISOWN_EDGES, rows)
    server.batch(cypher.DISOWN_WAITING, rows)


def _drop_nodes(server: Server, ids: Sequence[str]) -> list[Owned]:
    """Returns other owners' edges at these nodes, which now have to wait."""
    edges = [live_edge(row) for row in server.batch(cypher.EDGES_AT, ids)]
    server.lock(_ends(edges))
    server.batch(cypher.DROP_NODES, ids)
    return edges


def _write_nodes(server: Server, changes: Changes, stored: set[str]) -> set[str]:
    """Returns the ids of the new ones."""
    rows: dict[str, Props] = {}
    for id in changes.shared.keys() - stored:
        node = changes.shared[id]
        aliases = sorted({*node.props.get("aliases", ()), *changes.aliases_gained.get(id, ())})
        rows[id] = node_row(node.with_props({"aliases": aliases or None})) | {"_gw_shared": True}
    rows |= {node.id: node_row(node) for node in changes.nodes}
    new = rows.keys() - stored
    server.batch(cypher.REPLACE_NODES, [rows[node.id] for node in changes.nodes if node.id in stored])
    for label, group in _by((rows[id]["_gw_label"], rows[id]) for id in sorted(new)):
        server.batch(cypher.CREATE_NODES, group, label=label)
    return new


def node_row(node: Node) -> Props:
    return flatten(node.props) | {"id": node.id, "_gw_label": node.label, "_gw_folded": folded(node.name)}


def folded(name: str) -> str:
    return name.casefold()[:LONGEST_NAME]


def floats(vector: bytes | None) -> list[float] | None:
    return np.frombuffer(vector, "<f2").tolist() if vector else None


def plain_words(text: str) -> list[str]:
    """Words as SQLite's tokenizer cuts them: at every mark of punctuation, and without accents."""
    if not text.isascii():
        letters = (c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
        text = unicodedata.normalize("NFC", "".join(letters))
    return WORD.findall(text)


def live_edge(row: Sequence[Any]) -> Owned:
    return Edge(row[0], row[1], row[2], restore(row[3]) or None), row[4]


def waiting_edge(row: Sequence[Any]) -> Owned:
    return Edge(row[0], row[1], row[2], orjson.loads(row[3]) or None), row[4]


def _put_edges(server: Server, edges: list[Owned], stored: set[str], new: set[str]) -> None:
    present = stored | new
    live = []
    waiting = []
    for (source, type, target, props), owners in edges:
        if source in present and target in present:
            live.append((type, [source, target, flatten(props or {}) | {"_gw_owners": owners}]))
        else:
            waiting.append([source, type, target, orjson.dumps(props).decode(), owners])
    for type, rows in _by(live):
        may_exist = [row for row in rows if row[0] not in new and row[1] not in new]
        joined = set(map(tuple, server.batch(cypher.JOIN_EDGES, may_exist, type=type)))
        fresh = [row for row in rows if (row[0], row[1]) not in joined]
        if fresh and server.batch(cypher.CREATE_EDGES, fresh, type=type)[0][0] != len(fresh):
            raise Conflict  # an end that was not locked has gone
    server.batch(cypher.PUT_WAITING, waiting)


def _owner_row(owner: str, manifest: Manifest) -> Props:
    fingerprint, rank, group = manifest.ownership
    row = {"owner": owner, "fingerprint": fingerprint, "rank": rank, "group": group or None}
    return row | {"contents": manifest.contents().decode()}


def _passage_row(passage: Passage) -> Props:
    node, seq, space, title, text, place, embed, vector = passage
    words = " ".join(plain_words(" ".join([indexable(title)] * TITLE_WEIGHT + [indexable(text)])))
    row = {"node": node, "seq": seq, "space": space, "heading": title, "body": text, "place": place, "embed": embed}
    return row | {"words": words, "unembedded": space if embed and not vector else None}


def _stored(server: Server, ids: set[str], query: str = cypher.STORED) -> set[str]:
    return set(server.batch(query, ids)[0][0]) if ids else set()


def _ends(edges: Iterable[Owned]) -> set[str]:
    return {id for edge, _ in edges for id in (edge.source, edge.target)}


def _gathered(edges: Iterable[Owned]) -> list[Owned]:
    """Each edge once, with all its owners and the last of its properties."""
    found: dict[object, Owned] = {}
    for edge, owners in edges:
        _, earlier = found.get(edge[:3], (edge, []))
        found[edge[:3]] = edge, earlier + owners
    return list(found.values())


def _by(rows: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, list[Any]]]:
    groups = defaultdict(list)
    for key, row in rows:
        groups[key].append(row)
    return groups.items()
