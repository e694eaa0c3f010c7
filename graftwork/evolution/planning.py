"""Plans one candidate after another, asks an LLM for drafts within a run's allowance, and stores the outcomes."""

import os

from graftwork import llm
from graftwork.core import clock, project
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, StoreError, reason
from graftwork.evolution import drafting, planner, plans
from graftwork.evolution.shapes import Cycle, Findings
from graftwork.graph.model import Node, Patch, Props, digest
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.joining import joined
from graftwork.pipeline.candidates.shapes import OPEN, Candidate, plan_id
from graftwork.pipeline.scoring.rescoring import reappraise

QUESTIONS_PER_PLAN = 3
"""A run asks an LLM at most this often for each plan that was asked for."""


def new_cycle() -> Cycle:
    id = f"cycle:{clock.now()}:{os.urandom(3).hex()}"
    return Cycle(cycle=id, analyzed=[], refreshed=[], merged=[], set_aside=[], faded=[], waiting=0, notes=[])


class Planning:
    def __init__(self, engine: Engine, cycle: Cycle, limit: int, offered: drafting.Proposal | None = None) -> None:
        """`offered` is the caller's own draft, for the one idea that is then planned."""
        self.engine = engine
        self.offered = offered
        self.store = engine.store
        self.cycle = cycle
        self.code_version = project.load(engine).code_version
        self.questions_left = QUESTIONS_PER_PLAN * limit if llm.available(engine) else 0

    def owes_draft(self, plan: Node) -> bool:
        return self.questions_left > 0 and "asked" not in plan.props

    def plan(self, idea_id: str) -> None:
        """Plan the idea or set it aside, and note in the cycle which it was."""
        store = self.store
        if not (candidate := self._checked_again(idea_id)):
            return
        item = store.node(candidate.item)
        as_read = store.owners([candidate.item])
        if item is None:
            return
        earlier = store.node(plan_id(idea_id))
        patch = self._outcome(candidate, item, earlier)

        def write() -> bool:
            """A plan must not bring back the words of an item that was replaced or forgotten while it was made."""
            is_unchanged = store.owners([candidate.item]) == as_read and store.node(idea_id) is not None
            if is_unchanged:
                store.apply([patch])
            return is_unchanged

        if store.atomically(write):
            self._note(candidate, patch, earlier)

    def _checked_again(self, idea_id: str) -> Candidate | None:
        """The candidate, if it still stands once its item has been checked against the code as it is now."""
        if before := states.load(self.store, [idea_id]).get(idea_id):
            reappraise(self.engine, [before.item])
        candidate = states.load(self.store, [idea_id]).get(idea_id)
        return candidate if candidate and candidate.status in (*OPEN, "set_aside", "accepted") else None

    def _outcome(self, candidate: Candidate, item: Node, earlier: Node | None) -> Patch:
        """No objection holds against what the user has accepted, or against what was looked up in the code."""
        claim = joined(self.store, candidate).candidate.claim
        findings, objection, text = planner.brief(self.engine, item, claim, self._kept_places(item, earlier))
        overrules = candidate.status == "accepted" or candidate.kind == "dependency"
        notes: Props = {}
        if findings and (overrules or not objection):
            objection, notes = self._draft(item, findings, text, earlier.props if earlier else candidate.props)
        if findings and (overrules or not objection):
            return plans.planned(self.store, candidate, findings, self.code_version, notes)
        return states.restated(
            candidate, "set_aside", set_aside_because=objection, code_version=self.code_version, **notes
        )

    def _kept_places(self, item: Node, earlier: Node | None) -> list[str]:
        """The targets of an earlier plan for the same text. Finding a place is most of the work of planning."""
        basis = earlier.props.get("basis", {}) if earlier else {}
        if earlier is None or not plans.fingerprints(self.store, [item.id]).items() <= basis.items():
            return []
        return [target["id"] for target in earlier.props["targets"]]

    def _note(self, candidate: Candidate, patch: Patch, earlier: Node | None) -> None:
        plan = next((node for node in patch.nodes if node.label == "Plan"), None)
        if plan is None:
            if candidate.status in OPEN:
                self.cycle["set_aside"].append(candidate.id)
        elif earlier is None:
            self.cycle["analyzed"].append(candidate.id)
        elif earlier.with_props({"planned_at": None}) != plan.with_props({"planned_at": None}):
            self.cycle["refreshed"].append(candidate.id)

    def _draft(self, item: Node, findings: Findings, text: str, before: Props) -> tuple[str, Props]:
        """Add an LLM's draft to the findings. Returns its objection, and the mark of the question that it answered.

        `before` is of the last plan, or else of the candidate: whichever holds the last answer.
        """
        if not self.questions_left and not self.offered and "asked" not in before:
            return "", {}
        asked = drafting.question(self.engine, findings, text)
        mark = {"asked": digest(asked, plans.fingerprints(self.store, [item.id]))}
        if self.offered and self._take_offer(item, findings, asked, self.offered):
            return "", mark
        if before.get("asked") == mark["asked"]:
            return self._repeat_answer(findings, before), mark
        if not self.questions_left:
            return "", {}
        self.questions_left -= 1
        try:
            verified = drafting.draft(self.engine, item, findings, asked)
        except StoreError:
            raise
        except GraftworkError as error:
            self.questions_left = 0
            self.cycle["notes"].append(f"The LLM gave no draft, so plans are briefs until a later run: {reason(error)}")
            return "", {}
        findings["draft"] = verified.draft
        findings["evidence"] = verified.evidence or findings["evidence"]
        return verified.objection and f"the LLM objects: {verified.objection}", mark

    def _take_offer(self, item: Node, findings: Findings, asked: str, offered: drafting.Proposal) -> bool:
        findings["draft"] = drafting.verify(self.engine, item, findings, asked, offered).draft
        if findings["draft"] is None:
            self.cycle["notes"].append("No step is kept: each names code that the project lacks, or misquotes.")
        return findings["draft"] is not None

    def _repeat_answer(self, findings: Findings, before: Props) -> str:
        if "set_aside_because" in before:
            return str(before["set_aside_because"])
        if "draft" in before:
            findings["draft"] = drafting.relocated(self.engine, before["draft"])
        findings["evidence"] = before["evidence"]
        return ""
