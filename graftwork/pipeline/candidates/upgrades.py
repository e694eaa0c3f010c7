"""The advisories of one package count as one idea, since one upgrade settles them all.

Each stays a candidate of its own, with its own state and record, and they are joined only when they are read. So each
closes with its own fix, and a decision never covers one that arrives after it.
"""

from collections.abc import Iterable

from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import OPEN, Candidate, Status

Group = tuple[str, tuple[Status, ...]]


def members(store: Store, candidate: Candidate) -> list[Candidate]:
    """The advisories that share the candidate's upgrade and its state, itself among them, the worst first."""
    group = _group_of(candidate)
    if group is None:
        return [candidate]
    upgrade, statuses = group
    nodes = store.select(states.leads(*statuses).having("upgrade", "=", upgrade))
    others = [Candidate.of(node) for node in nodes if node.id != candidate.id]
    return sorted([candidate, *others], key=worst_first)


def one_each(candidates: Iterable[Candidate]) -> list[Candidate]:
    """These in their order, with only the worst advisory of each upgrade."""
    listed = list(candidates)
    worst: dict[Group | str, str] = {}
    for candidate in sorted(listed, key=worst_first):
        worst.setdefault(_group_of(candidate) or candidate.id, candidate.id)
    kept = set(worst.values())
    return [candidate for candidate in listed if candidate.id in kept]


def worst_first(candidate: Candidate) -> tuple[bool, float, str]:
    return not candidate.is_urgent, -candidate.score, candidate.id


def _group_of(candidate: Candidate) -> Group | None:
    if candidate.upgrade is None or candidate.lead:
        return None
    return candidate.upgrade, OPEN if candidate.status in OPEN else (candidate.status,)
