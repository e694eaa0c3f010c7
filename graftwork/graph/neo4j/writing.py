"""Carries out a set of changes on Neo4j.

A relationship needs both of its ends, so an edge that lacks one waits as a `_Waiting` node.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from graftwork.graph.changes import Changes
from graftwork.graph.flat import flatten, restore
from graftwork.graph.model import Edge, Node, Passage, Props
from graftwork.graph.neo4j import statements as cypher
from graftwork.graph.neo4j.server import Server
from graftwork.text.words import WORD, indexable

Owned = tuple[Edge, list[str]]
TITLE_WEIGHT = 2
LONGEST_NAME = 1000
"""An index entry is limited to about 8 kB."""


def write(server: Server, changes: Changes) -> None:
    disowned = [[*edge[:3], owners] for edge, owners in _gathered((edge, [o]) for edge, o in changes.drop_edges)]
    server.batch(cypher.DISOWN_EDGES, disowned)
    server.batch(cypher.DISOWN_WAITING, disowned)
    server.batch(cypher.DROP_PASSAGES, changes.drop_passages)
    edges = [live_edge(row) for row in server.batch(cypher.EDGES_AT, changes.drop_nodes)]
    server.batch(cypher.DROP_NODES, changes.drop_nodes)
    edges += [(edge, [owner]) for edge, owner in changes.edges]

    rows: dict[str, Props] = {id: node_row(node) | {"_gw_shared": True} for id, node in changes.shared.items()}
    rows |= {node.id: node_row(node) for node in changes.nodes}
    stored = _stored(server, rows.keys() | _ends(edges))
    new = rows.keys() - stored
    server.batch(cypher.REPLACE_NODES, [rows[node.id] for node in changes.nodes if node.id in stored])
    for label, group in _by((rows[id]["_gw_label"], rows[id]) for id in sorted(new)):
        server.batch(cypher.CREATE_NODES, group, label=label)
    woken = [waiting_edge(row[0]) for row in server.batch(cypher.TAKE_WAITING, new)]
    stored |= _stored(server, _ends(woken) - new - stored)
    _put_edges(server, _gathered(woken + edges), stored, new)

    server.batch(
        cypher.PUT_PASSAGES, [{"props": _passage_row(p), "vector": floats(p.vector)} for p in changes.passages]
    )
    server.batch(cypher.SWEEP, changes.sweep)
    server.batch(cypher.DROP_OWNERS, changes.drop_owners)
    owners = [
        {"owner": id, **m.ownership._asdict(), "group": m.ownership.group or None, "contents": m.contents()}
        for id, m in changes.owners.items()
    ]
    server.batch(cypher.PUT_OWNERS, owners)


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
    live, waiting = [], []
    for (source, type, target, props), owners in edges:
        if (source in stored or source in new) and (target in stored or target in new):
            live.append((type, [source, target, flatten(props or {}) | {"_gw_owners": owners}]))
        else:
            waiting.append([source, type, target, orjson.dumps(props).decode(), owners])
    for type, rows in _by(live):
        may_exist = [row for row in rows if row[0] not in new and row[1] not in new]
        joined = set(map(tuple, server.batch(cypher.JOIN_EDGES, may_exist, type=type)))
        server.batch(cypher.CREATE_EDGES, [row for row in rows if (row[0], row[1]) not in joined], type=type)
    server.batch(cypher.PUT_WAITING, waiting)


def _passage_row(passage: Passage) -> Props:
    node, seq, space, title, text, place, embed, vector = passage
    words = " ".join(plain_words(" ".join([indexable(title)] * TITLE_WEIGHT + [indexable(text)])))
    row = {"node": node, "seq": seq, "space": space, "heading": title, "body": text, "place": place, "embed": embed}
    return row | {"words": words, "unembedded": space if embed and not vector else None}


def _stored(server: Server, ids: set[str]) -> set[str]:
    return {id for (found,) in server.batch(cypher.STORED, ids) for id in found}


def _ends(edges: Iterable[Owned]) -> set[str]:
    return {id for edge, _ in edges for id in (edge.source, edge.target)}


def _gathered(edges: Iterable[Owned]) -> list[Owned]:
    """Each edge once, with all its owners and the last of its properties."""
    found: dict[object, Owned] = {}
    for edge, owners in edges:
        found[edge[:3]] = edge, found[edge[:3]][1] + owners if edge[:3] in found else owners
    return list(found.values())


def _by(rows: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, list[Any]]]:
    groups = defaultdict(list)
    for key, row in rows:
        groups[key].append(row)
    return groups.items()
