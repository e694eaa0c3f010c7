"""The order in which ideas are planned and shown."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graftwork.graph.store import Store
from graftwork.pipeline.candidates.shapes import Candidate

REPEATED_ORIGIN = 0.75
"""What an idea's score is multiplied by for each better one from its item, or about its dependency."""
REPEATED_NEWS, LEAST_NEWS = 0.9, 0.74
"""News that touches the code loses less, and not below most other ideas, since all of it must be dealt with."""
MOST_URGENT = 2
"""So many urgent ideas about one dependency go first, and the rest by their scores."""
REPEATED_THEME = 0.85


class Standing(NamedTuple):
    score: float
    support: int


def standings(
    store: Store, candidates: Sequence[Candidate], merged_in: Mapping[str, list[Candidate]]
) -> dict[str, Standing]:
    """The best score that any carrier of an idea has, raised by their number. Reposts count as carriers.

    Support closes at most half of the gap to 1, so that no flood of reposts outranks a much better idea.
    """
    carriers = {candidate.id: [candidate, *merged_in.get(candidate.id, ())] for candidate in candidates}
    items = {carrier.item for some in carriers.values() for carrier in some}
    reposts = store.degrees(list(items), "in", ["REPOSTS"])
    found = {}
    for id, some in carriers.items():
        best = max(carrier.score for carrier in some)
        own_items = {carrier.item for carrier in some}
        support = len(own_items) - 1 + sum(reposts.get(item, 0) for item in own_items)
        found[id] = Standing(round(best + (1 - best) / 2 * support / (support + 2), 4), support)
    return found


def in_order(candidates: Sequence[Candidate], standing: Mapping[str, Standing]) -> list[Candidate]:
    """Urgent ones first, and then by score. An idea gives way if one before it has its origin or theme."""
    from_origin = Counter[tuple[str, bool]]()
    on_theme = Counter[str]()

    def key(candidate: Candidate) -> tuple[int, float, str]:
        earlier = from_origin[_origin(candidate)]
        score = standing[candidate.id].score
        if candidate.kind == "dependency":
            score = max(score * REPEATED_NEWS**earlier, min(score, LEAST_NEWS + score / 100))
        else:
            score *= REPEATED_ORIGIN**earlier * REPEATED_THEME ** on_theme[_theme(candidate)]
        turn = min(earlier, MOST_URGENT) if candidate.is_urgent else MOST_URGENT
        return turn, -score, candidate.id

    by_id = {candidate.id: candidate for candidate in candidates}
    queue = sorted(map(key, candidates))
    ordered = []
    while queue:
        queued = heapq.heappop(queue)
        candidate = by_id[queued[-1]]
        if key(candidate) != queued:  # it has lost ground since it was queued
            heapq.heappush(queue, key(candidate))
            continue
        ordered.append(candidate)
        from_origin[_origin(candidate)] += 1
        on_theme[_theme(candidate)] += 1
    return ordered


def _origin(candidate: Candidate) -> tuple[str, bool]:
    """What a dependency adds is no repeat of what it breaks."""
    return candidate.origin, candidate.kind == "dependency"


def _theme(candidate: Candidate) -> str:
    return str(candidate.props.get("theme", candidate.id))
