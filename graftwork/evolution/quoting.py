"""An item's own words as evidence, with their place in the source."""

from collections.abc import Sequence

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.evolution.origins import is_quotable, origin
from graftwork.evolution.shapes import Evidence
from graftwork.graph.model import Node, Passage

NUMBERED_PLACES = "page ", "cell "


def evidence_of(item: Node, claim: ClaimVerdict, passages: Sequence[Passage]) -> list[Evidence]:
    """The claim with the sentences that explain it. Nothing if the item no longer says it, or was relayed."""
    text = item.props.get("text", "")
    quote = claim["quote"] or item.props.get("title", "")
    start = text.find(quote)
    if claim["quote"] and text.startswith(quote, claim["start"]):
        start, end = claim["context"]
        quote = text[start:end]
    if not is_quotable(item, quote):
        return []
    line = text.count("\n", 0, max(0, start)) + 1
    return [cite(item, quote, _place(claim, passages, line)) | {"line": line}]


def cite(item: Node, quote: str, place: str = "") -> Evidence:
    known = origin(item)
    return Evidence(item=item.id, quote=quote, source=known["source"], date=known["date"], place=place)


def _place(claim: ClaimVerdict, passages: Sequence[Passage], line: int) -> str:
    opening = claim["quote"][:40]
    around = next((passage.place for passage in passages if opening in passage.text), "")
    if around.startswith(NUMBERED_PLACES):
        return around
    if sections := claim["headings"][1:]:
        return " › ".join(sections[-2:])
    if around and not around.startswith("line "):
        return around
    return f"line {line}" if claim["key"] or len(passages) > 1 else ""
