"""What an item claims, in its own words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.vectors import Vectors, unit, unpack
from graftwork.evolution.origins import is_quotable, origin
from graftwork.evolution.shapes import Evidence
from graftwork.graph.model import Node, Passage
from graftwork.text.sentences import sentences

WHOLE = 600
"""A text up to this long is quoted whole, and a longer one in about as many characters."""
SECOND_BEST = 0.25
"""A further sentence is quoted only if it scores within this of the best."""
PROPOSES = re.compile(
    r"\b(?:propos|introduces?\b|we (?:present|show|find|found)|instead|rather than|replac|reduc|improv|avoid|"
    r"outperform|faster|speeds? up|should|adds?\b|allows?\b)|\d\s?(?:%|[x×]\b)",
    re.IGNORECASE,
)
LEANS = re.compile(
    r"\(|[a-z]|\d+\. |[-*•] |(?:However|Instead|Notably|Also|But|And|It|They|These|That|For the \w+ \w+)\b"
)
"""The start of a sentence that makes little sense alone."""
HEADING = re.compile(r"\A#+ .*\s+")
NOT_PROSE = re.compile(r"^\s*(?:#|\||```|\.\. |>>>|\$ )|:\s*$|[-=~^*]{4}|```|::")


def gist(passages: Sequence[Passage], code: Vectors) -> list[Passage]:
    """The opening passage and, of a long text, the one that lies closest to the project's code."""
    others = [passage for passage in passages[1:] if passage.vector]
    if not others or not len(code):
        return list(passages[:1])
    closeness = (unpack([passage.vector or b"" for passage in others]) @ code.T).max(axis=1)
    return [passages[0], others[int(closeness.argmax())]]


def evidence(embedder: Embedder, item: Node, passages: Sequence[Passage]) -> tuple[list[Evidence], str]:
    """The sentences of these passages that say most of what the item is about, and the single best of them."""
    text = item.props.get("text") or item.props.get("title", "")
    quotes, headline = _best(embedder, item, text, passages)
    if len(text) <= WHOLE:
        body = HEADING.sub("", text) or text
        quotes, headline = [(body, "")], headline if "title" in item.props else body
    cited = [cite(item, quote, place) for quote, place in quotes if is_quotable(item, quote)]
    return cited, (headline or quotes[0][0]) if cited else ""


def cite(item: Node, quote: str, place: str = "") -> Evidence:
    known = origin(item)
    return Evidence(item=item.id, quote=quote, source=known["source"], date=known["date"], place=place)


def _best(embedder: Embedder, item: Node, text: str, passages: Sequence[Passage]) -> tuple[list[tuple[str, str]], str]:
    places = {span: passage.place for passage in reversed(passages) for span in _prose(text, passage.text)}
    if not places:
        return [(text[:WHOLE].rsplit(" ", 1)[0], "")], ""
    spans = list({text[start:end]: (start, end) for start, end in sorted(places, reverse=True)}.values())
    said = [text[start:end] for start, end in spans]
    vectors = embedder.embed([item.name, *said])
    topic = unit(vectors[0] + unit(vectors[1:].mean(axis=0)))
    scores = vectors[1:] @ topic + [0.15 * (bool(PROPOSES.search(s)) - bool(LEANS.match(s))) for s in said]
    chosen: list[tuple[int, int]] = []
    for index in np.argsort(-scores)[:3].tolist():
        if scores[index] >= scores.max() - SECOND_BEST and sum(b - a for a, b in (*chosen, spans[index])) <= WHOLE:
            chosen.append(spans[index])
    runs: list[tuple[int, int, str]] = []
    for start, end in sorted(chosen):
        joins = runs and not text[runs[-1][1] : start].strip()
        first, _, place = runs.pop() if joins else (start, end, places[start, end])
        runs.append((first, end, place))
    return [(text[start:end], place) for start, end, place in runs], said[int(scores.argmax())]


def _prose(text: str, passage: str) -> Iterator[tuple[int, int]]:
    """Where each whole sentence of prose that reaches into the passage starts and ends. A passage may cut one."""
    first = max(0, text.find(passage))
    last = first + len(passage)
    low, high = max(0, first - WHOLE - 1), min(len(text), last + WHOLE + 1)
    for start, end in sentences(text, low, high):
        if start < last and end > first and 40 <= end - start <= WHOLE and not NOT_PROSE.search(text[start:end]):
            yield start, end
