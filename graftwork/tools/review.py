from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.pipeline.candidates.decisions import decide
from graftwork.pipeline.candidates.shapes import Status
from graftwork.pipeline.patches import candidate_id


class Reviewed(TypedDict):
    id: str
    item: str
    name: str
    status: Status | None
    """Null when an undo leaves the item with no candidate."""


@tool(["write"])
def review(
    engine: Engine, id: Text, decision: Literal["accept", "dismiss", "implemented", "undo"], reason: str = ""
) -> Reviewed:
    """Accept or dismiss an idea or an item, or mark it implemented. The classifier learns from it, and the decision
    holds for later reposts.

    Args:
        id: An idea's or item's id, or a unique start of one.
        decision: `undo` takes back the last decision; the record keeps both.
        reason: Why, for the record.
    """
    item, status = decide(engine.store, id, decision, reason)
    return Reviewed(id=candidate_id(item.id) if status else item.id, item=item.id, name=item.name, status=status)
