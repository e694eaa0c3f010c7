"""One run of self-evolution: merge, refresh the plans whose ground has moved, and plan the best of the rest."""

import os

from graftwork import llm
from graftwork.core import clock, project
from graftwork.core.engine import Engine
from graftwork.core.leases import exclusive
from graftwork.errors import GraftworkError, StoreError, reason
from graftwork.evolution import drafting, planner
from graftwork.evolution.sameness import group, varied
from graftwork.evolution.shapes import Cycle, Findings
from graftwork.graph.model import Edge, Node, Patch, Props, digest, where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.states import CANDIDATE, DECIDED, FIELDS, OPEN, leads, plan_id, restated
from graftwork.pipeline.scoring import verdicts

TRIES_PER_PLAN = 10
"""A run ends after setting aside this many candidates for each plan that was asked for."""
QUESTIONS_PER_PLAN = 3
"""And it asks an LLM at most this often for each."""
IN_VIEW = 20
"""How many of the best plans the user is likely to look at."""


def evolve(engine: Engine, limit: int = 5) -> Cycle:
    store = engine.store
    if not store.revision():
        return _Run(engine, limit).cycle
    with exclusive(store, "evolve"):
        verdicts.complete(engine)
        verdicts.refresh(engine)
        run = _Run(engine, limit)
        run.cycle["merged"] = _merge(store)
        run.refresh()
        run.plan_best()
        run.cycle["waiting"] = store.count(leads("pending"))
        _log(store, run.cycle)
    return run.cycle


def _merge(store: Store) -> list[str]:
    every = {node.id: node for page in store.scan(where(CANDIDATE), FIELDS) for node in page}
    fresh = [id for id, node in every.items() if "compared" not in node.props]
    moves = group(store, list(every.values())) if fresh else {}

    def write() -> list[str]:
        # Meanwhile the user may have decided on one of them, or forgotten it.
        now = store.nodes({*moves, *moves.values()})
        free = {
            now[id].props["item"]: lead
            for id, lead in moves.items()
            if id in now and lead in now and (now[id].props["status"] not in DECIDED or "merged_into" in now[id].props)
        }
        patches = [states.merged(item, free[id]) for id, item in store.nodes(free).items()]
        store.apply(patches)
        store.update({id: {"compared": True} for id in fresh if id not in moves})
        return sorted(patch.owner for patch in patches)

    return store.atomically(write)


def _log(store: Store, cycle: Cycle) -> None:
    """Ids only, so that it keeps nothing of an item that is forgotten."""
    id, at = cycle["cycle"], clock.now()
    props = {"name": f"Evolution cycle {at}", "finished_at": at, **cycle, "cycle": None}
    edges = [Edge(id, "PLANNED", candidate) for candidate in (*cycle["analyzed"], *cycle["refreshed"])]
    store.apply([Patch(id, nodes=[Node(id, "EvolutionCycle", {}).with_props(props)], edges=edges)])


class _Run:
    def __init__(self, engine: Engine, limit: int) -> None:
        self.engine, self.store, self.limit = engine, engine.store, limit
        self.code_version = project.load(engine).code_version
        self.questions_left = QUESTIONS_PER_PLAN * limit if llm.available(engine) else 0
        id = f"cycle:{clock.now()}:{os.urandom(3).hex()}"
        self.cycle = Cycle(cycle=id, analyzed=[], refreshed=[], merged=[], set_aside=[], waiting=0, notes=[])

    def refresh(self) -> None:
        """Plan again what is stale or is owed a draft, and plan what was accepted without a plan.

        Any change to the code may move a blast radius or offer a better place, so the best few are checked for that.
        """
        planned = self.store.select(leads("analyzed", "accepted"), "-evolution_score", fields=FIELDS)
        plans = self.store.nodes([plan_id(candidate.id) for candidate in planned])
        stale = states.stale(self.store, plans.values())
        for rank, candidate in enumerate(planned):
            plan = plans.get(plan_id(candidate.id))
            if plan and "basis" not in plan.props:  # the expert agent's own
                continue
            moved = rank < IN_VIEW and candidate.props.get("code_version") != self.code_version
            if not plan or plan.id in stale or moved or (self.questions_left and "asked" not in plan.props):
                self._plan(candidate, plan)

    def plan_best(self) -> None:
        """What was set aside gets another look once the code has changed."""
        waiting = self.store.select(leads("pending"), fields=FIELDS)
        waiting += self.store.select(leads("set_aside").having("code_version", "!=", self.code_version), fields=FIELDS)
        support = states.supporters(self.store, [candidate.id for candidate in waiting])
        standing = states.standings(self.store, waiting, support)
        waiting.sort(key=lambda candidate: -standing[candidate.id].score)
        goal = len(self.cycle["analyzed"]) + self.limit
        shown = self.store.select(leads("analyzed"), "-evolution_score", IN_VIEW, FIELDS)
        for done, candidate in enumerate(varied(self.store, waiting[: TRIES_PER_PLAN * self.limit], shown), 1):
            self._plan(candidate, None)
            self.engine.progress("candidates", done)
            if len(self.cycle["analyzed"]) == goal:
                break

    def _plan(self, candidate: Node, earlier: Node | None) -> None:
        store, id = self.store, candidate.props["item"]
        item, read = store.node(id), store.owners([id]).get(id)
        if not item or not read:
            return
        findings, objection, text = planner.brief(self.engine, item)
        accepted, notes = candidate.props["status"] == "accepted", dict[str, object]()
        if findings and (accepted or not objection):
            objection, notes = self._draft(item, findings, text, earlier or store.node(candidate.id))
        if findings and (accepted or not objection):
            patch = self._planned(item, findings, notes)
        else:
            patch = restated(item, "set_aside", set_aside_because=objection, code_version=self.code_version, **notes)

        def write() -> bool:
            """A plan must not bring back the words of an item that was replaced or forgotten while it was made."""
            unchanged = store.owners([id]).get(id) == read and store.node(candidate.id) is not None
            store.apply([patch] if unchanged else [])
            return unchanged

        if not store.atomically(write):
            return
        if len(patch.nodes) == 1:
            self.cycle["set_aside"] += [candidate.id] if candidate.props["status"] in OPEN else []
        elif not earlier:
            self.cycle["analyzed"].append(candidate.id)
        elif earlier.with_props({"planned_at": None}) != patch.nodes[1].with_props({"planned_at": None}):
            self.cycle["refreshed"].append(candidate.id)

    def _draft(self, item: Node, findings: Findings, text: str, earlier: Node | None) -> tuple[str, Props]:
        """Add an LLM's draft to the findings. Returns its objection, and the mark of the question that it answered.

        `earlier` is the last plan, or else the candidate: whichever holds the last answer.
        """
        before = earlier.props if earlier else {}
        if not self.questions_left and "asked" not in before:
            return "", {}
        asked = drafting.question(self.engine, findings, text)
        mark = {"asked": digest(asked, states.fingerprints(self.store, [item.id]))}
        if before.get("asked") == mark["asked"]:
            if "set_aside_because" in before:
                return before["set_aside_because"], mark
            findings["draft"] = drafting.relocated(self.engine, before["draft"]) if "draft" in before else None
            findings["evidence"] = before["evidence"]
            return "", mark
        if not self.questions_left:
            return "", {}
        self.questions_left -= 1
        try:
            findings["draft"], evidence, objection = drafting.draft(self.engine, item, findings, asked)
        except StoreError:
            raise
        except GraftworkError as error:
            self.questions_left = 0
            self.cycle["notes"].append(f"The LLM gave no draft, so plans are briefs until a later run: {reason(error)}")
            return "", {}
        findings["evidence"] = evidence or findings["evidence"]
        return objection and f"the LLM objects: {objection}", mark

    def _planned(self, item: Node, findings: Findings, notes: Props) -> Patch:
        steps = findings["draft"]["steps"] if findings["draft"] else []
        symbols = [*findings["targets"], *(step["symbol"] for step in steps)]
        paths = list(dict.fromkeys(symbol["path"] for symbol in symbols))
        patch = restated(item, "analyzed", paths=paths, code_version=self.code_version)
        basis = states.fingerprints(self.store, [item.id, *(f"file:{path}" for path in paths)])
        plan = Node(plan_id(patch.owner), "Plan", {"name": item.name, "basis": basis}).with_props({**findings, **notes})
        patch.nodes.append(plan)
        patch.edges += [
            Edge(patch.owner, "HAS_PLAN", plan.id),
            *(Edge(patch.owner, "TARGETS", s["id"]) for s in symbols),
        ]
        return patch
