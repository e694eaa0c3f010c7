"""Keeps each item's candidates in line with its verdict: one for every claim that is worth acting on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graftwork.classifiers.verdict import WHOLE, ClaimVerdict, has_it_already
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, Props
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import Candidate

MOST_SET_ASIDE = 3
"""Of one item's claims that the project has already, so many are kept as candidates, to show why."""
NO_LONGER_AFFECTED = "the project no longer uses what it concerns, or its version has moved."


@dataclass
class _Writes:
    replaced: list[Patch] = field(default_factory=list)
    updated: dict[str, Props] = field(default_factory=dict)
    pinned: dict[str, Props] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)
    no_longer_leading: list[str] = field(default_factory=list)
    former_ids: dict[str, str | None] = field(default_factory=dict)


def emit(store: Store, items: Sequence[Node], same_text: bool) -> None:
    """Call it inside the transaction that writes the items. A decided candidate is never withdrawn.

    `same_text` says that only the verdicts are new.
    """
    existing = states.of_items(store, [item.id for item in items])
    writes = _Writes()
    for item in items:
        wanted = _wanted(store, item, existing[item.id])
        for candidate in existing[item.id]:
            key = candidate.address.key
            if key in wanted:
                _renew(writes, item, candidate, wanted.pop(key), same_text)
            elif candidate.is_decided or "accepted_before" in candidate.props:
                _keep(writes, item, candidate)
            else:
                _retire(writes, item, candidate, same_text)
        writes.replaced += [_fresh(item, claim) for claim in wanted.values()]
    store.apply(writes.replaced)
    store.update(writes.updated)
    store.update(writes.pinned, pin=True)
    states.withdraw(store, writes.withdrawn)
    states.release(store, writes.no_longer_leading)
    tables.FORMER_IDEAS.put(store, writes.former_ids)


def _wanted(store: Store, item: Node, existing: Sequence[Candidate]) -> dict[str, ClaimVerdict | None]:
    claims: list[ClaimVerdict] = item.props.get("claims", [])
    if not claims:
        return {WHOLE: None} if item.props.get("action") == "ingest_and_evolve" else {}
    ideas = _worth_keeping(claims)
    whole = next((candidate for candidate in existing if candidate.address.key == WHOLE), None)
    if whole is None:
        return ideas
    if whole.is_decided:  # a decision on the whole item covers all that it says
        return {WHOLE: ideas[WHOLE]} if WHOLE in ideas else {}
    if whole.lead and tables.PINS.get(store, whole.lead):
        # It retells an idea that has been decided. That says nothing of the project's dependencies.
        news = {key: claim for key, claim in ideas.items() if claim and claim["dependency"]}
        return {WHOLE: ideas.get(WHOLE), **news}
    return ideas


def _worth_keeping(claims: Sequence[ClaimVerdict]) -> dict[str, ClaimVerdict | None]:
    ideas = [claim for claim in claims if claim["is_idea"]]
    set_aside = [claim for claim in claims if claim["is_set_aside"]]
    return {claim["key"]: claim for claim in (*ideas, *set_aside[:MOST_SET_ASIDE])}


def _fresh(item: Node, claim: ClaimVerdict | None) -> Patch:
    patch = states.pending(item, claim)
    if claim and claim["already_there"]:
        return states.restated(Candidate.of(patch.nodes[0]), "set_aside", **_already_there(claim))
    return patch


def _already_there(claim: ClaimVerdict) -> Props:
    return {"set_aside_because": f"the project {has_it_already(claim)}", "paths": [claim["found"][0]["path"]]}


def _renew(writes: _Writes, item: Node, candidate: Candidate, claim: ClaimVerdict | None, same_text: bool) -> None:
    """It keeps its state and its plan, unless it now says something else or the project's answer has changed."""
    was_there = bool(candidate.claim and candidate.claim["already_there"])
    is_there = bool(claim and claim["already_there"])
    is_reworded = not same_text and candidate.address.key == WHOLE
    if "accepted_before" in candidate.props:
        writes.pinned[candidate.id] = {"status": "accepted", "accepted_before": None, "closed_because": None}
    elif not candidate.is_decided and (is_reworded or is_there or was_there or candidate.status == "closed"):
        writes.replaced.append(_fresh(item, claim))
        if is_there:
            writes.no_longer_leading.append(candidate.id)
        return
    _describe(writes, candidate, states.description(item, claim))


def _keep(writes: _Writes, item: Node, candidate: Candidate) -> None:
    key = candidate.address.key
    claim = next((claim for claim in item.props.get("claims", []) if claim["key"] == key), None)
    if claim or key == WHOLE:
        _describe(writes, candidate, states.description(item, claim))
    elif candidate.kind == "dependency" and candidate.status == "accepted" and "action" in item.props:
        writes.pinned[candidate.id] = {
            "status": "closed",
            "accepted_before": True,
            "closed_because": NO_LONGER_AFFECTED,
        }


def _retire(writes: _Writes, item: Node, candidate: Candidate, same_text: bool) -> None:
    if candidate.kind == "dependency" and same_text:
        if candidate.status != "closed":
            writes.replaced.append(states.restated(candidate, "closed", closed_because=NO_LONGER_AFFECTED))
            writes.no_longer_leading.append(candidate.id)
        return
    writes.withdrawn.append(candidate.id)
    if "kind" not in candidate.props:  # of format 1: its id may stand in a commit or an issue
        writes.former_ids[candidate.id] = item.id


def _describe(writes: _Writes, candidate: Candidate, description: Props) -> None:
    if any(candidate.props.get(key) != value for key, value in description.items()):
        writes.updated[candidate.id] = description
