"""The evidence that a text concerns a file. Cheap signals cover all files; costly ones cover a shortlist."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from graftwork.classifiers.vectors import Vectors
from graftwork.code.facts import split_id
from graftwork.code.locate import index as code_index
from graftwork.code.locate.index import Index
from graftwork.core.engine import Engine
from graftwork.graph import tables
from graftwork.graph.model import CODE, where
from graftwork.text.terms import URL, WORD, stems, terms
from graftwork.text.words import split, spoken

T = TypeVar("T")
Scores = NDArray[np.float64]
MOST_CHARACTERS = 4000
HALF_WEIGHT_AT = 20
"""A text says what it is about first: the term at this position counts half as much as the first."""
STEP = 3
"""A window is two steps of this many lines."""
MARKED = re.compile(r"`+([^`]+)`+|(\w+)\(\)")


class CodeVectors(NamedTuple):
    """The vectors that describe files, classes and documented functions."""

    ids: list[str]
    files: NDArray[np.intp]
    """The position of each one's file."""
    is_file: NDArray[np.bool_]
    vectors: Vectors


class Query(NamedTuple):
    text: str
    weights: dict[str, float]
    """Of each term that the code has."""
    postings: dict[str, dict[int, int]]
    rarity: dict[str, float]
    scale: float
    """What sums over the terms are divided by, so that long and short texts compare."""
    vector: Vectors | None
    cosines: Vectors
    """With each of the code's vectors."""


class Reading(NamedTuple):
    """One file, read closely."""

    lines: list[str]
    uses: dict[str, list[int]]
    """For each term, the line (from 0) of each use."""
    pairs: Counter[tuple[str, str]]
    words: Counter[str]


def code_vectors(engine: Engine) -> CodeVectors:
    index = code_index.current(engine)

    def load() -> CodeVectors:
        keys, vectors = engine.store.vectors(CODE)
        positions = {path: position for position, path in enumerate(index.paths)}
        files = np.array([positions.get(split_id(id)[0].removeprefix("file:"), -1) for id, _ in keys], np.intp)
        ids = [id for (id, _), file in zip(keys, files, strict=True) if file >= 0]
        is_file = np.array([id.startswith("file:") for id in ids], bool)
        return CodeVectors(ids, files[files >= 0], is_file, vectors[files >= 0])

    state = index.version, bool(engine.store.unembedded(1, [CODE])), tables.EMBEDDER.get(engine.store)
    return engine.cached("code_vectors", state, load)


def ask(engine: Engine, index: Index, code: CodeVectors, text: str) -> Query:
    text = URL.sub(" ", text[:MOST_CHARACTERS])
    every = terms(text)
    first = {term: position for position, term in reversed(list(enumerate(every)))}
    weights = {t: (1 + math.log(times)) / (1 + first[t] / HALF_WEIGHT_AT) for t, times in Counter(every).items()}
    postings = index.postings(weights)
    vector = engine.embedder.encode(text).vector if code.ids else None
    return Query(
        text,
        {term: weights[term] for term in postings},
        postings,
        {term: _rarity(len(row), len(index.paths)) for term, row in postings.items()},
        math.sqrt(sum(weights.values()) or 1),
        vector,
        np.empty(0, np.float32) if vector is None else code.vectors @ vector,
    )


def broad(index: Index, code: CodeVectors, query: Query) -> dict[str, Scores]:
    """Signals for every file."""
    sizes = np.array(index.lengths) / max(1.0, float(np.mean(index.lengths)))
    words = np.zeros(len(sizes))
    for term, row in query.postings.items():
        files, uses = np.array(list(row)), np.array(list(row.values()))
        # BM25, with more weight for a term that files use again and again: that marks a subject, not a passing word.
        weight = query.weights[term] * query.rarity[term] * math.log1p(uses.mean())
        words[files] += weight * uses / (uses + 3 * (0.25 + 0.75 * sizes[files]))
    importers, imported = np.array(index.imports, np.intp).reshape(-1, 2).T
    used = np.bincount(imported, _relative(words)[importers] ** 3, len(sizes))
    symbols, whole = np.full((2, len(sizes)), query.cosines.min() if code.ids else 0.0, float)
    np.maximum.at(symbols, code.files, query.cosines)
    whole[code.files[code.is_file]] = query.cosines[code.is_file]
    return {
        "words": np.log1p(words / query.scale),
        "path": _path_likeness(tuple(index.paths), query.text),
        "size": np.log(sizes + 0.01),
        "used_by_matches": used / np.sqrt(np.bincount(imported, minlength=len(sizes)) + 1),
        "file_meaning": whole,
        "symbol_meaning": symbols,
    }


def close(engine: Engine, index: Index, query: Query, readings: Mapping[int, Reading]) -> dict[str, Scores]:
    """Signals for the files that were read, in their order."""
    windows = [_best_window(reading, query) for reading in readings.values()]
    marked = [word for found in MARKED.findall(query.text) for word in WORD.findall("".join(found))]
    names = {*marked, *(word for word in WORD.findall(query.text) if len(split(word)) > 1)}
    excerpts = [
        spoken(" ".join([posixpath.splitext(index.paths[file])[0], *lines]))[:300]
        for file, (_, lines) in zip(readings, windows, strict=True)
    ]
    meaning = np.zeros(len(windows)) if query.vector is None else engine.embedder.embed(excerpts) @ query.vector
    defined = defaultdict[str, Counter[str]](Counter)
    for node in engine.store.named(names, where("Class", "Function")) if names else ():
        defined[split_id(node.id)[0]][node.name] = 1
    return {
        "defines": _shared([defined[index.paths[file]] for file in readings], names) / query.scale,
        "window": _relative(np.array([score for score, _ in windows])),
        "window_meaning": meaning.astype(float),
        "phrases": _shared([r.pairs for r in readings.values()], set(pairwise(stems(query.text)))) / query.scale,
        "names": _shared([r.words for r in readings.values()], names) / query.scale,
    }


@lru_cache(64)
def read(source: str) -> Reading:
    lines, uses = source.split("\n"), defaultdict[str, list[int]](list)
    for number, line in enumerate(lines):
        for term in terms(line):
            uses[term].append(number)
    return Reading(lines, dict(uses), Counter(pairwise(stems(source))), Counter(WORD.findall(source)))


def _best_window(reading: Reading, query: Query) -> tuple[float, list[str]]:
    """The few lines where most of the text's rare terms meet."""
    scores = np.zeros(len(reading.lines) // STEP + 1)
    for term in query.weights.keys() & reading.uses.keys():
        steps = np.bincount(np.array(reading.uses[term]) // STEP, minlength=len(scores) + 1)
        uses = steps[:-1] + steps[1:]
        scores += query.weights[term] * query.rarity[term] * uses / (uses + 0.5)
    start = int(scores.round(9).argmax()) * STEP
    return float(scores.max()), reading.lines[start : start + 2 * STEP]


def _shared(files: Sequence[Counter[T]], wanted: Iterable[T]) -> Scores:
    """BM25 within the shortlist, for things that are too many to index."""
    scores = np.zeros(len(files))
    for thing in wanted:
        uses = np.array([file.get(thing, 0) for file in files])
        scores += _rarity(int(np.count_nonzero(uses)), 4 * len(files)) * uses / (uses + 1.2)
    return scores


def _path_likeness(paths: tuple[str, ...], text: str) -> Scores:
    """By runs of letters, since file names join and shorten words: `tmpdir`, `memusage`."""
    holders, sizes = _path_runs(paths)
    scores = np.zeros(len(paths))
    for run in _runs(text) & holders.keys():
        scores[holders[run]] += _rarity(len(holders[run]), len(paths))
    return _relative(scores / (1.6 + 0.6 * sizes))


@lru_cache(1)
def _path_runs(paths: tuple[str, ...]) -> tuple[dict[str, list[int]], Scores]:
    holders, sizes = defaultdict[str, list[int]](list), np.zeros(len(paths))
    for position, path in enumerate(paths):
        runs = _runs(posixpath.splitext(path)[0].removesuffix("__init__"))
        sizes[position] = len(runs)
        for run in runs:
            holders[run].append(position)
    return dict(holders), sizes / max(1.0, sizes.mean())


def _runs(text: str) -> set[str]:
    words = (f"^{word}$" for word in re.findall(r"[^\W_]+", text.lower()))
    return {word[start : start + 4] for word in words for start in range(len(word) - 3)}


def _rarity(holders: int, files: int) -> float:
    return math.log(1 + (files - holders + 0.5) / (holders + 0.5))


def _relative(scores: Scores) -> Scores:
    return scores / max(float(scores.max()), 1e-9)
