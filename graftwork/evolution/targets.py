"""The symbols that a plan names, and the lines of each that it shows."""

import math
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from graftwork.classifiers.verdict import Use
from graftwork.code.excerpts import sources
from graftwork.code.facts import file_id
from graftwork.code.locate.ranking import Place
from graftwork.core.engine import Engine
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Target
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.text.terms import terms
from graftwork.text.words import spoken

MOST_FILES = 3
SYMBOLS_PER_FILE = 3
RANK, MEANING, SIZE = -0.45, 6.5, 0.4
"""A symbol's log odds, from its rank in its file, its cosine with the idea, and its log length. Fitted on the
functions that commits to pytest and Scrapy changed, then shifted towards meaning: unlike a commit message, an outside
text does not use the project's words."""
VAGUE = -2.5
"""To name a long class says little more than to name its file."""
UNLIKELY = 0.02
"""A further file is a target only if its odds are at least this share of the best file's."""
EXCERPT_LINES = 16
LONGEST_LINE = 240


def in_files(engine: Engine, text: str, places: Sequence[Place]) -> tuple[list[Target], float]:
    """A symbol of each of the best files, in their order, and the highest cosine of any with the idea.

    Only descriptions have stored vectors, so for the first file the model also reads its likeliest symbols' bodies.
    """
    first, *others = [place for place in places[:MOST_FILES] if place.score >= UNLIKELY * places[0].score]
    options = first.symbols[:SYMBOLS_PER_FILE]
    lines = _lines(engine.store, [first.path])
    vectors = engine.embedder.embed([text, *(_reading(node, _body(lines, node)) for node in options)])
    cosines = (vectors[1:] @ vectors[0]).tolist()
    odds = [RANK * rank + MEANING * cosines[rank] + _by_length(node) for rank, node in enumerate(options)]
    nodes = [options[odds.index(max(odds))], *(place.symbols[0] for place in others)]
    return at_symbols(engine.store, text, nodes), max(cosines)


def at_symbols(store: Store, text: str, nodes: Sequence[Node]) -> list[Target]:
    lines = _lines(store, [node.props["path"] for node in nodes])
    wanted = set(terms(text))
    return [_target(node, _body(lines, node), wanted) for node in nodes]


def at_uses(store: Store, uses: Sequence[Use]) -> list[Target]:
    """A target for each line, which it shows alone."""
    lines = _lines(store, {use["path"] for use in uses})
    symbols = store.nodes({use["symbol"] for use in uses if use["symbol"]})
    chosen = []
    for use in uses:
        path, line = use["path"], use["line"]
        around = symbols.get(use["symbol"])
        shown = "".join(lines.get(path, [])[line - 1 : line])
        chosen.append(
            Target(
                id=around.id if around else file_id(path),
                name=symbol(around)["name"] if around else path,
                path=path,
                line=line,
                end_line=line,
                excerpt=shown[:LONGEST_LINE],
                excerpt_line=line,
            )
        )
    return chosen


def _lines(store: Store, paths: Collection[str]) -> dict[str, list[str]]:
    return {path: source.split("\n") for path, source in sources(store, paths).items()}


def _body(lines: Mapping[str, list[str]], node: Node) -> list[str]:
    return lines.get(node.props["path"], [])[node.props.get("line", 1) - 1 : node.props.get("end_line")]


def _by_length(node: Node) -> float:
    lines = node.props.get("end_line", 1) - node.props.get("line", 1) + 1
    return SIZE * math.log(max(1, lines)) + VAGUE * (node.label != "Function" and lines > 100)


def _reading(node: Node, body: Sequence[str]) -> str:
    name = f"{posixpath.splitext(node.props['path'])[0]} {node.props.get('qualname', '')}"
    return f"{spoken(name)}\n{node.props.get('doc', '')[:300]}\n{spoken(' '.join(body[:80]))}"[:900]


def _target(node: Node, body: Sequence[str], wanted: Collection[str]) -> Target:
    """A short symbol is shown whole."""
    start = 0
    shown = body
    if len(body) > EXCERPT_LINES + 4:
        start = _best_start(node, body, wanted)
        shown = body[start : start + EXCERPT_LINES]
    known = symbol(node)
    excerpt = "\n".join(line[:LONGEST_LINE] for line in shown).rstrip()
    return Target(**known, end_line=known["line"] + len(body) - 1, excerpt=excerpt, excerpt_line=known["line"] + start)


def _best_start(node: Node, body: Sequence[str], wanted: Collection[str]) -> int:
    """Where the lines of code, not of documentation, that bear most on the idea begin."""
    described = " ".join(f"{node.props.get('signature', '')} {node.props.get('doc', '')}".split())
    worth = []
    for line, in_docstring in zip(body, _in_docstring(body), strict=True):
        words = " ".join(line.strip(" \t\"'").rstrip(",").split())
        if not words:
            worth.append(0.0)
        elif in_docstring or words in described:
            worth.append(-0.5)
        else:
            worth.append(0.5 + len(set(terms(words)).intersection(wanted)))
    worth[0] = 4  # where it costs little, start at the name
    start = max(range(len(body) - EXCERPT_LINES + 1), key=lambda at: sum(worth[at : at + EXCERPT_LINES]))
    while start < len(body) - 1 and not body[start].strip():
        start += 1
    return start


def _in_docstring(body: Sequence[str]) -> Iterator[bool]:
    """For each line. A class's `doc` does not hold those of its methods."""
    inside = False
    for line in body:
        marks = line.count('"""')
        yield inside or bool(marks)
        inside ^= bool(marks % 2)
