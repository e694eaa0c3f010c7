"""Which of a file's classes and functions a described change would touch."""

from collections.abc import Mapping, Sequence

import numpy as np

from graftwork.code.index import Index
from graftwork.code.index.windows import Scores
from graftwork.code.locate.query import Query
from graftwork.graph.model import Node
from graftwork.text.terms import terms

MEANING_WEIGHT = 2.5
SLIGHT_PENALTY = 0.3
"""A stub or an empty class can match well, but there is nothing in it to change."""


def ranked(index: Index, file: int, symbols: Sequence[Node], query: Query, cosines: Mapping[str, float]) -> list[Node]:
    """By the text's terms in a symbol's own lines and in its name, and by the meaning of its description."""
    symbols = sorted(symbols, key=lambda node: (node.props["line"], -node.props["end_line"]))
    words = _by_words(index, file, symbols, query)
    described = [cosines[node.id] for node in symbols if node.id in cosines]
    usual = float(np.median(described)) if described else 0.0
    meaning = np.array([cosines.get(node.id, usual) for node in symbols])
    slight = np.array([_is_slight(node) for node in symbols])
    scores = words / max(words.max(initial=0), 1e-9) + MEANING_WEIGHT * meaning - SLIGHT_PENALTY * slight
    return [symbols[position] for position in np.argsort(-scores, kind="stable")]


def _by_words(index: Index, file: int, symbols: Sequence[Node], query: Query) -> Scores:
    """A line belongs to the innermost symbol around it, so the symbols must be in order, outer ones first."""
    start = index.starts[file]
    nobody = len(symbols)
    owners = np.full(index.starts[file + 1] - start, nobody)
    for position, node in enumerate(symbols):
        owners[node.props["line"] - 1 : node.props["end_line"]] = position
    sizes = np.bincount(owners, minlength=nobody + 1)[:nobody]
    names = [set(terms(node.name)) for node in symbols]
    words = np.zeros(len(symbols))
    for term, (weight, lines, _) in query.terms.items():
        uses = np.bincount(owners[index.in_file(lines, file) - start], minlength=nobody + 1)[:nobody]
        named = np.array([term in name for name in names]) / 2
        words += weight * (uses / (uses + 0.8 + sizes / 50) + named)
    return words


def _is_slight(node: Node) -> bool:
    return node.props["end_line"] - node.props["line"] < 3 or "test" in node.props
