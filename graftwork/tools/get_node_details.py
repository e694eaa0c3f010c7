from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.search.exploration import NodeView, graph_ids, require


class Details(NodeView):
    knowledgeGraphName: str | None


@tool(name="getNodeDetails")
def get_node_details(engine: Engine, nodeId: Text) -> Details:
    """Read one node by its id, with all of its properties and its whole text.

    Args:
        nodeId: The node's id, from a search or findNodesByName.
    """
    node = require(engine.store, nodeId)
    graph_id = graph_ids(engine.store, [node])[node.id]
    graph = engine.store.node(graph_id) if graph_id else None
    return Details(
        id=node.id,
        name=node.name,
        type=node.label,
        knowledgeGraphId=graph_id,
        knowledgeGraphName=graph.name if graph else None,
        properties=node.props,
    )
