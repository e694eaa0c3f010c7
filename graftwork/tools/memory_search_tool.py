import time

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.search.hits import Few, Hit, Timed, best_first, timed
from graftwork.search.memories import COMPANION, Companion, recall
from graftwork.search.modes import MODES
from graftwork.search.scope import EVERYTHING

KNOWLEDGE_WEIGHT = 0.6
"""The least that a memory's importance and age leave of its score, so that a memory wins among equals."""


@tool(name="MemorySearchTool")
def memory_search_tool(
    engine: Engine,
    query: Text,
    companion_id: Companion = COMPANION,
    max_results: Few = 10,
    search_knowledge_base: bool = True,
) -> Timed:
    """Recall a companion's memories by meaning, words and links, ranked by relevance, importance and age.

    Args:
        query: What to recall.
        companion_id: Whose memories to search. Another companion's are never given.
        max_results: The most hits to give.
        search_knowledge_base: Also give hits from the stored sources and code. A memory's content_type is memory.
    """
    start = time.perf_counter()
    found: list[Hit] = recall(engine, companion_id, query, max_results)
    if search_knowledge_base:
        known = MODES["hybrid"](engine, query, EVERYTHING, max_results + 1)["results"]
        found += [hit | {"score": round(KNOWLEDGE_WEIGHT * hit["score"], 4)} for hit in known]
    return timed(query, best_first(found), max_results, time.perf_counter() - start)
