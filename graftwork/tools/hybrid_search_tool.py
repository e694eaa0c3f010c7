import time
from typing import Annotated

from annotated_types import Interval

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.errors import UsageError
from graftwork.search.entities import weighted
from graftwork.search.hits import Few, Timed, timed

Weight = Annotated[float, Interval(ge=0, le=1)]


@tool(name="HybridSearchTool")
def hybrid_search_tool(
    engine: Engine,
    query: Text,
    semantic_weight: Weight = 0.7,
    graph_weight: Weight = 0.3,
    entity_boost: list[Text] | Annotated[float, Interval(ge=0, le=100)] | None = None,
    limit: Few = 10,
) -> Timed:
    """Search by meaning and by the graph together, with a weight for each: hits rise when they are linked to the
    concepts, people or symbols that the query names.

    Args:
        query: A question or a description.
        semantic_weight: The weight of likeness in meaning.
        graph_weight: The weight of links to the named entities.
        entity_boost: Names of entities that count double; or a number that multiplies the graph's weight.
        limit: The most hits to give.
    """
    if not semantic_weight + graph_weight:
        raise UsageError("HybridSearchTool: semantic_weight and graph_weight cannot both be 0")
    start = time.perf_counter()
    favoured = entity_boost if isinstance(entity_boost, list) else []
    graph = graph_weight * (entity_boost if isinstance(entity_boost, int | float) else 1)
    found = weighted(engine, query, limit, semantic_weight, graph, favoured)
    return timed(query, found, limit, time.perf_counter() - start)
