from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.search.exploration import require
from graftwork.search.hits import Short
from graftwork.search.walk import walk


class Neighbors(TypedDict):
    neighbors: list[str]
    truncated: bool


@tool(name="getNeighborsByNodeId")
def get_neighbors_by_node_id(
    engine: Engine, nodeId: Text, edgeType: Short | None = None, limit: Limit = 100
) -> Neighbors:
    """List the ids of the nodes that are directly connected to a node, in either direction.

    Args:
        nodeId: The node's id.
        edgeType: Only along edges of this type, such as CALLS or ABOUT.
        limit: The most ids to give.
    """
    around = walk(engine.store, [require(engine.store, nodeId).id], 1, limit, types=[edgeType] if edgeType else [])
    return Neighbors(neighbors=list(around.nodes), truncated=around.truncated)
