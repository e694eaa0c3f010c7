"""The user's decisions: an append-only record, keyed by item, that the candidates' status follows."""

from collections.abc import Sequence
from typing import Literal

from graftwork.core import clock
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.shapes import Choice, Decision, Entry, Status
from graftwork.pipeline.candidates.states import CANDIDATE, release, supporters, undecided_status
from graftwork.pipeline.patches import candidate_id, candidate_patch

STATUS: dict[Choice, Status] = {"accept": "accepted", "dismiss": "dismissed", "implemented": "implemented"}


def latest(store: Store) -> dict[str, Decision]:
    """Each reviewed item's decision as it stands."""
    return {item: last for item, record in tables.DECISIONS.all(store).items() if (last := standing(record))}


def settled(store: Store) -> set[str]:
    """The reviewed items, and those that were merged into a reviewed idea."""
    reviewed = latest(store)
    merged = supporters(store, [candidate_id(item) for item in reviewed])
    return {*reviewed, *(node.props["item"] for nodes in merged.values() for node in nodes)}


def record_of(store: Store, item: str) -> list[Entry]:
    return tables.DECISIONS.get(store, item) or []


def standing(record: Sequence[Entry]) -> Decision | None:
    stack: list[Decision] = []
    for entry in record:
        if entry["decision"] == "undo":
            del stack[-1:]
        else:
            stack.append(Decision(decision=entry["decision"], reason=entry["reason"], at=entry["at"]))
    return stack[-1] if stack else None


def find(store: Store, prefix: str) -> Node:
    """The node with this id, or the only one whose id starts so. An idea's `idea:` may be left off."""
    if node := store.node(prefix):
        return node
    found = [n for p in (f"idea:{prefix}", prefix) for n in store.select(Where().having("id", "prefix", [p]), limit=5)]
    found = [node for node in found if node.label == CANDIDATE or "discovered" in node.props]
    if not found or not prefix:
        raise NotFound(f"no idea or item has an id that starts with {prefix!r}")
    if len(found) > 1:
        raise UsageError(f"{prefix} could be any of: {', '.join(node.id for node in found)}")
    return found[0]


def find_item(store: Store, prefix: str) -> Node:
    """The item that an id names, directly or through its candidate."""
    node = find(store, prefix)
    item = find(store, node.props["item"]) if node.label == CANDIDATE else node
    if "discovered" not in item.props:
        raise UsageError(f"{item.id} is a {item.label}, not an idea or an item")
    return item


def decide(store: Store, id: str, choice: Choice | Literal["undo"], reason: str = "") -> tuple[Node, Status | None]:
    """Record a decision on an item, and on the idea that it was merged into. Returns the item and its new status."""

    def write() -> tuple[Node, Status | None]:
        item = find_item(store, id)
        before = standing(record_of(store, item.id))
        if choice == "undo" and not before:
            raise UsageError(f"there is no decision on {id} to undo")
        own = store.node(candidate_id(item.id))
        lead = store.node(own.props["merged_into"]) if own and "merged_into" in own.props else None
        entry = Entry(decision=choice, reason=reason, at=clock.now())
        if lead and (choice != "undo" or standing(record_of(store, lead.props["item"])) == before):
            _append(store, find_item(store, lead.id), entry)
        return item, _append(store, item, entry)

    return store.atomically(write)


def _append(store: Store, item: Node, entry: Entry) -> Status | None:
    id, record = candidate_id(item.id), record_of(store, item.id)
    before = standing(record)
    if not before or (before["decision"], before["reason"]) != (entry["decision"], entry["reason"]):
        record.append(entry)
        tables.DECISIONS.put(store, {item.id: record})
        tables.DECISION_COUNT.increment(store)
    candidate = store.node(id)
    if decision := standing(record):
        # Even a dismissed item has a candidate: it is what later reposts are merged into.
        store.apply([] if candidate else [candidate_patch(item)])
        store.update({id: {"status": STATUS[decision["decision"]]}}, pin=True)
        return STATUS[decision["decision"]]
    tables.PINS.delete(store, [id])
    status = undecided_status(store, candidate) if candidate else "pending"
    if status == "pending" and item.props.get("action") != "ingest_and_evolve":
        store.apply([Patch(id)])
        release(store, [id])
        return None
    store.update({id: {"status": status}})
    return status
