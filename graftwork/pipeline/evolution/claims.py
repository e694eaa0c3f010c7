"""What an item claims, in its own words."""

import re
from collections.abc import Sequence

import numpy as np

from graftwork.classifiers.embedder import Embedder
from graftwork.classifiers.vectors import Vectors, unit, unpack
from graftwork.pipeline.evolution.origins import is_quotable, origin
from graftwork.pipeline.evolution.shapes import Evidence
from graftwork.pipeline.graph.model import Node, Passage

WHOLE = 600
"""A text up to this long is quoted whole, and a longer one in about as many characters."""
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
    spans = [(passage, start, end) for passage in passages for start, end in _sentences(passage.text)]
    if not spans:
        return [(passages[0].text[:WHOLE].rsplit(" ", 1)[0], passages[0].place)]
    sentences = [passage.text[start:end] for passage, start, end in spans]
    vectors = embedder.embed([item.name, *sentences])
    topic = unit(vectors[0] + unit(vectors[1:].mean(axis=0)))
    scores = vectors[1:] @ topic + [0.15 * bool(PROPOSES.search(sentence)) for sentence in sentences]
    chosen: list[int] = []
    for index in np.argsort(-scores)[:3].tolist():
        if not chosen or sum(len(sentences[i]) for i in (*chosen, index)) <= WHOLE:
            chosen.append(index)
    runs: list[tuple[Passage, int, int]] = []
    for index in sorted(chosen):
        passage, start, end = spans[index]
        if runs and runs[-1][0] is passage and not passage.text[runs[-1][2] : start].strip():
            start = runs.pop()[1]
        runs.append((passage, start, end))
    return [(passage.text[start:end], passage.place) for passage, start, end in runs]


def _sentences(text: str) -> list[tuple[int, int]]:
    """Where each whole sentence of prose starts and ends."""
    cuts = [0, *(edge for found in BREAK.finditer(text) for edge in found.span()), len(text)]
    spans = []
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        piece = text[start:end]
        if 40 <= len(piece.strip()) <= WHOLE and not NOT_PROSE.search(piece):
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
