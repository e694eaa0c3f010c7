"""What users and agents write into the graph.

Each node and edge of theirs is its own owner, and what they add to another's node is pinned, so no ingest undoes it.
They cannot write what Graftwork itself acts on: decisions, plans, templates, verdicts or the text that plans quote.
"""

import re
from collections.abc import Collection
from typing import Literal

import orjson
from typing_extensions import TypedDict

from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.core.items import clean
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import CODE_LABELS, KNOWLEDGE, Edge, Node, Passage, Patch, Props, digest
from graftwork.graph.reserved import (
    CODE_EDGES,
    GUARDED_LABELS,
    INGESTED_LABELS,
    KEPT_EDGES,
    KEPT_IDS,
    KEPT_PROPERTIES,
    OPEN_EDGES,
    READ_PROPERTIES,
    SHARED_IDS,
    TEXT_PROPERTIES,
)
from graftwork.graph.store import Store
from graftwork.search.scope import moment
from graftwork.search.walk import edge_type
from graftwork.text.passages import split

WRITTEN = "written"
"""The group of these owners. Nothing prunes it."""
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
MOST_CHARACTERS = 200_000
LONGEST_ID = 300


class Written(TypedDict):
    id: str
    status: Literal["added", "updated", "removed"]


def checked(properties: Props | str | None, allowed: Collection[str] = ()) -> Props:
    """As an object of plain JSON values, without what Graftwork keeps for itself."""
    try:
        text = properties if isinstance(properties, str) else orjson.dumps(properties or {}).decode()
        props = orjson.loads(text.strip() or "{}")
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        raise UsageError(f"properties are not valid JSON: {error}") from error
    if not isinstance(props, dict):
        raise UsageError("properties must be a JSON object")
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"properties hold at most {MOST_CHARACTERS:,} characters; ingest a longer text as a document")
    for key, value in props.items():
        _check_property(key, value, allowed)
    if props.get("published_at") is not None:
        props["published_at"] = moment("published_at", str(props["published_at"]))
    return {key: clean(value) if isinstance(value, str) else value for key, value in props.items()}


def _check_property(key: str, value: object, allowed: Collection[str]) -> None:
    if not NAME.fullmatch(key):
        raise UsageError(f"the property {key!r} must be named with letters, digits and _, starting with a letter")
    if key in KEPT_PROPERTIES and key not in allowed:
        raise UsageError(f"Graftwork sets the property {key} itself; choose another name")
    if key in {*TEXT_PROPERTIES, "description", "tier"} and not isinstance(value, str | None):
        raise UsageError(f"the property {key} must be text")


def add_node(engine: Engine, id: str, node_type: str, props: Props) -> Written:
    """Make a node, or add to one that exists. None removes a property that was written here."""
    store = engine.store
    if id != id.strip() or not id.isprintable() or len(id) > LONGEST_ID:
        raise UsageError(f"node_id must be one line of at most {LONGEST_ID} characters, with no space at either end")
    old = store.node(id)
    owner = store.owners([id]).get(id)
    label = _label(node_type, old)
    if old and not (owner and owner.group == WRITTEN) and id.partition(":")[0] not in SHARED_IDS:
        store.atomically(lambda: _annotate(store, id, props))
        return Written(id=id, status="updated")
    patch = _own_patch(engine, old or _new(id, label), props)

    def write() -> bool:
        if store.node(id) != old:
            return False
        save(engine, patch)
        return True

    if not store.atomically(write):  # the model ran outside the transaction, and another writer got in between
        return add_node(engine, id, node_type, props)
    return Written(id=id, status="updated" if old else "added")


def _label(node_type: str, old: Node | None) -> str:
    label = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\s_-]+", node_type))
    known = {name.casefold(): name for name in (*GUARDED_LABELS, *INGESTED_LABELS, "Article", *SHARED_IDS.values())}
    label = known.get(label.casefold(), label) or (old.label if old else "")
    if not NAME.fullmatch(label):
        raise UsageError("node_type must be a name of letters and digits, such as Decision")
    if old and old.label.casefold() != label.casefold():
        raise UsageError(f"{old.id} exists and is a {old.label}, not a {label}; choose another node_id")
    if label in GUARDED_LABELS:
        way = "use the action store_memory" if label == "Memory" else "it is kept by Graftwork's own tools"
        raise UsageError(f"add_node cannot write a {label}: {way}")
    return label


def _new(id: str, label: str) -> Node:
    start, colon, rest = id.partition(":")
    if label in INGESTED_LABELS:
        raise UsageError(f"a {label} comes from an ingest; choose another node_type")
    if KEPT_IDS.match(id) or (colon and SHARED_IDS.get(start, label) != label):
        raise UsageError(f"ids that start with {start}: are Graftwork's own; choose another node_id")
    return Node(id, label, {"name": rest if start in SHARED_IDS and rest else id})


def _own_patch(engine: Engine, old: Node, props: Props) -> Patch:
    """A shared concept or person becomes the writer's own, so that it stays when its last item goes."""
    if "aliases" in props and not isinstance(props["aliases"], list | None):
        raise UsageError("the property aliases must be a list")
    node = old.with_props(props | {"written_by": engine.actor.subject})
    untitled = old.name == old.id and not props.get("name")
    node = node.with_props({"name": (untitled and props.get("title")) or node.props.get("name") or old.name})
    node.props.setdefault("created_at", clock.now())
    passages = embedded(engine, node.id, KNOWLEDGE, node.name, _searchable_text(node))
    return Patch(node.id, group=WRITTEN, nodes=[node], passages=passages)


def _searchable_text(node: Node) -> str:
    values = []
    for key, value in node.props.items():
        if key not in ("name", "written_by", "created_at"):
            values += value if isinstance(value, list) else [value]
    return "\n".join(value for value in values if isinstance(value, str) and value != node.name)


def _annotate(store: Store, id: str, props: Props) -> None:
    node = store.node(id)
    ours = set(tables.ANNOTATIONS.get(store, id) or ())
    if not node:
        raise NotFound(f"no node has the id {id!r}")
    changes = {key: value for key, value in props.items() if value != node.props.get(key)}
    if taken := sorted(changes.keys() & ({*node.props, *READ_PROPERTIES} - ours)):
        raise UsageError(f"the {taken[0]} of {id} comes from its source; add a property of another name, such as note")
    if changes:
        tables.ANNOTATIONS.put(store, {id: sorted({*ours, *changes})})
        store.update({id: changes}, pin=True)


def add_edge(engine: Engine, source: str, target: str, rel_type: str, props: Props) -> Written:
    store = engine.store
    type = edge_type(rel_type)
    if not NAME.fullmatch(type):
        raise UsageError("rel_type must be a name of letters, digits and _, such as RELATES_TO")
    if taken := sorted(props.keys() & {"alias", "rank"}):
        raise UsageError(f"Graftwork sets an edge's {taken[0]} itself; choose another name")
    id = _edge_id(source, type, target)

    def write() -> Written:
        nodes = store.nodes([source, target])
        if missing := [end for end in (source, target) if end not in nodes]:
            raise NotFound(f"no node has the id {missing[0]!r}; add it first, or look it up with findNodesByName")
        _check_edge(nodes[source], type, nodes[target])
        old = [edge for edge in store.edges([source], "out", [type]) if edge.target == target]
        before = old[0].props if old else None
        merged = {key: value for key, value in ((before or {}) | props).items() if value is not None}
        store.apply([Patch(id, group=WRITTEN, edges=[Edge(source, type, target, merged or None)])])
        return Written(id=id, status="updated" if old else "added")

    return store.atomically(write)


def remove_edge(store: Store, source: str, target: str, rel_type: str) -> Written:
    """An edge that an ingest also wrote stays, as that ingest's."""
    id = _edge_id(source, edge_type(rel_type), target)
    if not store.owners([id]):
        raise NotFound(f"no {edge_type(rel_type)} edge from {source} to {target} was written with add_edge")
    store.apply([Patch(id)])
    return Written(id=id, status="removed")


def _edge_id(source: str, type: str, target: str) -> str:
    return f"edge:{digest(source, type, target)}"


def _check_edge(source: Node, type: str, target: Node) -> None:
    guarded = GUARDED_LABELS - {"Memory"}
    if type in KEPT_EDGES or source.label in guarded:
        raise UsageError(f"a {type} edge from a {source.label} is kept by Graftwork's own tools")
    if target.label in guarded and type not in OPEN_EDGES:
        raise UsageError(f"an edge to a {target.label} must be one of {', '.join(OPEN_EDGES)}")
    if type in CODE_EDGES and (source.label in CODE_LABELS) != (target.label in CODE_LABELS):
        raise UsageError(f"{type} joins code to code; for anything else use one of {', '.join(OPEN_EDGES)}")


def embedded(engine: Engine, id: str, space: str, title: str, text: str) -> list[Passage]:
    from graftwork.classifiers.reading import model_input
    from graftwork.classifiers.vectors import pack

    pieces = split(text)
    vectors = engine.embedder.embed([model_input(title, piece) for piece, _ in pieces])
    return [
        Passage(id, seq, space, title, piece, place, vector=pack(vectors[seq]))
        for seq, (piece, place) in enumerate(pieces)
    ]


def save(engine: Engine, patch: Patch) -> None:
    """Within a transaction."""
    engine.claim_embedder()
    engine.store.apply([patch])
