"""Where in the project a described change would go."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwork.code import index as code_index
from graftwork.code.facts import file_id, symbol_id
from graftwork.code.index import Index
from graftwork.code.index.roles import Role, role_of
from graftwork.code.index.windows import Scores
from graftwork.code.locate import signals, symbols
from graftwork.code.locate.query import Query, ask, code_vectors
from graftwork.code.lookup import symbols_in
from graftwork.core.engine import Engine
from graftwork.graph.model import Node
from graftwork.text.terms import terms

WEIGHTS = {
    "words": 1.64,
    "path": 1.07,
    "size": 0.05,
    "used_by_matches": 0.84,
    "file_meaning": 0.39,
    "symbol_meaning": 2.66,
    "window": 0.97,
    "window_meaning": 2.89,
    "phrases": 0.43,
    "names": 0.37,
    "defines": 0.48,
    "defines_subject": 1.04,
    "file_name": 0.92,
    "module": 0.76,
    "branches": 0.45,
    "only_declares": -1.2,
    "importers": 0.12,
    "descriptions": -0.64,
}
"""Log odds, fitted by benchmarks/locate.py on changes to 13 projects in five languages."""
SHORTLIST = 20
BESIDE_PENALTY = 3.0
"""Tests and examples repeat the words of the code that they exercise, but a change seldom starts in them."""
MOST_SYMBOLS = 5


class Place(NamedTuple):
    path: str
    score: float
    """Its share of the odds among the files that were considered."""
    symbols: list[Node]
    """Best first; the file itself if it defines nothing."""


@dataclass(frozen=True)
class Shortlist:
    index: Index
    query: Query
    files: list[int]
    signals: dict[str, Scores]

    @property
    def paths(self) -> list[str]:
        return [self.index.paths[file] for file in self.files]


def locate(engine: Engine, text: str, limit: int) -> list[Place]:
    if not (found := shortlist(engine, text, max(limit, SHORTLIST))):
        return []
    odds = _log_odds(found.signals, found.index.roles[found.files])
    shares = np.exp(odds - odds.max())
    shares /= shares.sum()
    best = {found.files[position]: float(shares[position]) for position in np.argsort(-odds, kind="stable")[:limit]}
    held = _best_symbols(engine, found, list(best))
    return [Place(found.index.paths[file], round(share, 4), held[file]) for file, share in best.items()]


def shortlist(engine: Engine, text: str, size: int = SHORTLIST) -> Shortlist | None:
    """The likeliest files, with all of their signals; None if nothing can tell one file from another."""
    if not engine.has_store or not (index := code_index.current(engine)).is_code.any():
        return None
    code = code_vectors(engine)
    query = ask(engine, index, code, text)
    broad = signals.broad(engine, index, code, query)
    has_sign = (broad["words"] > 0) | (broad["path"] > 0)
    has_sign[code.files] = True
    known = np.flatnonzero(has_sign & index.is_code)
    if not len(known) or not terms(query.text):
        return None
    files = known[np.argsort(-_log_odds(broad, index.roles)[known], kind="stable")[:size]].tolist()
    found = {name: scores[files] for name, scores in broad.items()}
    return Shortlist(index, query, files, found | signals.close(engine, index, code, query, files))


def is_beside(path: str) -> bool:
    """Whether the file only tests, shows or serves the product."""
    return role_of(path) is not Role.CODE


def _log_odds(found: Mapping[str, Scores], roles: NDArray[np.int8]) -> Scores:
    odds: Scores = np.array([WEIGHTS[name] for name in found]) @ np.array(list(found.values()))
    odds[roles != Role.CODE] -= BESIDE_PENALTY
    return odds


def _best_symbols(engine: Engine, found: Shortlist, files: list[int]) -> dict[int, list[Node]]:
    paths = {file: found.index.paths[file] for file in files}
    held = defaultdict[str, list[Node]](list)
    for node in symbols_in(engine.store, [symbol_id(path, "") for path in paths.values()], None):
        held[node.props["path"]].append(node)
    bare = engine.store.nodes([file_id(path) for path in paths.values() if not held[path]])
    code = code_vectors(engine)
    described = np.flatnonzero(np.isin(code.files, files)).tolist()
    cosines = {code.ids[position]: float(found.query.cosines[position]) for position in described}
    best = {}
    for file, path in paths.items():
        if file_id(path) in bare:
            best[file] = [bare[file_id(path)]]
        else:
            best[file] = symbols.ranked(found.index, file, held[path], found.query, cosines)[:MOST_SYMBOLS]
    return best
