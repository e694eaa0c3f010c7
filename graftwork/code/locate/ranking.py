"""Where in the project a described change would go."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graftwork.code.excerpts import sources
from graftwork.code.facts import file_id, symbol_id
from graftwork.code.kinds import is_test
from graftwork.code.locate import index as code_index
from graftwork.code.locate import signals
from graftwork.code.locate.signals import Query, Reading, Scores
from graftwork.code.lookup import symbols_in
from graftwork.core.engine import Engine
from graftwork.graph.model import Node
from graftwork.text.terms import terms

WEIGHTS = {
    "words": 2.1,
    "path": 1.5,
    "size": 0.4,
    "used_by_matches": 0.7,
    "file_meaning": 1.1,
    "symbol_meaning": 1.5,
    "window": 1.5,
    "window_meaning": 3.4,
    "phrases": 0.5,
    "names": 0.8,
    "defines": 1.2,
}
"""Log odds, fitted by benchmarks/locate.py on the commits of pytest, Scrapy, Pylint and Poetry."""
SHORTLIST = 20
BESIDE = re.compile(r"(?:docs?|examples?|samples?|benchmarks?|scripts)/|.*/examples?/")
BESIDE_PENALTY = 3.0
"""Tests and examples repeat the words of the code that they exercise, but a change seldom starts in them."""
MOST_SYMBOLS = 5


class Place(NamedTuple):
    path: str
    score: float
    """Its share of the odds among the files that were considered."""
    symbols: list[Node]
    """Best first; the file itself if it defines nothing."""


class Shortlist(NamedTuple):
    query: Query
    paths: list[str]
    readings: list[Reading]
    signals: dict[str, Scores]


def locate(engine: Engine, text: str, limit: int) -> list[Place]:
    if not (found := shortlist(engine, text, max(limit, SHORTLIST))):
        return []
    odds = _log_odds(found.signals, found.paths)
    shares = np.exp(odds - odds.max()) / np.exp(odds - odds.max()).sum()
    best = np.argsort(-odds, kind="stable")[:limit].tolist()
    paths = [found.paths[position] for position in best]
    held = defaultdict[str, list[Node]](list)
    for node in symbols_in(engine.store, [symbol_id(path, "") for path in paths], None):
        held[node.props["path"]].append(node)
    files = engine.store.nodes([file_id(path) for path in paths if not held[path]])
    cosines = dict(zip(signals.code_vectors(engine).ids, found.query.cosines.tolist(), strict=True))
    places = []
    for position, path in zip(best, paths, strict=True):
        reading = found.readings[position]
        symbols = _ranked(held[path], reading, found.query, cosines) or [f for f in [files.get(file_id(path))] if f]
        places.append(Place(path, round(float(shares[position]), 4), symbols[:MOST_SYMBOLS]))
    return places


def shortlist(engine: Engine, text: str, size: int = SHORTLIST) -> Shortlist | None:
    """The likeliest files, with all of their signals; None if nothing can tell one file from another."""
    if not engine.has_store or not (index := code_index.current(engine)).paths:
        return None
    code = signals.code_vectors(engine)
    query = signals.ask(engine, index, code, text)
    broad = signals.broad(index, code, query)
    known = np.flatnonzero((broad["words"] > 0) | (broad["path"] > 0) | np.isin(range(len(index.paths)), code.files))
    if not len(known) or not terms(query.text):
        return None
    files = known[np.argsort(-_log_odds(broad, index.paths)[known], kind="stable")[:size]].tolist()
    paths = [index.paths[file] for file in files]
    texts = sources(engine.store, paths)
    readings = [signals.read(texts.get(path, "")) for path in paths]
    close = signals.close(engine, index, query, dict(zip(files, readings, strict=True)))
    return Shortlist(query, paths, readings, {name: scores[files] for name, scores in broad.items()} | close)


def is_beside(path: str) -> bool:
    """Whether the file only tests, shows or serves the product."""
    return is_test(path) or bool(BESIDE.match(path))


def _log_odds(found: Mapping[str, Scores], paths: Sequence[str]) -> Scores:
    odds: Scores = np.array([WEIGHTS[name] for name in found]) @ np.array(list(found.values()))
    odds[[is_beside(path) for path in paths]] -= BESIDE_PENALTY
    return odds


def _ranked(symbols: Sequence[Node], reading: Reading, query: Query, cosines: Mapping[str, float]) -> list[Node]:
    """By the text's terms in a symbol's own lines and in its name, and by the meaning of its description."""
    symbols = sorted(symbols, key=lambda node: (node.props["line"], -node.props["end_line"]))
    owners = np.full(len(reading.lines) + 1, len(symbols))
    for position, node in enumerate(symbols):
        owners[node.props["line"] - 1 : node.props["end_line"]] = position
    sizes = np.bincount(owners, minlength=len(symbols) + 1)[:-1]
    names = [set(terms(node.name)) for node in symbols]
    words = np.zeros(len(symbols))
    for term in query.weights.keys() & reading.uses.keys():
        uses = np.bincount(owners[reading.uses[term]], minlength=len(symbols) + 1)[:-1]
        named = np.array([term in name for name in names]) / 2
        words += query.weights[term] * query.rarity[term] * (uses / (uses + 0.8 + sizes / 50) + named)
    described = [cosines[node.id] for node in symbols if node.id in cosines]
    usual = float(np.median(described)) if described else 0.0
    meaning = np.array([cosines.get(node.id, usual) for node in symbols])
    # A stub or an empty class can match well, but there is nothing in it to change.
    slight = np.array([node.props["end_line"] - node.props["line"] < 3 or "test" in node.props for node in symbols])
    scores = words / max(words.max(initial=0), 1e-9) + 2.5 * meaning - 0.3 * slight
    return [symbols[position] for position in np.argsort(-scores, kind="stable")]
