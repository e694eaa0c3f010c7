"""Lists of items with their verdicts, as the inbox and the skipped items are shown."""

from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.graph.model import Node, Where
from graftwork.pipeline.patches import opening
from graftwork.pipeline.scoring import verdicts
from graftwork.pipeline.scoring.scored import leading

EXCERPT = 200


class Entry(TypedDict):
    id: str
    record_id: str | None
    name: str
    source: str
    published_at: str | None
    evolution_potential: float
    relevance: float
    importance_score: float
    claim: str | None
    """The name of its best claim."""
    reason: str
    excerpt: str


class Entries(TypedDict):
    items: list[Entry]
    truncated: bool


def listed(engine: Engine, wanted: Where, order: str, limit: int) -> Entries:
    store = engine.store
    verdicts.refresh(engine)
    found = leading(store, wanted, limit + 1, order=order)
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
        relevance=props.get("relevance", 0.0),
        claim=props["claims"][0]["name"] if props.get("claims") else None,
        importance_score=props.get("importance_score", 0.0),
        reason=props.get("evolution_reasoning", ""),
        excerpt=opening(props["text"], EXCERPT),
    )
