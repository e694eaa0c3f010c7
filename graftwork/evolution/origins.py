"""Where an item came from, and whether its words may be quoted."""

from graftwork.evolution.shapes import Origin
from graftwork.graph.model import Node
from graftwork.pipeline.patches import is_relayed


def origin(item: Node) -> Origin:
    date = item.props.get("published_at")
    return Origin(
        item=item.id,
        name=" ".join(item.name.split()),
        source=str(item.props.get("url") or item.props.get("source", "")),
        author=str(item.props.get("author", "")) or None,
        date=str(date).partition("T")[0] if date and str(date)[:4].isdigit() else date and str(date),
        relayed=is_relayed(item),
    )


def is_quotable(item: Node, quote: str) -> bool:
    """Whether these are the item's own words, exactly."""
    own = item.props.get("text", ""), item.props.get("title", "")
    return bool(quote) and not is_relayed(item) and any(quote in text for text in own)
