"""Ideas as the user sees them."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import cast

from graftwork.classifiers.verdict import ClaimVerdict
from graftwork.core.engine import Engine
from graftwork.errors import NotFound
from graftwork.evolution import documents, merging, plans, ranking
from graftwork.evolution.attempts import records as attempt_records
from graftwork.evolution.filters import Filters, is_left_out, window
from graftwork.evolution.origins import date_of, is_quotable, origin
from graftwork.evolution.ranking import Standing
from graftwork.evolution.shapes import Findings, Idea, Ideas, Plan, Prior, Shown, Sibling
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states, upgrades
from graftwork.pipeline.candidates.decisions import record_of
from graftwork.pipeline.candidates.joining import joined
from graftwork.pipeline.candidates.naming import Named, find_idea
from graftwork.pipeline.candidates.shapes import OPEN, Address, Candidate, plan_id
from graftwork.pipeline.scoring import verdicts

MOST_TEXT = 20_000
MOST_SUPPORTERS = 20
NO_FINDINGS = Findings(
    evidence=[],
    headline="",
    targets=[],
    dependents=[],
    dependent_count=0,
    tests=[],
    test_count=0,
    counts_cut=False,
    blind_spots=[],
    prior=Prior(found=[], missing=[], dependencies=[], likely=False),
    checks=[],
    draft=None,
    planned_at="",
)
"""A plan that the expert agent wrote about its own failures has its own `markdown`, and names no code."""


def ideas(engine: Engine, filters: Filters, limit: int) -> Ideas:
    """Urgent ideas come first, then those with a plan, then those that wait for one."""
    if not engine.has_store:
        return Ideas(ideas=[], truncated=False, better_waiting=0)
    store = engine.store
    verdicts.refresh(engine)
    found, is_cut = window(engine, filters, limit)
    support = states.supporters(store, [candidate.id for candidate in found])
    if filters.status in (None, *OPEN):
        found = _without_repeats(engine, found, support)
    found = upgrades.one_each(one for one in found if not is_left_out(one, support[one.id], filters))
    by_merit = ranking.in_order(found, ranking.standings(store, found, support))
    urgent = list(takewhile(lambda one: one.is_urgent, by_merit))
    listed = [*urgent, *sorted(by_merit[len(urgent) :], key=lambda one: one.status == "pending")][:limit]
    passed_over = [candidate for candidate in by_merit[:limit] if candidate not in listed]
    loaded = states.load(store, [candidate.id for candidate in listed])
    items = store.nodes({candidate.item for candidate in listed})
    named = [Named(items[one.item], loaded[one.id]) for one in listed if one.item in items and one.id in loaded]
    return Ideas(
        ideas=_ideas(store, named, support), truncated=is_cut or len(found) > limit, better_waiting=len(passed_over)
    )


def _without_repeats(engine: Engine, found: list[Candidate], support: dict[str, list[Candidate]]) -> list[Candidate]:
    """Merge what has arrived since the last `evolve`, for this view alone, and add it to `support`."""
    moves = merging.preview(engine, found)
    for candidate in found:
        if candidate.id in moves:
            support[moves[candidate.id]].append(candidate)
    return [candidate for candidate in found if candidate.id not in moves]


def show(engine: Engine, id: str) -> Shown:
    from graftwork.evolution.reach import picture

    if not engine.has_store:
        raise NotFound("there are no ideas yet; start with `graftwork init`")
    store = engine.store
    verdicts.refresh(engine)
    with store.snapshot():
        named = find_idea(store, id)
        support = states.supporters(store, [named.address.idea_id])
        (idea,) = _ideas(store, [named], support)
        others = list(dict.fromkeys(supporter.item for supporter in support[idea["id"]]))[:MOST_SUPPORTERS]
        carriers = store.nodes(others)
        supporters = [origin(carriers[other]) for other in others if other in carriers]
        plan = idea["plan"]
        radius = picture(store, plan["targets"] if plan else [])
        record = record_of(store, named.address)
        attempts = attempt_records.of_ideas(store, [idea["id"]])
        siblings = _siblings(store, named)
    text = named.item.props.get("text", "")
    is_experts_own = plan is not None and not plan["planned_at"]
    return Shown(
        **idea,
        other_claims=siblings,
        text=text[:MOST_TEXT],
        text_truncated=len(text) > MOST_TEXT,
        concepts=named.item.props.get("concepts", []),
        supporters=supporters,
        decisions=record,
        attempts=attempts,
        blast_radius=radius,
        markdown=plan["markdown"] if plan and is_experts_own else documents.markdown(idea, supporters, text),
        prompt=documents.prompt(idea, text),
    )


def _siblings(store: Store, named: Named) -> list[Sibling]:
    item = named.item
    candidates = {candidate.address: candidate for candidate in states.of_items(store, [item.id])[item.id]}
    found = []
    for claim in item.props.get("claims", []):
        address = Address(item.id, claim["key"])
        if address != named.address:
            candidate = candidates.get(address)
            found.append(
                Sibling(
                    id=candidate.id if candidate else None,
                    name=claim["name"],
                    status=candidate.status if candidate else None,
                    evolution_score=claim["evolution_potential"],
                    why=claim["evidence"],
                )
            )
    return found


def _ideas(store: Store, named: Sequence[Named], support: Mapping[str, list[Candidate]]) -> list[Idea]:
    candidates = [one.candidate for one in named if one.candidate]
    stored = store.nodes([plan_id(candidate.id) for candidate in candidates])
    stale = plans.stale(store, stored.values())
    standing = ranking.standings(store, candidates, support)
    found = []
    for item, own in named:
        if own is None:
            found.append(_not_an_idea(item))
            continue
        candidate, upgrade = joined(store, own)
        idea = _idea(item, candidate, standing[candidate.id])
        idea["upgrade"] = upgrade
        if plan := stored.get(plan_id(candidate.id)):
            is_stale = plan.id in stale or plans.lists_other_uses(plan, candidate)
            idea["plan"] = shown = Plan(**_checked_findings(item, plan), stale=is_stale, markdown="")
            idea["part"] = plan.props.get("part", idea["part"])
            shown["markdown"] = plan.props.get("markdown") or documents.markdown(idea)
        found.append(idea)
    return found


def _not_an_idea(item: Node) -> Idea:
    """The item in an idea's shape."""
    claims: list[ClaimVerdict] = item.props.get("claims", [])
    idea = Idea(
        **origin(item),
        id=item.id,
        status=None,
        kind="technique",
        title=origin(item)["name"],
        quote="",
        evolution_score=item.props.get("evolution_potential", 0.0),
        relevance=item.props.get("relevance", 0.0),
        novelty=item.props.get("novelty", 0.0),
        substance=0.0,
        urgent=False,
        part=None,
        dependency=None,
        upgrade=None,
        why=item.props.get("evolution_reasoning", ""),
        support=0,
        merged_into=None,
        set_aside_because=None,
        closed_because=None,
        plan=None,
    )
    return _with_claim(idea, item, claims[0]) if claims else idea


def _idea(item: Node, candidate: Candidate, standing: Standing) -> Idea:
    idea = _not_an_idea(item.with_props({"claims": None}))
    idea["id"] = candidate.id
    idea["name"] = " ".join(candidate.props["name"].split())
    idea["status"] = candidate.status
    idea["evolution_score"] = standing.score
    idea["urgent"] = candidate.is_urgent
    idea["why"] = candidate.props["evolution_reasoning"]
    idea["support"] = standing.support
    idea["merged_into"] = candidate.lead
    idea["set_aside_because"] = candidate.props.get("set_aside_because")
    idea["closed_because"] = candidate.props.get("closed_because") if candidate.status == "closed" else None
    return _with_claim(idea, item, candidate.claim) if candidate.claim else idea


def _with_claim(idea: Idea, item: Node, claim: ClaimVerdict) -> Idea:
    return idea | {
        "kind": claim["kind"],
        "date": date_of(item, claim),
        "quote": claim["quote"] if is_quotable(item, claim["quote"]) else "",
        "relevance": claim["relevance"],
        "novelty": claim["novelty"],
        "substance": claim["substance"],
        "dependency": claim["dependency"],
        "part": claim.get("part"),
    }


def _checked_findings(item: Node, plan: Node) -> Findings:
    """Without any quote that the item does not have."""
    findings = cast(Findings, {key: plan.props.get(key, empty) for key, empty in NO_FINDINGS.items()})
    findings["evidence"] = [evidence for evidence in findings["evidence"] if is_quotable(item, evidence["quote"])]
    if not is_quotable(item, findings["headline"]):
        findings["headline"] = ""
    return findings
