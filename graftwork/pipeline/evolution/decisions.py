"""The user's decisions: an append-only record, keyed by item, that the candidates' status follows."""

from typing import Literal

from typing_extensions import TypedDict

from graftwork.errors import NotFound, UsageError
from graftwork.pipeline import clock
from graftwork.pipeline.graph.model import Node, Where
from graftwork.pipeline.graph.store import Store
from graftwork.pipeline.patches import candidate_id, candidate_patch

Choice = Literal["accept", "dismiss", "implemented"]
STATUS = {"accept": "accepted", "dismiss": "dismissed", "implemented": "implemented"}


class Decision(TypedDict):
    decision: Choice
    reason: str
    at: str


def latest(store: Store) -> dict[str, Decision]:
    """Each reviewed item's decision as it stands."""
    return {item: record[-1] for item, record in store.states("decision").items()}


def find(store: Store, prefix: str) -> Node:
    """The node with this id, or the only one whose id starts so. An idea's `idea:` may be left off."""
    if node := store.node(prefix):
        return node
    found = [n for p in (f"idea:{prefix}", prefix) for n in store.select(Where().having("id", "prefix", [p]), limit=5)]
    if not found or not prefix:
        raise NotFound(f"no idea or item has an id that starts with {prefix!r}")
    if len(found) > 1:
        raise UsageError(f"{prefix} could be any of: {', '.join(node.id for node in found)}")
    return found[0]


def decide(store: Store, id: str, choice: Choice, reason: str) -> tuple[str, str]:
    """Returns the item's id and the new status."""

    def write() -> tuple[str, str]:
        node = find(store, id)
        item = find(store, node.props["item"]) if node.label == "EvolutionCandidate" else node
        if "discovered" not in item.props:
            raise UsageError(f"{item.id} is a {item.label}; only ideas and items can be reviewed")
        record = store.get("decision", item.id) or []
        store.put("decision", {item.id: [*record, Decision(decision=choice, reason=reason, at=clock.now())]})
        store.increment("project", "decisions")
        if choice != "dismiss" and not store.node(candidate_id(item.id)):
            store.apply([candidate_patch(item)])
        store.update({candidate_id(item.id): {"status": STATUS[choice]}}, pin=True)
        return item.id, STATUS[choice]

    return store.atomically(write)
