"""Merges the candidates that carry one idea. The model's libraries are loaded only where there is something new."""

from collections.abc import Sequence

from graftwork.core.engine import Engine
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import DECIDED, OPEN, Candidate

MOST_SUPPORTERS = 20
"""How many of a lead's supporters a new candidate is compared with."""


def merge(engine: Engine) -> list[str]:
    """Returns the candidates that now support another."""
    store = engine.store
    fresh = states.summaries(store, states.leads(*OPEN, *DECIDED).having("compared", "missing"))
    if not fresh:
        return []
    from graftwork.evolution.merging.grouping import group

    groups = group(engine, _with_settled(store, fresh))

    def write() -> list[str]:
        moves = dict(groups.moves)
        for former_lead, members in states.supporters(store, list(moves)).items():
            moves |= {member.id: moves[former_lead] for member in members}
        # Meanwhile the user may have decided on one of them, or forgotten it.
        now = states.load(store, {*moves, *moves.values()})
        free = [now[id] for id, lead in moves.items() if id in now and lead in now]
        patches = [states.merged(one, moves[one.id]) for one in free if one.lead or not one.is_decided]
        store.apply(patches)
        store.update({one.id: {"compared": True, "theme": groups.themes.get(one.id)} for one in fresh})
        return sorted(patch.owner for patch in patches)

    return store.atomically(write)


def preview(engine: Engine, shown: Sequence[Candidate]) -> dict[str, str]:
    """The lead that each of these would be merged into, for those that would. Nothing is written."""
    if all(candidate.is_compared for candidate in shown):
        return {}
    from graftwork.evolution.merging.grouping import group

    store = engine.store
    asked = store.revision(), *(candidate.id for candidate in shown)
    return engine.cached("repeats", asked, lambda: group(engine, _with_settled(store, shown)).moves)


def _with_settled(store: Store, fresh: Sequence[Candidate]) -> list[str]:
    """The ids to compare. A dismissal also holds against copies of what had been merged into the dismissed idea."""
    unplaced = states.leads("set_aside").having("code_version", ">", "")
    settled = states.summaries(store, states.leads(*OPEN, *DECIDED).having("compared", "=", True))
    settled += states.summaries(store, states.leads(*DECIDED).having("compared", "missing"))
    settled += states.summaries(store, unplaced, len(settled) + len(fresh))
    ids = [candidate.id for candidate in (*settled, *fresh)]
    for members in states.supporters(store, ids).values():
        ids += [member.id for member in members[:MOST_SUPPORTERS]]
    return list(dict.fromkeys(ids))
