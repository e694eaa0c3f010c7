from typing_extensions import TypedDict

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution.decisions import Choice, decide
from graftwork.pipeline.tool import Text, tool


class Reviewed(TypedDict):
    item: str
    status: str


@tool(["write"])
def review(engine: Engine, id: Text, decision: Choice, reason: str = "") -> Reviewed:
    """Accept or dismiss an idea or an item, or mark it implemented. The classifier learns from it.

    Args:
        id: An idea's or item's id, or a unique start of one.
    """
    item, status = decide(engine.store, id, decision, reason)
    return Reviewed(item=item, status=status)
