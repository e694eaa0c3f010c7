"""BM25 over FTS5's index. The postings are read whole and scored in numpy, at a third of the time of `bm25()`."""

import math
import threading
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial

import apsw
import numpy as np
from numpy.typing import NDArray

from graftwork.graph.model import Where
from graftwork.graph.sqlite.database import Database
from graftwork.graph.sqlite.ranking import Mirror, Numbers, Rows, Sieve, numbers, top

Postings = tuple[Numbers, NDArray[np.float32]]
"""The rows that hold a term, and its score in each."""

SATURATION = 0.75
LENGTH_NORM = 0.75
TITLE_WEIGHT = 2
TOKENIZER = "porter", ["unicode61", "remove_diacritics", "2"]
"""As the table `words` declares it."""
MOST_TERMS = 256
KEPT_TERMS = 4096
SHORTLIST = 800


class FullText:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._sieve = Sieve(db)
        length = "group_concat(octet_length(title) + octet_length(text) + 1)"
        self._lengths = Mirror(db, "passage", "id", "id", length, lambda joined, _: numbers(joined))
        self._lock = threading.Lock()
        self._tokenizer = apsw.Connection(":memory:").fts5_tokenizer(*TOKENIZER)
        self._kept: tuple[Rows, Callable[[str], Postings]] | None = None

    def best(self, words: Sequence[str], spaces: Collection[str], where: Where, limit: int) -> dict[int, float]:
        """The best passages with their scores. A word counts once, however many of its forms are given."""
        terms = self._terms(words)
        self._db.run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.instance USING fts5vocab(main, words, instance)")
        with self._db.transaction():
            rows = self._lengths.rows()
            if not len(rows.keys):
                return {}
            scores = np.zeros(len(rows.keys), np.float32)
            for holders, gains in map(self._reader(rows), terms):
                scores[holders] += gains
            wanted = (scores > 0) & self._lengths.in_spaces(rows, spaces)
            found, where = self._sieve.narrowed(rows.keys, wanted, where)
            found = found[self._sieve.best(rows.keys[found], scores[found], where, max(SHORTLIST, limit), limit)]
        found = found[top(scores[found], limit)]
        return dict(zip(rows.keys[found].tolist(), scores[found].tolist(), strict=True))

    def _terms(self, words: Sequence[str]) -> list[str]:
        text = " ".join(words).encode()
        with self._lock:
            terms = self._tokenizer(
                text, apsw.FTS5_TOKENIZE_QUERY, None, include_offsets=False, include_colocated=False
            )
        return list(dict.fromkeys(map(str, terms)))[:MOST_TERMS]

    def _reader(self, rows: Rows) -> Callable[[str], Postings]:
        """Postings are kept until a passage comes or goes."""
        kept = self._kept
        if not kept or kept[0] is not rows:
            damping = SATURATION * (1 - LENGTH_NORM + LENGTH_NORM * rows.values / rows.values.mean())
            kept = self._kept = rows, lru_cache(KEPT_TERMS)(partial(self._postings, rows.keys, damping))
        return kept[1]

    def _postings(self, passages: Numbers, damping: NDArray[np.float64], term: str) -> Postings:
        query = "SELECT group_concat(2 * doc + (col = 'title')) FROM instance WHERE term = ?"
        instances = numbers(self._db.value(query, [term]))
        if not len(instances):
            return instances, np.empty(0, np.float32)
        starts = np.flatnonzero(np.diff(instances >> 1, prepend=-1))
        counts = np.add.reduceat(1 + (TITLE_WEIGHT - 1) * (instances & 1), starts)
        holders = np.searchsorted(passages, instances[starts] >> 1)
        rarity = math.log(1 + (len(passages) - len(holders) + 0.5) / (len(holders) + 0.5))
        return holders, (rarity * (SATURATION + 1) * counts / (counts + damping[holders])).astype(np.float32)
