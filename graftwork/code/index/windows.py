"""Where some terms stand close together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwork.code.index import GAP, distinct
from graftwork.code.index.segments import NOTHING, Numbers

Scores = NDArray[np.float64]


class Spread(NamedTuple):
    anchors: Numbers
    """The lines around which the terms were looked for, in order."""
    distances: Numbers
    """For each term, how many lines its nearest use is from each anchor. GAP stands for any more than that."""

    def within(self, reach: int, weights: Scores) -> Scores:
        """For each anchor, the weight of the terms that are at most so many lines away."""
        found: Scores = weights @ (self.distances <= reach)
        return found

    def near(self, weights: Scores) -> Scores:
        """For each anchor, the weight of the terms around it, of which the further count less."""
        found: Scores = weights @ NEARNESS[self.distances]
        return found


NEARNESS = np.array([1 / (1 + distance / 3) if distance < GAP // 2 else 0 for distance in range(GAP + 1)])


def anchors_of(rows: Sequence[Numbers], most: int) -> Numbers:
    """The lines of the rarest terms. A place that has none of those is no good match, so the rest are not tried."""
    chosen = [NOTHING]
    room = most
    for lines in sorted(rows, key=len):
        if room > 0:
            chosen.append(lines[:: len(lines) // room + 1])
            room -= len(lines)
    return distinct(np.sort(np.concatenate(chosen)))


def spread(rows: Sequence[Numbers], anchors: Numbers) -> Spread:
    distances = np.full((len(rows), len(anchors)), GAP)
    for position, lines in enumerate(rows):
        if len(lines):
            after = lines.searchsorted(anchors)
            to_next = np.abs(lines.take(after, mode="clip") - anchors)
            to_previous = np.abs(anchors - lines.take(after - 1, mode="clip"))
            distances[position] = np.minimum(to_next, to_previous)
    return Spread(anchors, np.minimum(distances, GAP))
