from typing_extensions import TypedDict

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution import decisions
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.tool import Limit, tool


class Entry(TypedDict):
    id: str
    record_id: str | None
    name: str
    evolution_potential: float


class Inbox(TypedDict):
    items: list[Entry]
    truncated: bool


@tool()
def inbox(engine: Engine, limit: Limit = 10) -> Inbox:
    """List unreviewed items of any score, most promising first."""
    verdicts.refresh(engine)
    reviewed = decisions.latest(engine.store)
    nodes = engine.store.select(
        verdicts.SCORED.having("skipped", "missing"), "-evolution_potential", limit + len(reviewed) + 1
    )
    items = [
        Entry(
            id=n.id, record_id=n.props.get("record_id"), name=n.name, evolution_potential=n.props["evolution_potential"]
        )
        for n in nodes
        if n.id not in reviewed
    ]
    return Inbox(items=items[:limit], truncated=len(items) > limit)
