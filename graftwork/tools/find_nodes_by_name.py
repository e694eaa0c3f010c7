from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.search.exploration import NodeView, by_name, views

MOST = 10


class Nodes(TypedDict):
    nodes: list[NodeView]
    truncated: bool


@tool(name="findNodesByName")
def find_nodes_by_name(engine: Engine, name: Text) -> Nodes:
    """Look up nodes by their name or a part of it, in any case: a function, file, concept, person or title. Gives up
    to 10, best first, with the ids that the other exploration tools take.

    Args:
        name: The name, or a part of it.
    """
    nodes = by_name(engine.store, name, MOST + 1)
    return Nodes(nodes=views(engine.store, nodes[:MOST]), truncated=len(nodes) > MOST)
