"""Exact nearest neighbours over the store's vectors, held in memory and topped up as the file grows."""

import threading
from collections.abc import Collection
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from graftwork.classifiers.vectors import Vectors, unpack
from graftwork.pipeline.graph.sqlite.database import Database
from graftwork.pipeline.graph.sqlite.sql import EACH, pack

BLOCK = 8192


class Nearest:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._epoch: object = None
        self._spaces: dict[str, int] = {}
        self._blocks: list[Vectors] = []
        self._rows: NDArray[np.int64] = np.empty((0, 3), np.int64)
        """For each vector: its `added` number, its passage, and its space (-1 once it is known to be deleted)."""

    def search(
        self, vector: Vectors, spaces: Collection[str], among: list[int] | None, limit: int, epoch: object
    ) -> dict[int, float]:
        """The best passages with their cosines. `epoch` changes when all vectors were made again."""
        with self._lock:
            if epoch != self._epoch:
                self._epoch, self._blocks, self._rows = epoch, [], self._rows[:0]
            self._load_new()
            blocks, rows = list(self._blocks), self._rows
            wanted = np.isin(rows[:, 2], [self._spaces[space] for space in spaces if space in self._spaces])
        if among is not None:
            wanted &= np.isin(rows[:, 1], among)
        if not wanted.any():
            return {}
        scores = np.concatenate([block @ vector for block in blocks])
        found: dict[int, float] = {}
        while (need := limit - len(found)) > 0 and len(left := np.flatnonzero(wanted)):
            best = left[np.argpartition(-scores[left], min(need, len(left)) - 1)[:need]]
            wanted[best] = False
            stored = self._db.run(f"SELECT added FROM vector WHERE added IN {EACH}", [pack(rows[best, 0].tolist())])
            alive = np.isin(rows[best, 0], [added for (added,) in stored])
            rows[best[~alive], 2] = -1
            found.update(zip(rows[best[alive], 1].tolist(), scores[best[alive]].tolist(), strict=True))
        return found

    def _load_new(self) -> None:
        last = int(self._rows[-1, 0]) if len(self._rows) else 0
        new = self._db.stream("SELECT added, passage, space, data FROM vector WHERE added > ? ORDER BY added", [last])
        while page := list(islice(new, BLOCK)):
            codes = [(row[0], row[1], self._spaces.setdefault(row[2], len(self._spaces))) for row in page]
            self._rows = np.concatenate([self._rows, np.array(codes)])
            block = unpack([row[3] for row in page])
            if self._blocks and len(self._blocks[-1]) + len(block) <= BLOCK:
                block = np.concatenate([self._blocks.pop(), block])
            self._blocks.append(block)
