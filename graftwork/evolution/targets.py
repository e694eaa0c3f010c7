"""The symbols that a plan names, and the lines of each that it shows."""

import math
import posixpath
from collections.abc import Collection, Iterator, Sequence

from graftwork.classifiers.vectors import Vectors
from graftwork.code.excerpts import sources
from graftwork.code.locate.ranking import Place
from graftwork.core.engine import Engine
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Target
from graftwork.graph.model import Node
from graftwork.text.terms import spoken, terms

MOST_TARGETS = 3
SYMBOLS_PER_FILE = 4
FILE, RANK, MEANING, SIZE = 0.7, -0.45, 6.5, 0.4
"""A symbol's log odds, from its file's, its rank in that file, its cosine with the idea, and its log length. Fitted on
the functions that commits to pytest and Scrapy changed, then shifted towards meaning: unlike a commit message,
an outside text does not use the project's words."""
VAGUE = -2.5
"""To name a long class says little more than to name its file."""
RIVAL = 0.7
"""A further symbol is a target only if it scores within this of the best."""
EXCERPT_LINES = 16


def choose(engine: Engine, text: str, vector: Vectors, places: Sequence[Place]) -> tuple[list[Target], float]:
    """The best symbols of these files, and the highest cosine of any with the idea.

    Only descriptions have stored vectors, so the model here reads each symbol's body too.
    """
    texts = {path: source.split("\n") for path, source in sources(engine.store, [p.path for p in places]).items()}
    options = [
        (node, FILE * math.log(place.score + 1e-4) + RANK * rank + _by_length(node))
        for place in places
        for rank, node in enumerate(place.symbols[:SYMBOLS_PER_FILE])
    ]
    bodies = [texts.get(n.props["path"], [])[n.props.get("line", 1) - 1 : n.props.get("end_line")] for n, _ in options]
    readings = [_reading(node, body) for (node, _), body in zip(options, bodies, strict=True)]
    cosines = (engine.embedder.embed(readings) @ vector).tolist()
    scores = [odds + MEANING * cosine for (_, odds), cosine in zip(options, cosines, strict=True)]
    chosen: list[Target] = []
    for position in sorted(range(len(options)), key=lambda position: -scores[position]):
        target = _target(options[position][0], bodies[position], set(terms(text)))
        if scores[position] >= max(scores) - RIVAL and not any(_overlap(target, other) for other in chosen):
            chosen.append(target)
    return chosen[:MOST_TARGETS], max(cosines)


def _by_length(node: Node) -> float:
    lines = node.props.get("end_line", 1) - node.props.get("line", 1) + 1
    return SIZE * math.log(max(1, lines)) + VAGUE * (node.label != "Function" and lines > 100)


def _reading(node: Node, body: Sequence[str]) -> str:
    name = f"{posixpath.splitext(node.props['path'])[0]} {node.props.get('qualname', '')}"
    return f"{spoken(name)}\n{node.props.get('doc', '')[:300]}\n{spoken(' '.join(body[:80]))}"[:900]


def _overlap(a: Target, b: Target) -> bool:
    return a["path"] == b["path"] and a["line"] <= b["end_line"] and b["line"] <= a["end_line"]


def _target(node: Node, body: Sequence[str], wanted: Collection[str]) -> Target:
    """A short symbol is shown whole. Of a long one, the lines of code, not of documentation, that bear on the idea."""
    start, length = 0, len(body)
    if length > EXCERPT_LINES + 4:
        about = " ".join(f"{node.props.get('signature', '')} {node.props.get('doc', '')}".split())
        lines = [" ".join(line.strip(" \t\"'").rstrip(",").split()) for line in body]
        told = [line in about or quoted for line, quoted in zip(lines, _in_docstring(body), strict=True)]
        worth = [
            -0.5 * bool(line) if is_told else 0.5 + len({*terms(line)} & {*wanted})
            for line, is_told in zip(lines, told, strict=True)
        ]
        worth[0] = 4  # where it costs little, start at the name
        start = max(range(length - EXCERPT_LINES + 1), key=lambda at: sum(worth[at : at + EXCERPT_LINES]))
        while start < length - 1 and not body[start].strip():
            start += 1
        length = EXCERPT_LINES
    known, excerpt = symbol(node), "\n".join(line[:240] for line in body[start : start + length]).rstrip()
    return Target(**known, end_line=known["line"] + len(body) - 1, excerpt=excerpt, excerpt_line=known["line"] + start)


def _in_docstring(body: Sequence[str]) -> Iterator[bool]:
    """For each line. A class's `doc` does not hold those of its methods."""
    inside = False
    for line in body:
        marks = line.count('"""')
        yield inside or bool(marks)
        inside ^= bool(marks % 2)
