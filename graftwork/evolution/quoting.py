"""An item's own words as evidence, with their place in the source."""

from collections.abc import Sequence

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.evolution.origins import date_of, is_quotable, origin
from graftwork.evolution.shapes import Evidence
from graftwork.graph.model import Node, Passage
from graftwork.graph.store import Store
from graftwork.pipeline.excerpts import excerpt_in

NUMBERED_PLACES = "page ", "cell "


def evidence_of(store: Store, item: Node, claim: ClaimVerdict) -> list[Evidence]:
    """The claim with the sentences that explain it. Nothing if the item no longer says it, or was relayed."""
    text = item.props.get("text", "")
    if not (claim["quote"] and text.startswith(claim["quote"], claim["start"])):  # it has moved, or is only a title
        quote = claim["quote"] or item.props.get("title", "")
        return [cite(item, quote)] if is_quotable(item, quote) else []
    excerpt = excerpt_in(item.props)
    passages = [] if excerpt else store.passages([item.id], with_vectors=False)
    date = date_of(item, claim)
    found: list[Evidence] = []
    for start, end in (claim["context"], *sorted(claim["support"])):
        quote = text[start:end]
        if not is_quotable(item, quote):
            continue
        line = text.count("\n", 0, start) + 1
        if excerpt:
            line_in_file = excerpt.line_at(text, start)
            evidence = cite(item, quote, excerpt.place(line_in_file))
            evidence["source"] = url_at(item, line_in_file) or evidence["source"]
        else:
            sections = [] if found else claim["headings"][1:]
            place = _place(quote, sections, passages, line) if claim["key"] or len(passages) > 1 else ""
            evidence = cite(item, quote, place)
        found.append(evidence | {"line": line, "date": date})
    return found


def cite(item: Node, quote: str, place: str = "") -> Evidence:
    known = origin(item)
    return Evidence(item=item.id, quote=quote, source=known["source"], date=known["date"], place=place)


def url_at(item: Node, line: int) -> str | None:
    """The address of a line of the file that this item is an excerpt of, if its host has one."""
    url = item.props.get("readme_url" if item.label == "Repository" else "url")
    return f"{url}?plain=1#L{line}" if url else None


def _place(quote: str, sections: Sequence[str], passages: Sequence[Passage], line: int) -> str:
    around = next((passage.place for passage in passages if quote[:40] in passage.text), "")
    if around.startswith(NUMBERED_PLACES):
        return around
    return " › ".join(sections[-2:]) or f"line {line}"
