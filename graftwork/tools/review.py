from typing import Literal

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import Text, tool
from graftwork.pipeline.candidates.decisions import Seen, decide
from graftwork.pipeline.candidates.shapes import Status


class Reviewed(TypedDict):
    id: str
    item: str
    name: str
    status: Status | None
    """Null when an undo leaves the item with no candidate."""


@tool(["write"])
def review(
    engine: Engine,
    id: Text,
    decision: Literal["accept", "dismiss", "implemented", "undo"],
    reason: str = "",
    seen: Seen | None = None,
) -> Reviewed:
    """Accept or dismiss an idea or an item, or mark it implemented. The classifier learns from it, and the decision
    holds for later reposts.

    Args:
        id: An idea's id, or a unique start of one. An item's id stands for its best idea.
        decision: `undo` takes back the last decision; the record keeps both.
        reason: Why, for the record.
        seen: The status that you last saw. If the idea has been decided otherwise since, the call is refused.
    """
    actor = engine.actor
    delegated = bool(actor.run) or (actor.remote and "admin" not in actor.rights)
    item, candidate = decide(engine.store, id, decision, reason, delegated, seen)
    if candidate is None:
        return Reviewed(id=item.id, item=item.id, name=item.name, status=None)
    return Reviewed(id=candidate.id, item=item.id, name=candidate.props["name"], status=candidate.status)
