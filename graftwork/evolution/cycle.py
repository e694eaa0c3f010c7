"""One run of self-evolution: catch up with the code, merge, refresh old plans, and plan the best of the rest."""

from pathlib import Path

from graftwork.core import clock, project
from graftwork.core.engine import Engine
from graftwork.core.items import Ref
from graftwork.core.leases import exclusive
from graftwork.evolution import fading, merging, plans, ranking
from graftwork.evolution.planning import Planning, new_cycle
from graftwork.evolution.shapes import Cycle
from graftwork.graph.model import Edge, Node, Patch
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states, upgrades
from graftwork.pipeline.candidates.joining import joined
from graftwork.pipeline.candidates.shapes import OPEN, Candidate, plan_id
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.scoring import verdicts

TRIES_PER_PLAN = 10
"""A run ends after setting aside this many candidates for each plan that was asked for."""
IN_VIEW = 5
"""How many of the best plans the user is likely to look at."""


def evolve(engine: Engine, limit: int = 5) -> Cycle:
    store = engine.store
    cycle = new_cycle()
    if not store.revision():
        return cycle
    with exclusive(store, "evolve"):
        cycle["notes"] += _catch_up(engine)
        verdicts.complete(engine)
        verdicts.refresh(engine)
        cycle["merged"] = merging.merge(engine)
        planning = Planning(engine, cycle, limit)
        _refresh(planning)
        _plan_best(planning, limit)
        cycle["faded"] = fading.fade(store, cycle["analyzed"])
        cycle["waiting"] = _waiting(store)
        _log(store, cycle)
    return cycle


def _catch_up(engine: Engine) -> list[str]:
    """Read what has changed in the project's folder. A worker that cannot see it plans on the code as it is stored."""
    root = project.load(engine).root
    if not root:
        return []
    if not Path(root).is_dir():
        return ["The project's folder is not here, so the plans rest on the code as it was last read."]
    report = ingest_found(engine.acting_as(engine.actor._replace(remote=False)), [Ref("project", root)])
    return [f"The project was not read in full: {error['reason']}" for error in report["errors"][:1]]


def _refresh(planning: Planning) -> None:
    """Plan again what is stale or is owed a draft, and plan what was accepted without a plan.

    Any change to the code may move a blast radius, so the best few are checked for that.
    """
    store = planning.store
    nodes = store.select(states.leads("analyzed", "accepted"), "-evolution_score")
    stored = store.nodes([plan_id(node.id) for node in nodes])
    stale = plans.stale(store, stored.values())
    for rank, candidate in enumerate(upgrades.one_each(map(Candidate.of, nodes))):
        plan = stored.get(plan_id(candidate.id))
        if plan is None:
            planning.plan(candidate.id)
        elif "basis" in plan.props:  # else it is the expert agent's own
            may_have_moved = rank < IN_VIEW and candidate.props.get("code_version") != planning.code_version
            has_moved = plan.id in stale or plans.lists_other_uses(plan, joined(store, candidate).candidate)
            if has_moved or may_have_moved or planning.owes_draft(plan):
                planning.plan(candidate.id)


def _plan_best(planning: Planning, limit: int) -> None:
    """What was set aside for want of a place gets another look once the code has changed, but only after the rest."""
    store = planning.store
    open_ideas = upgrades.one_each(states.summaries(store, states.leads(*OPEN)))
    support = states.supporters(store, [candidate.id for candidate in open_ideas])
    ordered = ranking.in_order(open_ideas, ranking.standings(store, open_ideas, support))
    waiting = [candidate for candidate in ordered if candidate.status == "pending"][: TRIES_PER_PLAN * limit]
    unplaced = (
        states.leads("set_aside").having("code_version", ">", "").having("code_version", "!=", planning.code_version)
    )
    goal = len(planning.cycle["analyzed"]) + limit
    for done, candidate in enumerate([*waiting, *states.summaries(store, unplaced, limit)], 1):
        planning.plan(candidate.id)
        planning.engine.progress("candidates", done)
        if len(planning.cycle["analyzed"]) == goal:
            break


def _waiting(store: Store) -> int:
    """How many ideas have no plan. An upgrade has one when its worst advisory has."""
    advisories = states.summaries(store, states.leads(*OPEN).having("upgrade", ">", ""))
    unplanned = sum(candidate.status == "pending" for candidate in upgrades.one_each(advisories))
    return unplanned + store.count(states.leads("pending").having("upgrade", "missing"))


def _log(store: Store, cycle: Cycle) -> None:
    """Ids only, so that it keeps nothing of an item that is forgotten."""
    id = cycle["cycle"]
    at = clock.now()
    props = {"name": f"Evolution cycle {at}", "finished_at": at, **cycle, "cycle": None}
    edges = [Edge(id, "PLANNED", candidate) for candidate in (*cycle["analyzed"], *cycle["refreshed"])]
    store.apply([Patch(id, nodes=[Node(id, "EvolutionCycle", {}).with_props(props)], edges=edges)])
