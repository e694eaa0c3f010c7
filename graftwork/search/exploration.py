"""Nodes as the exploration tools show them."""

from collections.abc import Collection, Sequence
from typing import Any, NotRequired, cast

import orjson
from typing_extensions import TypedDict

from graftwork.core.project import PROJECT_ID
from graftwork.errors import NotFound
from graftwork.graph.model import ANY, CODE_LABELS, Edge, Node, Where, where
from graftwork.graph.store import Store
from graftwork.search.walk import edge_type, is_listed, other_end, walk
from graftwork.search.wording import telling

GRAPHS = where("Repository", "KnowledgePack")
SHORT = 200
SCORING = ("profile_version", "evolution_reasoning", "matching_kg_topics", "source_quality", "is_permanent")
"""Left out of a node in a list."""
SURROUNDINGS = 500


class NodeView(TypedDict):
    id: str
    name: str
    type: str
    knowledgeGraphId: str | None
    properties: dict[str, Any]
    truncated: NotRequired[bool]


class Neighbor(NodeView):
    edgesToCandidate: NotRequired[list[str]]
    edgesFromCandidate: NotRequired[list[str]]


def require(store: Store, id: str) -> Node:
    if node := store.node(id):
        return node
    raise NotFound(f"no node has the id {id!r}; findNodesByName gives ids")


def graph_ids(store: Store, nodes: Collection[Node]) -> dict[str, str | None]:
    """The project, repository or pack that each node is part of, if any."""
    ids = [node.id for node in nodes]
    # Of a node's several claims, the last that names a graph holds.
    claims = [(node.id, PROJECT_ID) for node in nodes if node.label in CODE_LABELS]
    claims += [(edge.target, edge.source) for edge in store.edges(ids, "in", ["CONTAINS"], 3)]
    claims += [(id, owner.group) for id, owner in store.owners(ids).items()]
    claims += zip(ids, ids, strict=True)
    found = store.select(GRAPHS.having("id", "in", [graph for _, graph in claims]), fields=["name"])
    graphs = {node.id for node in found}
    return dict.fromkeys(ids) | {id: graph for id, graph in claims if graph in graphs}


def views(store: Store, nodes: Sequence[Node]) -> list[NodeView]:
    """For a list: long values are cut short."""
    graphs = graph_ids(store, nodes)
    shown = []
    for node in nodes:
        whole = {key: value for key, value in node.props.items() if key not in ("name", *SCORING)}
        short = {key: shortened(value) for key, value in whole.items()}
        view = NodeView(id=node.id, name=node.name, type=node.label, knowledgeGraphId=graphs[node.id], properties=short)
        if short != whole:
            view["truncated"] = True
        shown.append(view)
    return shown


def shortened(value: Any, length: int = SHORT) -> Any:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return value if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def by_name(store: Store, name: str, limit: int, where: Where = ANY) -> list[Node]:
    """Names that start with it come before those that hold it, and shorter before longer."""
    listed = where.having("skipped", "missing").having("companion_id", "missing")
    return store.search_name(" ".join(name.split()), listed, limit)


def surroundings(
    store: Store, start: Node, query: str, labels: tuple[str, ...], types: Sequence[str], hops: int, limit: int
) -> tuple[list[Neighbor], bool]:
    """The best matches near a node, and whether there may be more."""
    around = walk(store, [start.id], hops, SURROUNDINGS, types=types)
    ids = [id for id, node in around.nodes.items() if not labels or node.label in labels]
    edges = around.edges
    if around.truncated and (query or labels):
        likely = by_name(store, query, 5 * limit, Where(labels)) if query else _listed(store, Where(labels))
        beyond = _edges_with(store, start.id, likely, types)
        ids = list(dict.fromkeys([*ids, *(other_end(edge, start.id) for edge in beyond)]))
        edges = list({edge[:3]: edge for edge in [*edges, *beyond]}.values())
    found = _fitting(store, ids, query, limit)
    neighbors = cast(list[Neighbor], views(store, found[:limit]))
    if hops == 1:
        for neighbor in neighbors:
            neighbor["edgesToCandidate"] = _types_between(edges, start.id, neighbor["id"])
            neighbor["edgesFromCandidate"] = _types_between(edges, neighbor["id"], start.id)
    return neighbors, around.truncated or len(found) > limit


def _fitting(store: Store, ids: Sequence[str], query: str, limit: int) -> list[Node]:
    """Those that fit the query, best first. With no query, the first few in their order."""
    nodes = store.nodes(ids if query else ids[: limit + 1])
    found = [nodes[id] for id in ids if id in nodes]
    if not query:
        return found
    fits = {node.id: _fit(node, query) for node in found}
    return sorted((node for node in found if any(fits[node.id])), key=lambda node: fits[node.id], reverse=True)


def _types_between(edges: Sequence[Edge], source: str, target: str) -> list[str]:
    return [edge.type for edge in edges if edge.source == source and edge.target == target]


def _listed(store: Store, where: Where) -> list[Node]:
    return list(filter(is_listed, store.select(where, limit=SURROUNDINGS, fields=["name", "skipped"])))


def _edges_with(store: Store, hub: str, nodes: Sequence[Node], types: Sequence[str]) -> list[Edge]:
    """Asked from the other end, since a hub has too many edges to read."""
    edges = store.edges([n.id for n in nodes if n.id != hub], "both", [edge_type(t) for t in types], SURROUNDINGS)
    return [edge for edge in edges if hub in (edge.source, edge.target)]


def _fit(node: Node, query: str) -> tuple[bool, bool, int]:
    """Whether the name is the query, whether it holds it, and how many of its words the properties hold."""
    wanted = " ".join(query.casefold().split())
    name = node.name.casefold()
    text = " ".join(str(value) for key, value in node.props.items() if key not in SCORING).casefold()
    return name == wanted, wanted in name, sum(word in text for word in telling(query))
