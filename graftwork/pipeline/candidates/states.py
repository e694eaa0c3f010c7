"""Finds candidates, and moves them from one state to another."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from graftwork.classifiers.verdict import WHOLE, ClaimVerdict
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, Props, Where, where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.shapes import CANDIDATE, DECIDED, Address, Candidate, Identity, Status, plan_id
from graftwork.pipeline.patches import is_relayed

OF_ITEM = "EVOLUTION_CANDIDATE_OF"
DESCRIPTION = (
    *("name", "item", "claim_key", "claim", "kind", "package", "upgrade", "urgent", "part"),
    *("evolution_score", "evolution_reasoning", "matching_concepts"),
)
"""The properties that follow from the item's verdict. The others are the candidate's state."""
SUMMARY = (
    *("item", "claim_key", "kind", "package", "upgrade", "urgent", "evolution_score"),
    *("status", "compared", "merged_into", "theme", "code_version", "paths", "part"),
)
"""Enough to rank and group candidates."""


def with_status(*statuses: Status) -> Where:
    return where(CANDIDATE).having("status", "in", list(statuses))


def leads(*statuses: Status) -> Where:
    """Without the supporters that were decided along with their lead."""
    return with_status(*statuses).having("merged_into", "missing")


def summaries(store: Store, wanted: Where, limit: int | None = None) -> list[Candidate]:
    """Best first, with only the properties of SUMMARY."""
    return [Candidate.of(node) for node in store.select(wanted, "-evolution_score", limit, SUMMARY)]


def load(store: Store, ids: Collection[str]) -> dict[str, Candidate]:
    return {id: Candidate.of(node) for id, node in store.nodes(ids).items()}


def of_items(store: Store, item_ids: Collection[str]) -> defaultdict[str, list[Candidate]]:
    """Each item's candidates, best first."""
    ids = [edge.source for edge in store.edges(item_ids, "in", [OF_ITEM])] if item_ids else []
    found = defaultdict[str, list[Candidate]](list)
    for candidate in sorted(load(store, ids).values(), key=lambda one: (-one.score, one.id)) if ids else ():
        found[candidate.item].append(candidate)
    return found


def supporters(store: Store, ids: Collection[str]) -> defaultdict[str, list[Candidate]]:
    """The candidates merged into each of these, best first."""
    found = defaultdict[str, list[Candidate]](list)
    members = with_status("merged", *DECIDED).having("merged_into", "in", list(ids))
    for candidate in summaries(store, members) if ids else ():
        found[candidate.props["merged_into"]].append(candidate)
    return found


def description(item: Node, claim: ClaimVerdict | None) -> Props:
    """What a candidate says of its claim, or of the whole item. None stands for a property that it does not have."""
    props: Props = dict.fromkeys(DESCRIPTION)
    props["item"] = item.id
    props["matching_concepts"] = item.props.get("matching_kg_topics", [])
    if claim is None:
        props["name"] = item.name
        props["kind"] = "technique"
        props["evolution_score"] = item.props.get("evolution_potential", 0.0)
        props["evolution_reasoning"] = item.props.get("evolution_reasoning", "")
        return props
    props["name"] = item.name if is_relayed(item) else claim["name"]
    props["claim_key"] = claim["key"] or None
    props["claim"] = claim
    props["kind"] = claim["kind"]
    props["package"] = claim["package"] or None
    props["upgrade"] = _upgrade_of(claim)
    props["part"] = claim.get("part")
    props["urgent"] = bool(claim["dependency"] and claim["dependency"]["urgent"]) or None
    props["evolution_score"] = claim["evolution_potential"]
    props["evolution_reasoning"] = f"{claim['remarks']} {claim['evidence']}".strip()
    return props


def _upgrade_of(claim: ClaimVerdict) -> str | None:
    change = claim["dependency"]
    if not change or change["change"] != "advisory" or not change["replacement"]:
        return None
    identity = Identity.parse(claim["identity"])
    return f"{identity.ecosystem}:{identity.package}@{change['version']}"


def pending(item: Node, claim: ClaimVerdict | None = None) -> Patch:
    """A new candidate for this claim of the item, or for the whole of it."""
    address = Address(item.id, claim["key"] if claim else WHOLE)
    return _patch(address.idea_id, description(item, claim) | {"status": "pending"})


def restated(candidate: Candidate, status: Status, **state: object) -> Patch:
    """The candidate, which must be loaded whole, in this state and with no plan."""
    kept = {key: candidate.props.get(key) for key in (*DESCRIPTION, "compared", "theme")}
    return _patch(candidate.id, kept | {"status": status} | state)


def merged(candidate: Candidate, lead: str) -> Patch:
    patch = restated(candidate, "merged", merged_into=lead, compared=True)
    patch.edges.append(Edge(candidate.id, "SUPPORTS", lead))
    return patch


def undecided_status(store: Store, candidate: Candidate) -> Status:
    """The state that a candidate is in when no decision overrides it."""
    if candidate.lead:
        return "merged"
    if "closed_because" in candidate.props:
        return "closed"
    if "set_aside_because" in candidate.props:
        return "set_aside"
    return "analyzed" if store.node(plan_id(candidate.id)) else "pending"


def release(store: Store, ids: Collection[str]) -> None:
    """Make what was merged into these candidates pending again, now that they lead no more."""
    freed = [supporter.id for some in supporters(store, ids).values() for supporter in some]

    def write() -> None:
        store.apply([restated(candidate, "pending", compared=None) for candidate in load(store, freed).values()])

    if freed:
        store.atomically(write, keys=freed)


def withdraw(store: Store, ids: Sequence[str]) -> None:
    store.apply([Patch(id) for id in ids])
    release(store, ids)


def drop(store: Store, item_ids: Collection[str]) -> None:
    """Delete these items' candidates and plans. Call it before the items themselves go."""
    withdraw(store, [candidate.id for some in of_items(store, item_ids).values() for candidate in some])
    tables.CLAIM_VECTORS.delete(store, item_ids)


def clear_words(store: Store, items: Sequence[Node]) -> None:
    """Leave these items' candidates, decided ones too, no word of what the items said until now."""
    patches = []
    existing = of_items(store, [item.id for item in items])
    for item in items:
        for candidate in existing[item.id]:
            bare = description(Node(item.id, item.label, {"name": item.name}), None)
            patches.append(
                _patch(candidate.id, bare | {"claim_key": candidate.address.key or None, "status": "pending"})
            )
    store.apply(patches)


def _patch(id: str, props: Props) -> Patch:
    node = Node(id, CANDIDATE, {}).with_props(props)
    return Patch(id, nodes=[node], edges=[Edge(id, OF_ITEM, props["item"])])
