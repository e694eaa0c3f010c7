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
    if not (claim["quote"] and text.startswith(claim["quote"], claim["start"])):  # it has moved, or is only a title
        quote = claim["quote"] or item.props.get("title", "")
        return [cite(item, quote)] if is_quotable(item, quote) else []
    found = []
    for start, end in (claim["context"], *sorted(claim["support"])):
        quote = text[start:end]
        if is_quotable(item, quote):
            line = text.count("\n", 0, start) + 1
            sections = [] if found else claim["headings"][1:]
            place = _place(quote, sections, passages, line) if claim["key"] or len(passages) > 1 else ""
            found.append(cite(item, quote, place) | {"line": line})
    return found


def cite(item: Node, quote: str, place: str = "") -> Evidence:
    known = origin(item)
    return Evidence(item=item.id, quote=quote, source=known["source"], date=known["date"], place=place)


def _place(quote: str, sections: Sequence[str], passages: Sequence[Passage], line: int) -> str:
    around = next((passage.place for passage in passages if quote[:40] in passage.text), "")
    if around.startswith(NUMBERED_PLACES):
        return around
    return " › ".join(sections[-2:]) or f"line {line}"
