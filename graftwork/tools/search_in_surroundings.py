from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.search.exploration import Neighbor, NodeView, require, surroundings, views
from graftwork.search.hits import Short
from graftwork.search.scope import stored_labels


class Surroundings(TypedDict):
    mainNode: NodeView
    neighbors: list[Neighbor]
    truncated: bool


@tool(name="searchInSurroundings")
def search_in_surroundings(
    engine: Engine,
    nodeId: Text,
    query: Short | None = None,
    nodeType: Short | None = None,
    edgeType: Short | None = None,
    k: Literal[1, 2, "1", "2"] = 1,
    limit: Limit = 10,
) -> Surroundings:
    """Search among the nodes within one or two hops of a node. Name matches come first, then those whose properties
    hold most of the query's words.

    Args:
        nodeId: The id of the node in the middle.
        query: Words to look for. Without it, the nearest nodes are listed.
        nodeType: Only nodes of this type, such as Function or Article.
        edgeType: Only along edges of this type.
        k: Hops. At 1, each neighbour names the edges that join it to the main node.
        limit: The most neighbours to give.
    """
    store = engine.store
    start = require(store, nodeId)
    labels = stored_labels(store, [nodeType] if nodeType else [])
    types = [edgeType] if edgeType else []
    neighbors, truncated = surroundings(store, start, (query or "").strip(), labels, types, int(k), limit)
    return Surroundings(mainNode=views(store, [start])[0], neighbors=neighbors, truncated=truncated)
