"""The caller's own model as the judge: the shortlist goes out, and its judgements and steps come back.

They take the way of the LLM judge's answers and drafts, through the same cache and the same checks.
"""

from collections.abc import Iterator
from typing import NamedTuple

from typing_extensions import TypedDict

from graftwork.classifiers.judge import Judgement, judgement_of
from graftwork.classifiers.verdict import WHOLE, ClaimVerdict, Kind, Mention
from graftwork.classifiers.weighing import is_open_to_opinion
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.leases import exclusive
from graftwork.errors import NotFound, UsageError
from graftwork.evolution import planner
from graftwork.evolution.drafting import Proposal
from graftwork.evolution.origins import origin
from graftwork.evolution.planning import Planning, new_cycle
from graftwork.evolution.shapes import Draft, Origin, Target
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.naming import find_idea
from graftwork.pipeline.candidates.shapes import CLAIM_MARK, OPEN, Address, Candidate, Status, plan_id
from graftwork.pipeline.scoring import judging, rescoring, verdicts
from graftwork.pipeline.scoring.scored import SCORED
from graftwork.pipeline.scoring.subjects import stored_subjects

MOST_ITEMS = 1000
PAGE = 25
MOST_TEXT = 800


class Shortlisted(Origin):
    id: str
    """For `assess`."""
    idea: str | None
    """Null for a claim that is not yet an idea."""
    kind: Kind
    text: str
    """The claim, with the sentences that explain it."""
    evolution_potential: float
    why: str
    project_has: list[Mention]
    project_lacks: list[str]
    code: list[Target]


class Shortlist(TypedDict):
    project: str
    interests: list[str]
    claims: list[Shortlisted]
    truncated: bool


class Assessed(TypedDict):
    id: str
    idea: str | None
    """Null if the claim is not, or is no longer, an idea."""
    status: Status | None
    evolution_potential: float
    draft: Draft | None
    """What is left of the steps after the checks."""
    notes: list[str]


class Claim(NamedTuple):
    item: Node
    verdict: ClaimVerdict | None
    """None for an item that is judged as a whole."""

    @property
    def address(self) -> Address:
        return Address(self.item.id, self.verdict["key"] if self.verdict else WHOLE)

    @property
    def potential(self) -> float:
        return float((self.verdict or self.item.props).get("evolution_potential", 0.0))

    @property
    def is_open_to_opinion(self) -> bool:
        return is_open_to_opinion(self.verdict) if self.verdict else not self.item.props.get("ruled_out")


def shortlist(engine: Engine, limit: int) -> Shortlist:
    """The best claims that neither a model nor the user has judged."""
    settings = project.load(engine)
    found: list[Claim] = []
    if engine.has_store:
        verdicts.refresh(engine)
        found = _best_unjudged(engine, settings, limit + 1)
    claims = [_shortlisted(engine, claim) for claim in found[:limit]]
    return Shortlist(project=settings.name, interests=settings.interests, claims=claims, truncated=len(found) > limit)


def _best_unjudged(engine: Engine, settings: project.Project, count: int) -> list[Claim]:
    near = SCORED.having("evolution_potential", ">=", judging.NEAR * settings.threshold)
    ranked = engine.store.select(near, "-evolution_potential", MOST_ITEMS, ["evolution_potential"])
    found: list[Claim] = []
    for start in range(0, len(ranked), PAGE):
        # An item's potential is that of its best claim, so the items from here on have no better one.
        if len(found) == count and found[-1].potential >= ranked[start].props["evolution_potential"]:
            break
        items = engine.store.nodes([item.id for item in ranked[start : start + PAGE]])
        found += _unjudged(engine, settings, items)
        found = sorted(found, key=lambda claim: (-claim.potential, claim.address))[:count]
    return found


def _unjudged(engine: Engine, settings: project.Project, items: dict[str, Node]) -> Iterator[Claim]:
    subjects = stored_subjects(engine, list(items.values()))
    keys = {subject.id: judging.key_of(settings.interests, subject) for subject in subjects}
    kept = tables.JUDGEMENTS.get_many(engine.store, keys.values())
    candidates = states.of_items(engine.store, keys)
    for id, key in keys.items():
        settled = {candidate.address.key for candidate in candidates[id] if candidate.status not in OPEN}
        if WHOLE in settled:  # what holds for the whole item covers all that it says
            continue
        for claim in _claims_of(items[id]):
            is_judged = claim.address.key in settled or judgement_of(kept.get(key, {}), claim.address.key)
            if claim.is_open_to_opinion and not is_judged and claim.potential >= judging.NEAR * settings.threshold:
                yield claim


def _claims_of(item: Node) -> list[Claim]:
    return [Claim(item, verdict) for verdict in item.props.get("claims", [])] or [Claim(item, None)]


def _shortlisted(engine: Engine, claim: Claim) -> Shortlisted:
    item, verdict = claim
    findings = planner.brief(engine, item, verdict).findings
    entry = Shortlisted(
        **origin(item),
        id=claim.address.record_key,
        idea=claim.address.idea_id if _candidate(engine, claim) else None,
        kind="technique",
        text=item.props["text"][:MOST_TEXT],
        evolution_potential=claim.potential,
        why=item.props["evolution_reasoning"],
        project_has=[],
        project_lacks=[],
        code=findings["targets"] if findings else [],
    )
    if verdict:
        start, end = verdict["context"]
        entry["name"] = verdict["name"]
        entry["kind"] = verdict["kind"]
        entry["text"] = item.props["text"][start:end][:MOST_TEXT] or verdict["statement"]
        entry["why"] = verdict["evidence"]
        entry["project_has"] = verdict["found"]
        entry["project_lacks"] = verdict["missing"]
    return entry


def assess(engine: Engine, id: str, judgement: Judgement, proposal: Proposal | None) -> Assessed:
    if not engine.has_store:
        raise NotFound("there is nothing to assess yet; start with `graftwork init`")
    verdicts.refresh(engine)
    claim = _named(engine, id)
    candidate = _candidate(engine, claim)
    if candidate and candidate.status in ("dismissed", "implemented"):
        raise UsageError(f"{candidate.id} is {candidate.status}, and the user's decision stands")
    notes = []
    if claim.is_open_to_opinion:
        claim = _judged(engine, claim, judgement)
    else:
        notes.append("The judgement is not counted: what was looked up in the code stands.")
    draft = _drafted(engine, claim, proposal, notes) if proposal else None
    candidate = _candidate(engine, claim)
    return Assessed(
        id=claim.address.record_key,
        idea=candidate.id if candidate else None,
        status=candidate.status if candidate else None,
        evolution_potential=claim.potential,
        draft=draft,
        notes=notes,
    )


def _named(engine: Engine, id: str) -> Claim:
    """The claim that an id from `triage` names, or that an idea is."""
    address = Address.of_record(id)
    item = engine.store.node(address.item) if CLAIM_MARK in id else None
    if item is None:
        named = find_idea(engine.store, id)
        item = named.item
        address = named.address
    if "relevance" not in item.props:
        raise UsageError(f"{item.id} has not been scored; run `graftwork evolve` first")
    for claim in _claims_of(item):
        if claim.address == address:
            return claim
    if address.key == WHOLE and engine.store.node(address.idea_id):
        return Claim(item, None)
    raise NotFound(f"{id} names no one claim of {item.id}; take an id from triage")


def _candidate(engine: Engine, claim: Claim) -> Candidate | None:
    id = claim.address.idea_id
    return states.load(engine.store, [id]).get(id)


def _judged(engine: Engine, claim: Claim, judgement: Judgement) -> Claim:
    """Keep the judgement, and give the claim as it then stands."""
    subjects = stored_subjects(engine, [claim.item])
    if not subjects:
        raise UsageError(f"{claim.item.id} has no vectors yet; run `graftwork evolve` first")
    judging.keep_agents_judgement(engine, subjects[0], claim.address.key, judgement)
    rescoring.reweigh(engine, [claim.item.id])
    item = engine.store.node(claim.item.id) or claim.item
    return next((now for now in _claims_of(item) if now.address == claim.address), Claim(item, None))


def _drafted(engine: Engine, claim: Claim, proposal: Proposal, notes: list[str]) -> Draft | None:
    id = claim.address.idea_id
    candidate = _candidate(engine, claim)
    if candidate is None or candidate.status not in (*OPEN, "accepted"):
        notes.append("The steps are not kept, since this is not an open or accepted idea.")
        return None
    with exclusive(engine.store, "evolve"):
        planning = Planning(engine, new_cycle(), limit=0, offered=proposal)
        planning.plan(id)
    notes += planning.cycle["notes"]
    plan = engine.store.node(plan_id(id))
    if plan is None:
        notes.append(f"The steps are not kept, since the idea gets no plan; `graftwork show {id}` says why.")
    draft: Draft | None = plan.props.get("draft") if plan else None
    return draft
