"""Where an item came from, and whether its words may be quoted."""

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.evolution.shapes import Origin
from graftwork.graph.model import Node
from graftwork.pipeline.candidates.release_dates import date_at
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


def date_of(item: Node, claim: ClaimVerdict) -> str | None:
    """An entry of a changelog is as old as its release, whenever the file was last written."""
    text = item.props.get("text", "")
    is_in_place = bool(claim["quote"]) and text.startswith(claim["quote"], claim["start"])
    return (date_at(text, claim["start"]) if is_in_place else None) or origin(item)["date"]


def is_quotable(item: Node, quote: str) -> bool:
    """Whether these are the item's own words, exactly."""
    own = item.props.get("text", ""), item.props.get("title", "")
    return bool(quote) and not is_relayed(item) and any(quote in text for text in own)
