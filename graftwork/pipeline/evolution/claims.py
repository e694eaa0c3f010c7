"""What an item claims, in its own words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.vectors import Vectors, unit, unpack
from graftwork.pipeline.evolution.origins import is_quotable, origin
from graftwork.pipeline.evolution.shapes import Evidence
from graftwork.pipeline.graph.model import Node, Passage

WHOLE = 600
"""A text up to this long is quoted whole, and a longer one in about as many characters."""
SECOND_BEST = 0.25
"""A further sentence is quoted only if it scores within this of the best."""
BREAK = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bal\.)(?<!\bvs\.)(?<!\b[A-Z]\.)\s+(?=[^a-z])"
    r"|(?<=[。！？])|\n\s*\n|\n(?=\s*(?:[-*•#|]|\d+\.) )"
)
PROPOSES = re.compile(
    r"\b(?:propos|introduc|we (?:present|show|find|found)|instead|rather than|replac|reduc|improv|avoid|outperform|"
    r"faster|speeds? up|should|adds?\b|allows?\b)|\d\s?(?:%|[x×]\b)",
    re.IGNORECASE,
)
NOT_PROSE = re.compile(r"^\s*(?:#|\||```|\.\. |>>>|\$ )|:\s*$")


def gist(passages: Sequence[Passage], code: Vectors) -> list[Passage]:
    """The opening passage and, of a long text, the one that lies closest to the project's code."""
    others = [passage for passage in passages[1:] if passage.vector]
    if not others or not len(code):
        return list(passages[:1])
    closeness = (unpack([passage.vector or b"" for passage in others]) @ code.T).max(axis=1)
    return [passages[0], others[int(closeness.argmax())]]


def evidence(embedder: Embedder, item: Node, passages: Sequence[Passage]) -> list[Evidence]:
    """The sentences of these passages that say most of what the item is about, and propose something."""
    text = item.props.get("text", "")
    quotes = [(text or item.props.get("title", ""), "")] if len(text) <= WHOLE else _best(embedder, item, passages)
    return [cite(item, quote, place) for quote, place in quotes if is_quotable(item, quote)]


def cite(item: Node, quote: str, place: str = "") -> Evidence:
    known = origin(item)
    return Evidence(item=item.id, quote=quote, source=known["source"], date=known["date"], place=place)


def _best(embedder: Embedder, item: Node, passages: Sequence[Passage]) -> list[tuple[str, str]]:
    text = item.props["text"]
    places = {span: passage.place for passage in reversed(passages) for span in _sentences(text, passage.text)}
    if not places:
        return [(passages[0].text[:WHOLE].rsplit(" ", 1)[0], passages[0].place)] if passages else []
    spans = list({text[start:end]: (start, end) for start, end in sorted(places, reverse=True)}.values())
    sentences = [text[start:end] for start, end in spans]
    vectors = embedder.embed([item.name, *sentences])
    topic = unit(vectors[0] + unit(vectors[1:].mean(axis=0)))
    scores = vectors[1:] @ topic + [0.15 * bool(PROPOSES.search(sentence)) for sentence in sentences]
    chosen: list[tuple[int, int]] = []
    for index in np.argsort(-scores)[:3].tolist():
        if scores[index] >= scores.max() - SECOND_BEST and sum(b - a for a, b in (*chosen, spans[index])) <= WHOLE:
            chosen.append(spans[index])
    runs: list[tuple[int, int, str]] = []
    for start, end in sorted(chosen):
        joins = runs and not text[runs[-1][1] : start].strip()
        first, _, place = runs.pop() if joins else (start, end, places[start, end])
        runs.append((first, end, place))
    return [(text[start:end], place) for start, end, place in runs]


def _sentences(text: str, passage: str) -> Iterator[tuple[int, int]]:
    """Where each whole sentence of prose that reaches into the passage starts and ends. A passage may cut one."""
    first = max(0, text.find(passage))
    last = first + len(passage)
    low, high = max(0, first - WHOLE - 1), min(len(text), last + WHOLE + 1)
    cuts = [low, *(edge for found in BREAK.finditer(text, low, high) for edge in found.span()), high]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        piece = text[start:end]
        if start < last and end > first and 40 <= len(piece) <= WHOLE and not NOT_PROSE.search(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
