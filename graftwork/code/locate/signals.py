"""The evidence that a text concerns a file. Cheap signals cover all files; costly ones cover a shortlist."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from graftwork.code.facts import file_id, split_id
from graftwork.code.index import Index, among, exact, rarity, windows
from graftwork.code.index.segments import NOTHING, Numbers
from graftwork.code.index.windows import Scores
from graftwork.code.locate.paths import Paths, named_share, written_parts
from graftwork.code.locate.query import CodeVectors, Query
from graftwork.core.engine import Engine
from graftwork.graph.model import where
from graftwork.text.terms import WORD, stems
from graftwork.text.words import split, spoken

MARKED = re.compile(r"`+([^`]+)`+|(\w+)\(\)")
BRANCH = re.compile(r"\n[ \t]*(?:if|for|while|match|switch|try)\b")
DECLARATIONS = re.compile(r"[.-]d\.[cm]?ts$|\.pyi$")
BEST_IMPORTERS = 30
WINDOW_LINES = 6
WINDOW_CHARACTERS = 300


def broad(engine: Engine, index: Index, code: CodeVectors, query: Query) -> dict[str, Scores]:
    """Signals for every file."""
    sizes = index.lengths / max(1.0, float(index.lengths[index.is_code].mean()))
    words = np.zeros(len(sizes))
    for weight, _, uses in query.terms.values():
        # BM25, with more weight for a term that files use again and again: that marks a subject, not a passing word.
        burst = math.log1p(uses.sum() / np.count_nonzero(uses))
        words += weight * burst * uses / (uses + 3 * (0.25 + 0.75 * sizes))
    least = float(query.cosines.min()) if code.ids else 0.0
    symbols = np.full(len(sizes), least)
    np.maximum.at(symbols, code.files, query.cosines)
    whole = np.full(len(sizes), least)
    whole[code.files[code.is_file]] = query.cosines[code.is_file]
    return {
        "words": np.log1p(words / query.scale),
        "path": _relative(_paths(engine, index).likeness(query.text)),
        "size": np.log(sizes + 0.01),
        "used_by_matches": _used_by(index, _relative(words)),
        "file_meaning": whole,
        "symbol_meaning": symbols,
    }


def close(engine: Engine, index: Index, code: CodeVectors, query: Query, files: list[int]) -> dict[str, Scores]:
    """Signals for the shortlisted files, in their order."""
    best = [_best_window(index, query, file) for file in files]
    paths = [index.paths[file] for file in files]
    texts = index.texts(files)
    importers = index.store.degrees([file_id(path) for path in paths], "in", ["IMPORTS"])
    return {
        "window": _relative(np.array([score for score, _ in best])),
        "window_meaning": _window_meaning(engine, index, query, [line for _, line in best]),
        "phrases": _shared(_phrases(index, query, files), len(files)) / query.scale,
        **_by_names(index, query, files),
        "file_name": np.array([named_share(path, query) for path in paths]),
        "module": np.array([written_parts(path, query.text) for path in paths], float),
        # Whatever the text, a change goes where the logic is, and in what others use.
        "branches": np.log1p([len(BRANCH.findall("\n".join(texts[file]))) for file in files]),
        "only_declares": np.array([bool(DECLARATIONS.search(path)) for path in paths], float),
        "importers": np.log1p([importers[file_id(path)] for path in paths]),
        # The best of many descriptions is close to any text, by chance.
        "descriptions": np.log1p(np.bincount(code.files, minlength=len(index.paths))[files]),
    }


def _paths(engine: Engine, index: Index) -> Paths:
    def build() -> Paths:
        return Paths([path if is_code else "" for path, is_code in zip(index.paths, index.is_code, strict=True)])

    return engine.cached("code_paths", index.version, build)


def _used_by(index: Index, words: Scores) -> Scores:
    """How far the files that match best import each file, where few others do."""
    best = {file_id(index.paths[file]): words[file] for file in np.argsort(-words, kind="stable")[:BEST_IMPORTERS]}
    used: dict[str, float] = {}
    for edge in index.store.edges(best, "out", ["IMPORTS"]):
        if edge.target.removeprefix("file:") in index.positions:
            used[edge.target] = used.get(edge.target, 0.0) + best[edge.source] ** 3
    scores = np.zeros(len(words))
    for id, importers in index.store.degrees(used, "in", ["IMPORTS"]).items():
        scores[index.positions[id.removeprefix("file:")]] = used[id] / math.sqrt(importers + 1)
    return scores


def _best_window(index: Index, query: Query, file: int) -> tuple[float, int]:
    """The score and the middle line of the few lines where most of the text's rare terms meet."""
    rows = [index.in_file(term.lines, file) for term in query.terms.values()]
    anchors = np.unique(np.concatenate([NOTHING, *rows]))
    if not len(anchors):
        return 0.0, int(index.starts[file])
    scores = windows.spread(rows, anchors).near(np.array([term.weight for term in query.terms.values()]))
    return float(scores.max()), int(anchors[scores.round(9).argmax()])


def _window_meaning(engine: Engine, index: Index, query: Query, middles: list[int]) -> Scores:
    if query.vector is None:
        return np.zeros(len(middles))
    places = [index.place(line) for line in middles]
    texts = index.texts(file for file, _ in places)
    excerpts = []
    for file, middle in places:
        first = max(0, middle - WINDOW_LINES // 3)
        lines = texts[file][first : first + WINDOW_LINES]
        excerpts.append(spoken(" ".join([posixpath.splitext(index.paths[file])[0], *lines]))[:WINDOW_CHARACTERS])
    return (engine.embedder.embed(excerpts) @ query.vector).astype(float)


def _phrases(index: Index, query: Query, files: list[int]) -> Iterator[Numbers]:
    """For each two terms that are neighbours in the text, on how many lines of each file they meet."""
    for first, second in sorted(set(pairwise(stems(query.text)))):
        if first != second and first in query.terms and second in query.terms:
            rarer, commoner = sorted((query.terms[first].lines, query.terms[second].lines), key=len)
            yield index.uses_by_file(among(rarer, commoner))[files]


def _by_names(index: Index, query: Query, files: list[int]) -> dict[str, Scores]:
    """By what the text writes as code. The first name that the project defines is mostly the text's subject."""
    names = _names(query.text)
    homes = defaultdict[str, set[str]](set)
    for node in index.store.named(names, where("Class", "Function")) if names else ():
        homes[node.name].add(split_id(node.id)[0])
    paths = [index.paths[file] for file in files]
    uses = [index.uses_by_file(exact.candidates(index, name))[files] for name in names]
    definitions = [np.isin(paths, list(homes[name])).astype(np.int64) for name in names if name in homes]
    subject_homes = next((len(homes[name]) for name in names if name in homes), 0)
    return {
        "names": _shared(uses, len(files)) / query.scale,
        "defines": _shared(definitions, len(files)) / query.scale,
        "defines_subject": definitions[0] / subject_homes if definitions else np.zeros(len(files)),
    }


def _names(text: str) -> list[str]:
    marked = set(WORD.findall(" ".join(found[1] or found[2] for found in MARKED.finditer(text))))
    return [word for word in dict.fromkeys(WORD.findall(text)) if word in marked or len(split(word)) > 1]


def _shared(things: Iterable[Numbers], files: int) -> Scores:
    """BM25 within the shortlist, given each thing's uses in each of its files."""
    scores = np.zeros(files)
    for uses in things:
        scores += rarity(int(np.count_nonzero(uses)), 4 * files) * uses / (uses + 1.2)
    return scores


def _relative(scores: Scores) -> Scores:
    return scores / max(float(scores.max()), 1e-9)
