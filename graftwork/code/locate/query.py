"""A described change, as the index and the model see it."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwork.classifiers.vectors import Vectors
from graftwork.code import index as code_index
from graftwork.code.facts import path_of
from graftwork.code.index import Index, rarity
from graftwork.code.index.segments import Numbers
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import CODE
from graftwork.text.terms import URL, terms

MOST_CHARACTERS = 4000
HALF_WEIGHT_AT = 20
"""A text says what it is about first: the term at this position counts half as much as the first."""


class CodeVectors(NamedTuple):
    """The vectors that describe files, classes and documented functions."""

    ids: list[str]
    files: NDArray[np.intp]
    """The position of each one's file."""
    is_file: NDArray[np.bool_]
    vectors: Vectors


class Term(NamedTuple):
    weight: float
    """By its place in the text, and its rarity in the code."""
    lines: Numbers
    uses: Numbers
    """In each file; none in a document."""


class Query(NamedTuple):
    text: str
    terms: dict[str, Term]
    """Those that the code has."""
    scale: float
    """What sums over the terms are divided by, so that long and short texts compare."""
    vector: Vectors | None
    cosines: Vectors
    """With each of the code's vectors."""


def code_vectors(engine: Engine) -> CodeVectors:
    index = code_index.current(engine)

    def load() -> CodeVectors:
        keys, vectors = engine.store.vectors(CODE)
        paths = [path_of(id) for id, _ in keys]
        files = np.array([index.positions.get(path, -1) for path in paths], np.intp)
        ids = [id for (id, _), file in zip(keys, files, strict=True) if file >= 0]
        is_file = np.array([id.startswith("file:") for id in ids], bool)
        return CodeVectors(ids, files[files >= 0], is_file, vectors[files >= 0])

    state = index.version, bool(engine.store.unembedded(1, [CODE])), tables.EMBEDDER.get(engine.store)
    return engine.cached("code_vectors", state, load)


def ask(engine: Engine, index: Index, code: CodeVectors, text: str) -> Query:
    text = URL.sub(" ", text[:MOST_CHARACTERS])
    emphasis = _emphasis(terms(text))
    files = int(index.is_code.sum())
    found = {}
    for term, lines in index.lines(emphasis).items():
        uses = index.uses_by_file(lines) * index.is_code
        if holders := int(np.count_nonzero(uses)):
            found[term] = Term(emphasis[term] * rarity(holders, files), lines, uses)
    scale = math.sqrt(sum(emphasis.values()) or 1)
    if not code.ids:
        return Query(text, found, scale, None, np.empty(0, np.float32))
    vector = engine.embedder.encode(text).vector
    return Query(text, found, scale, vector, code.vectors @ vector)


def _emphasis(every: list[str]) -> dict[str, float]:
    times = Counter(every)
    emphasis: dict[str, float] = {}
    for position, term in enumerate(every):
        emphasis.setdefault(term, (1 + math.log(times[term])) / (1 + position / HALF_WEIGHT_AT))
    return emphasis
