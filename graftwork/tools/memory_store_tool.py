from typing import Annotated

from annotated_types import Len

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.search.memories import COMPANION, Companion, Importance, Origin, Stored, remember
from graftwork.search.writing import MOST_CHARACTERS


@tool(["write"], name="MemoryStoreTool")
def memory_store_tool(
    engine: Engine,
    content: Annotated[str, Len(1, MOST_CHARACTERS)],
    companion_id: Companion = COMPANION,
    importance: Importance = 5,
    tags: Annotated[list[Annotated[str, Len(0, 100)]], Len(0, 50)] | None = None,
    source: Origin = "agent",
) -> Stored:
    """Remember a fact, preference or decision for later. Storing the same words again updates that memory.

    Args:
        content: What to remember, in words that stand on their own.
        companion_id: Whose memory it is. No other companion recalls it.
        importance: From 1 to 10. Higher ranks first among equally relevant memories.
        tags: Further words to find it by.
        source: Where it came from.
    """
    return remember(engine, content, companion_id, importance, tags, source, {})
