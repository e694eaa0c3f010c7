"""The places where most of a claim's words meet."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graftwork.code.index import Index, among, windows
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
SIDES = (Role.CODE,), (Role.DOCS, Role.CHANGELOG), (Role.TEST, Role.EXAMPLE)
"""What a project really has tends to show in its code, in its docs and in its tests."""


class Places(NamedTuple):
    rows: dict[str, Numbers]
    """The lines of each of the claim's terms."""
    rarity: Scores
    """Of each term: 1 if no line has it, and near 0 if most do."""
    spread: Spread
    roles: Numbers
    """Of each anchor's file."""

    @property
    def weights(self) -> Scores:
        return self.rarity / (1 + np.arange(len(self.rarity)) / HALF_WEIGHT_AT)

    @property
    def absent(self) -> list[str]:
        return [term for term, lines in self.rows.items() if not len(lines)]


def places_for(index: Index, wanted: Wanted) -> Places:
    rows = index.lines(wanted.terms)
    height = int(index.starts[-1])
    uses = np.array([len(lines) for lines in rows.values()])
    rarity = np.maximum(np.log(height / (uses + 3)) / np.log(height / 3), 0.01)
    anchors = windows.anchors_of(list(rows.values()), MOST_ANCHORS)
    roles = index.roles[index.files_of(anchors)].astype(np.int64)
    counted = roles != Role.ASIDE
    return Places(rows, rarity, windows.spread(list(rows.values()), anchors[counted]), roles[counted])


def best_lines(index: Index, places: Places, scores: Scores, most: int) -> list[int]:
    """The anchors that score best, each in another place, but for those that deny what they name."""
    chosen: list[int] = []
    for line in places.spread.anchors[np.argsort(-scores, kind="stable")[:MOST_TRIED]].tolist():
        if all(abs(line - other) > APART for other in chosen) and not DENIAL.search(index.text(line)):
            chosen.append(line)
            if len(chosen) == most:
                break
    return chosen


def breadth(index: Index, places: Places) -> float:
    """The share of the claim that the best place has, averaged over those sides that the project has at all."""
    shares = places.spread.near(places.rarity) / places.rarity.sum()
    best = np.zeros(len(Role))
    np.maximum.at(best, places.roles, shares)
    bests = [max(best[role] for role in side) for side in SIDES if not index.roles_held.isdisjoint(side)]
    return float(sum(bests) / max(1, len(bests)))


def paired(wanted: Wanted, places: Places) -> float:
    """How far the terms that are neighbours in the claim share lines in the project."""
    rarity = dict(zip(places.rows, places.rarity.tolist(), strict=True))
    shared = total = 0.0
    for pair in set(pairwise(wanted.terms)):
        if pair[0] != pair[1]:
            rarer, commoner = sorted((places.rows[term] for term in pair), key=len)
            times = len(among(rarer[:MOST_ANCHORS], commoner))
            weight = rarity[pair[0]] + rarity[pair[1]]
            shared += weight * times / (times + 2)
            total += weight
    return shared / total if total else float(not places.absent)
