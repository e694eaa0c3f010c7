"""Nearest neighbours: a scan of each vector's signs, held in memory, and then exact cosines for the likeliest."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from graftwork.classifiers.vectors import Vectors, unpack
from graftwork.graph.model import Where
from graftwork.graph.sqlite.database import Database
from graftwork.graph.sqlite.ranking import Mirror, Sieve, top
from graftwork.graph.sqlite.sql import EACH, pack

Bits = NDArray[np.uint64]
SHORTLIST = 400
"""So many get an exact cosine, or four for each one wanted. Among fewer vectors the search is exact."""
PLANES = 3
"""The bits to which the size of each of the query's components is rounded."""


class Nearest:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._sieve = Sieve(db)
        self._signs = Mirror(db, "vector", "added", "passage", "CAST(group_concat(data, '') AS BLOB)", _signs)

    def best(self, vector: Vectors, spaces: Collection[str], where: Where, limit: int) -> dict[int, float]:
        """The best passages with their cosines."""
        with self._db.transaction():
            rows = self._signs.rows()
            wanted, where = self._sieve.narrowed(rows.passages, self._signs.in_spaces(rows, spaces), where)
            most = max(SHORTLIST, 4 * limit)
            likeness = -_distance(rows.values, vector)[wanted] if len(wanted) > most else np.zeros(len(wanted))
            shortlist = wanted[self._sieve.best(rows.passages[wanted], likeness, where, most, 2 * limit)]
            keys = pack(rows.keys[shortlist].tolist())
            stored = self._db.run(f"SELECT passage, data FROM vector WHERE added IN {EACH}", [keys])
        if not stored:
            return {}
        cosines = np.einsum("ij,j->i", unpack([data for _, data in stored]), vector)  # BLAS would wake its threads
        return {stored[at][0]: float(cosines[at]) for at in top(cosines, limit).tolist()}


def _signs(data: bytes, count: int) -> Bits:
    return _bits(np.frombuffer(data, "<i2").reshape(count, -1) < 0)


def _bits(flags: NDArray[np.bool_]) -> Bits:
    """One column of 64-bit words for each row of flags."""
    packed = np.packbits(flags, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T)


def _distance(signs: Bits, vector: Vectors) -> NDArray[np.int32]:
    """For each stored vector, the summed size of the query's components where their signs differ."""
    sizes = np.rint(np.abs(vector) * (2**PLANES - 1) / (np.abs(vector).max() or 1)).astype(int)
    query = _bits(np.array([vector < 0, *(sizes >> plane & 1 for plane in range(PLANES))], bool))
    counts = np.zeros((PLANES, signs.shape[1]), np.uint16)
    for stored, (sign, *masks) in zip(signs, query, strict=True):
        differ = stored ^ sign
        for count, mask in zip(counts, masks, strict=True):
            count += np.bitwise_count(differ & mask)
    distance: NDArray[np.int32] = np.einsum("p,pn->n", 1 << np.arange(PLANES, dtype=np.int32), counts)
    return distance
