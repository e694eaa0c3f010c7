"""The places where most of a claim's words meet."""

from typing import NamedTuple

import numpy as np

from graftwork.code.index import Index, windows
from graftwork.code.index.roles import Role
from graftwork.code.index.segments import Numbers
from graftwork.code.index.windows import Scores, Spread
from graftwork.code.presence.denials import DENIAL
from graftwork.code.presence.wanted import Wanted

MOST_ANCHORS = 1200
HALF_WEIGHT_AT = 8
"""A claim names its subject first: the term at this position counts half as much as the first."""
APART = 8
"""Lines closer than this are one place."""
MOST_TRIED = 30
MOST_PLACES = 3
LEAST_ON_LINE = 0.2
LEAST_AROUND = 0.35
"""A place with a smaller share of the claim is neither read nor cited."""
KEY_TERM_REACH = 10
"""Nor is one that is further than this from one of the claim's key terms."""
KEY_TERM = 0.85
"""A term that has this share of the weightiest one's weight is one that the claim turns on."""
USUAL_HEIGHT = 10_000
"""In a project of far fewer lines, a word is not rare for being on only one."""
WORTH = np.array(
    [{Role.MANIFEST: 0.9, Role.CHANGELOG: 0.85, Role.EXAMPLE: 0.8, Role.TEST: 0.7}.get(role, 1.0) for role in Role]
)
"""To a reader, who would rather see the thing than a test of it."""


class Places(NamedTuple):
    rows: dict[str, Numbers]
    """The lines of each of the claim's terms."""
    weights: Scores
    """Of each term: 1 if no line has it, and near 0 if most do."""
    spread: Spread
    roles: Numbers
    """Of each anchor's file."""

    @property
    def earliness(self) -> Scores:
        return 1 / (1 + np.arange(len(self.rows)) / HALF_WEIGHT_AT)

    @property
    def uses(self) -> Numbers:
        return np.array([len(lines) for lines in self.rows.values()], np.int64)

    def shares(self, emphasis: Scores) -> Scores:
        """For each anchor, how much of the claim stands around it."""
        weights = self.weights * emphasis
        return self.spread.near(weights / weights.sum())


def places_for(index: Index, wanted: Wanted) -> Places:
    rows = index.lines(wanted.terms)
    height = int(index.starts[-1])
    uses = np.array([len(lines) for lines in rows.values()])
    rarity = np.log(height / (uses + 3)) / np.log(max(height, USUAL_HEIGHT) / 3)
    weights = np.where(uses == 0, 1, np.maximum(rarity, 0.01))
    anchors = windows.anchors_of(list(rows.values()), MOST_ANCHORS)
    roles = index.roles[index.files_of(anchors)].astype(np.int64)
    counted = roles != Role.ASIDE
    return Places(rows, weights, windows.spread(list(rows.values()), anchors[counted]), roles[counted])


def best_lines(index: Index, places: Places, emphasis: Scores) -> list[int]:
    """The few lines that would best show the thing, each in another place. None denies what it names."""
    weights = places.weights * emphasis
    on_line = places.spread.within(0, weights / weights.sum())
    around = places.shares(emphasis)
    order = np.argsort(-(on_line + around) * WORTH[places.roles], kind="stable")
    has_key_terms = places.spread.distances[weights >= KEY_TERM * weights.max()].max(axis=0) <= KEY_TERM_REACH
    order = order[((on_line >= LEAST_ON_LINE) & (around >= LEAST_AROUND) & has_key_terms)[order]]
    chosen: list[int] = []
    for line in places.spread.anchors[order[:MOST_TRIED]].tolist():
        if all(abs(line - other) > APART for other in chosen) and not DENIAL.search(index.text(line)):
            chosen.append(line)
            if len(chosen) == MOST_PLACES:
                break
    return chosen
