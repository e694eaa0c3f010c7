"""Lists of items with their verdicts, as the inbox and the skipped items are shown."""

from collections.abc import Collection

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.graph.model import Node, Where
from graftwork.pipeline.patches import opening
from graftwork.pipeline.scoring import verdicts

EXCERPT = 200
MOST_ROUNDS = 20


class Entry(TypedDict):
    id: str
    record_id: str | None
    name: str
    source: str
    published_at: str | None
    evolution_potential: float
    importance_score: float
    reason: str
    excerpt: str


class Entries(TypedDict):
    items: list[Entry]
    truncated: bool


def listed(engine: Engine, wanted: Where, order: str, limit: int, without: Collection[str] = ()) -> Entries:
    """Each entry has the current profile's verdict. A new verdict can move an item, so the list is drawn again."""
    store = engine.store
    verdicts.refresh(engine)
    for _ in range(MOST_ROUNDS):
        found = verdicts.leading(store, wanted, 2 * limit, without, order)
        if verdicts.up_to_date(engine, found) == found:
            break
    nodes = store.nodes([node.id for node in found[:limit]])
    return Entries(items=[entry(nodes[n.id]) for n in found[:limit] if n.id in nodes], truncated=len(found) > limit)


def entry(item: Node) -> Entry:
    props = item.props
    return Entry(
        id=item.id,
        record_id=props.get("record_id"),
        name=item.name,
        source=props.get("url") or props["source"],
        published_at=props.get("published_at"),
        evolution_potential=props.get("evolution_potential", 0.0),
        importance_score=props.get("importance_score", 0.0),
        reason=props.get("evolution_reasoning", ""),
        excerpt=opening(props["text"], EXCERPT),
    )
