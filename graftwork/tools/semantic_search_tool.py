import time
from typing import Annotated

from annotated_types import Interval

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.errors import UsageError
from graftwork.graph.model import KNOWLEDGE
from graftwork.search import hybrid
from graftwork.search.hits import SPARE, Few, Timed, hits, timed
from graftwork.search.modes import NO_VECTORS
from graftwork.search.scope import scope_of


@tool(name="SemanticSearchTool")
def semantic_search_tool(
    engine: Engine,
    query: Text,
    limit: Few = 10,
    min_score: Annotated[float, Interval(ge=0, le=1)] = 0.5,
    sources: list[Text] | None = None,
) -> Timed:
    """Find passages by meaning alone, whatever their wording, and keep those above a similarity score.

    Args:
        query: A question or a description.
        limit: The most hits to give.
        min_score: From 0 to 1. At 0.5 a text is on the query's subject; at 1 it is the same text.
        sources: Only from these sites, URL starts, files or folders; or of these kinds, such as research_paper.
    """
    start = time.perf_counter()
    scope = scope_of(engine, sources=sources)
    if not hybrid.has_vectors(engine) and engine.store.unembedded(1, [KNOWLEDGE]):
        raise UsageError(NO_VECTORS)
    matches = hybrid.semantic(engine, query, scope.spaces, limit + SPARE, scope.where)
    found = [hit for hit in hits(engine.store, matches) if hit["score"] >= min_score]
    return timed(query, found, limit, time.perf_counter() - start)
