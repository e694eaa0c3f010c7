"""What the word and vector searches share: a few columns held in memory, and a filter that applies before the cut."""

import threading
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwork.graph.model import ANY, Where
from graftwork.graph.sqlite.database import Database
from graftwork.graph.sqlite.sql import EACH, condition, pack

Numbers = NDArray[np.int64]
PAGE = 2048


class Rows(NamedTuple):
    """Parallel arrays, in the order of their keys. They are replaced, never changed."""

    keys: Numbers
    passages: Numbers
    spaces: NDArray[np.int16]
    values: NDArray[Any]
    """The last axis runs over the rows."""

    def at(self, positions: Numbers) -> "Rows":
        return Rows._make(part.take(positions, axis=-1) for part in self)


class Mirror:
    """One column of a table whose key only grows. Each look reads just what was added or deleted since the last."""

    def __init__(
        self, db: Database, table: str, key: str, passage: str, column: str, decode: Callable[[Any, int], NDArray[Any]]
    ) -> None:
        """`column` is an aggregate over a page of rows, and `decode` is given its value and their number."""
        self._db = db
        self._table = table
        self._key = key
        self._decode = decode
        self._page = f"""SELECT group_concat({key}), group_concat({passage}), group_concat(space), {column}
            FROM {table} WHERE {key} BETWEEN ? AND ?"""
        self._lock = threading.RLock()
        self._codes: dict[str, int] = {}
        self._rows = Rows(numbers(None), numbers(None), np.empty(0, np.int16), np.empty(0))

    def rows(self) -> Rows:
        """As the caller's transaction sees the table."""
        with self._lock:
            count = self._db.value(f"SELECT count(*) FROM {self._table}")
            rows = self._without_deleted(self._with_added(self._rows), count)
            self._rows = rows
            if len(rows.keys) < count:  # this transaction began before another thread's, and sees rows since deleted
                self._rows = rows.at(numbers(None))
                return self.rows()
            return rows

    def in_spaces(self, rows: Rows, spaces: Collection[str]) -> NDArray[np.bool_]:
        with self._lock:
            wanted = np.array([space in spaces for space in self._codes], bool)
        return np.ones(len(rows.spaces), bool) if wanted.all() else wanted.take(rows.spaces)

    def _with_added(self, rows: Rows) -> Rows:
        pages = [rows] if len(rows.keys) else []
        known = len(pages)
        after = f"SELECT min({self._key}) FROM {self._table} WHERE {self._key} > ?"
        while first := self._db.value(after, [int(pages[-1].keys[-1]) if pages else 0]):
            pages.append(self._read(first))
        if len(pages) == known:
            return rows
        columns = zip(*self._alike(pages), strict=True)
        return Rows._make(np.concatenate(parts, axis=-1) for parts in columns)

    def _without_deleted(self, rows: Rows, count: int) -> Rows:
        last = self._db.value(f"SELECT max({self._key}) FROM {self._table}")
        if len(rows.keys) == count and (not count or rows.keys[-1] == last):
            return rows
        alive = numbers(self._db.value(f"SELECT group_concat({self._key}) FROM {self._table}"))
        return rows.at(np.flatnonzero(np.isin(rows.keys, alive)))

    def _read(self, first: int) -> Rows:
        keys, passages, spaces, column = self._db.run(self._page, [first, first + PAGE - 1])[0]
        names = spaces.split(",")
        codes = {name: self._codes.setdefault(name, len(self._codes)) for name in set(names)}
        coded = np.fromiter(map(codes.__getitem__, names), np.int16, len(names))
        return Rows(numbers(keys), numbers(passages), coded, self._decode(column, len(names)))

    @staticmethod
    def _alike(pages: list[Rows]) -> list[Rows]:
        """Vectors of another width are from before a change of model, and have all been deleted."""
        return [page for page in pages if page.values.shape[:-1] == pages[-1].values.shape[:-1]]


class Sieve:
    """Applies a filter on nodes to scored passages."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._last: tuple[object, Numbers] = None, numbers(None)

    def narrowed(self, passages: Numbers, wanted: NDArray[np.bool_], where: Where) -> tuple[Numbers, Where]:
        """The positions that are wanted, and what is left of the filter. One that lists ids is best run first."""
        if where.listed_ids() is None:
            return np.flatnonzero(wanted), where
        return np.flatnonzero(wanted & np.isin(passages, self._passing(*condition(where, by_label=False)))), ANY

    def best(self, passages: Numbers, scores: NDArray[Any], where: Where, most: int, enough: int) -> Numbers:
        """The positions of up to `most` of the best that pass, in no order; at least `enough`, if so many pass.

        Most filters pass enough of the best. Only one that does not is run over every node.
        """
        best = top(scores, most)
        if where == ANY:
            return best
        test, values = condition(where, by_label=False)
        query = f"""SELECT group_concat(p.id) FROM passage p CROSS JOIN node n ON n.id = p.node
            WHERE p.id IN {EACH} AND {test}"""
        passing = numbers(self._db.value(query, [pack(passages[best].tolist()), *values]))
        if len(passing) >= enough or len(best) == len(scores):
            return best[np.isin(passages[best], passing)]
        among = np.flatnonzero(np.isin(passages, self._every(*condition(where))))
        return among[top(scores[among], most)]

    def _passing(self, test: str, values: list[Any]) -> Numbers:
        query = f"SELECT group_concat(p.id) FROM node n CROSS JOIN passage p ON p.node = n.id WHERE {test}"
        return numbers(self._db.value(query, values))

    def _every(self, test: str, values: list[Any]) -> Numbers:
        asked = test, values, self._db.run("SELECT value FROM state WHERE kind = 'meta' AND key = 'revision'")
        last = self._last
        if last[0] != asked:
            last = self._last = asked, self._passing(test, values)
        return last[1]


def numbers(joined: str | None) -> Numbers:
    """From `group_concat`, which hands over a column many times faster than rows do."""
    return np.fromstring(joined or "", np.int64, sep=",")


def top(scores: NDArray[Any], most: int) -> Numbers:
    """The positions of the highest scores. Among equals the earliest win, so that a result can be repeated."""
    if len(scores) <= most:
        return np.arange(len(scores))
    least = np.partition(scores, -most)[-most]
    above = np.flatnonzero(scores > least)
    return np.concatenate([above, np.flatnonzero(scores == least)[: most - len(above)]])
