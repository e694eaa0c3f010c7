"""Merges a teammate's decisions, with the items and ideas that they need in order to show."""

from graftwork.evolution.team.teammate import Teammate
from graftwork.graph import tables
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.pipeline import duplicates
from graftwork.pipeline.candidates import decisions, records, states
from graftwork.pipeline.candidates.naming import Named
from graftwork.pipeline.candidates.shapes import Address, Candidate


def merge(store: Store, teammate: Teammate) -> tuple[int, int]:
    """Returns how many records grew, and how many items were brought in. Call it inside a transaction."""
    grown: dict[Address, Address] = {}
    for key, their_record in tables.DECISIONS.all(teammate.store).items():
        theirs = Address.of_record(key)
        ours = theirs._replace(item=teammate.our_id(theirs.item))
        if record := records.merged(decisions.record_of(store, ours), their_record):
            tables.DECISIONS.put(store, {ours.record_key: record})
            grown[theirs] = ours
    if not grown:
        return 0, 0
    tables.DECISION_COUNT.increment(store)
    decided = {theirs for theirs, ours in grown.items() if decisions.standing(decisions.record_of(store, ours))}
    brought = _bring_items(store, teammate, {address.item for address in decided})
    for theirs, ours in grown.items():
        if item := store.node(ours.item):
            if theirs in decided:
                _bring_idea(store, teammate, item, theirs, ours)
            _follow_record(store, item, ours)
    return len(grown), brought


def _bring_items(store: Store, teammate: Teammate, their_ids: set[str]) -> int:
    """Our own copy of an item stays, and what we have forgotten does not come back."""
    patches = []
    for patch in filter(None, map(teammate.item_patch, sorted(their_ids))):
        authors = [edge.target for edge in patch.edges if edge.type == "CREATED_BY_PERSON"]
        if not store.node(patch.owner) and not tables.TOMBSTONES.get_many(store, [patch.owner, *authors]):
            patches.append(patch)
    store.apply(patches)
    duplicates.relink(store, [patch.owner for patch in patches])
    return len(patches)


def _bring_idea(store: Store, teammate: Teammate, item: Node, theirs: Address, ours: Address) -> None:
    their_idea = states.load(teammate.store, [theirs.idea_id]).get(theirs.idea_id)
    if their_idea is None or store.node(ours.idea_id):
        return
    patch = states.pending(item, their_idea.claim)
    if patch.owner != ours.idea_id:  # it has lost its claim, with the words of a forgotten post
        return
    if their_idea.lead and (lead := states.load(teammate.store, [their_idea.lead]).get(their_idea.lead)):
        our_lead = lead.address._replace(item=teammate.our_id(lead.item))
        if decisions.standing(decisions.record_of(store, our_lead)) and store.node(our_lead.item):
            patch = states.merged(Candidate.of(patch.nodes[0]), our_lead.idea_id)
    store.apply([patch])


def _follow_record(store: Store, item: Node, address: Address) -> None:
    candidate = states.load(store, [address.idea_id]).get(address.idea_id)
    if candidate or not address.key:
        decisions.follow_record(store, Named(item, candidate))
