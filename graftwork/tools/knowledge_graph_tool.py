import time
from typing import Annotated, Literal

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Limit, Text, tool
from graftwork.graph.model import Direction
from graftwork.search.entities import called
from graftwork.search.exploration import by_name
from graftwork.search.hits import Step
from graftwork.search.walk import walk

DIRECTIONS: dict[str, Direction] = {"both": "both", "outgoing": "out", "incoming": "in"}


class Entity(TypedDict):
    id: str
    name: str
    type: str
    depth: int


class Subgraph(TypedDict):
    entity: str
    entities: list[Entity]
    relationships: list[Step]
    truncated: bool
    latency_ms: float


@tool(name="KnowledgeGraphTool")
def knowledge_graph_tool(
    engine: Engine,
    entity: Text,
    depth: Annotated[int, Interval(ge=1, le=5)] = 1,
    relationship_types: list[Text] | None = None,
    direction: Literal["both", "outgoing", "incoming"] = "both",
    limit: Limit = 30,
) -> Subgraph:
    """Traverse the relationships around a named entity, to some depth, and give the entities and edges found. The
    entity itself comes first, at depth 0; there are none if nothing has that name.

    Args:
        entity: The name or id of a concept, person, item or symbol.
        depth: How many edges away to go.
        relationship_types: Only along edges of these types, such as CALLS or ABOUT.
        direction: Which way to follow edges.
        limit: The most entities to give besides the start.
    """
    start = time.perf_counter()
    store = engine.store
    starts = called(store, [entity]) or by_name(store, entity, 1)
    ids = [node.id for node in starts]
    around = walk(store, ids, depth, limit, direction=DIRECTIONS[direction], types=relationship_types or ())
    # The edges that reach each entity come first, so that a cut never strands one.
    edges = list({edge[:3]: edge for edge in [*(around.paths[id][-1] for id in around.nodes), *around.edges]}.values())
    return Subgraph(
        entity=entity,
        entities=[
            Entity(id=node.id, name=node.name, type=node.label, depth=len(around.paths[node.id]))
            for node in (*starts, *around.nodes.values())
        ],
        relationships=[Step(source=edge.source, type=edge.type, target=edge.target) for edge in edges[: 2 * limit]],
        truncated=around.truncated or len(edges) > 2 * limit,
        latency_ms=round(1000 * (time.perf_counter() - start), 1),
    )
