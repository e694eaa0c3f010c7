from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.search.memories import COMPANION, Companion, Stats, stats


@tool(name="MemoryStatsTool")
def memory_stats_tool(engine: Engine, companion_id: Companion = COMPANION) -> Stats:
    """Report how many memories a companion has, by source, tier and tag, and whether recall is healthy.

    Args:
        companion_id: Whose memories to count.
    """
    return stats(engine, companion_id)
