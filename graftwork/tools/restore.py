from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.pipeline.candidates.naming import find_idea
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.scoring.listing import Entry, entry


@tool(["write"])
def restore(engine: Engine, id: Text, undo: bool = False) -> Entry:
    """Bring a skipped item into search, the inbox and the concept graph, and keep it there at any score.

    Args:
        id: The item's id, or a unique start of it.
        undo: Take a restore back, so that the item is skipped again if it still scores too low.
    """
    item = find_idea(engine.store, id).item
    if undo:
        verdicts.undo_restore(engine, [item.id])
    else:
        verdicts.restore(engine, [item.id])
    return entry(item)
