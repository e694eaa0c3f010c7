"""What an id that the user gives stands for: an item, and one of its ideas."""

from typing import NamedTuple

from graftwork.classifiers.verdict import WHOLE, ClaimVerdict
from graftwork.errors import NotFound, UsageError
from graftwork.graph import tables
from graftwork.graph.model import Node, Where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states
from graftwork.pipeline.candidates.shapes import CANDIDATE, Address, Candidate

MOST_CHOICES = 5
PRECEDENCE = {"accepted": 0, "implemented": 1, "dismissed": 1, "pending": 2, "analyzed": 2}


class Named(NamedTuple):
    item: Node
    candidate: Candidate | None
    """None if the item has no idea."""

    @property
    def address(self) -> Address:
        return self.candidate.address if self.candidate else Address(self.item.id)

    @property
    def whole_claim(self) -> ClaimVerdict | None:
        """The item's claim, if it makes just one."""
        return next((claim for claim in self.item.props.get("claims", []) if claim["key"] == WHOLE), None)


def find_idea(store: Store, prefix: str) -> Named:
    """An item's id names its best idea. Once one is decided it names that, so that `done` and `undo` follow."""
    node = _find(store, prefix)
    candidate = Candidate.of(node) if node.label == CANDIDATE else None
    item = _find(store, candidate.item) if candidate else node
    if "discovered" not in item.props:
        raise UsageError(f"{item.id} is a {item.label}, not an idea or an item")
    if candidate is None:
        own = states.of_items(store, [item.id])[item.id]
        candidate = min(own, key=lambda one: PRECEDENCE.get(one.status, len(PRECEDENCE)), default=None)
    return Named(item, candidate)


def _find(store: Store, prefix: str) -> Node:
    """The node with this id, or the only one whose id starts so. An idea's `idea:` may be left off."""
    if node := store.node(prefix):
        return node
    found = []
    for start in (f"idea:{prefix}", prefix) if prefix else ():
        nodes = store.select(Where().having("id", "prefix", [start]), limit=MOST_CHOICES)
        found += [node for node in nodes if node.label == CANDIDATE or "discovered" in node.props]
    if prefix and not found:
        former = tables.FORMER_IDEAS.all(store, f"idea:{prefix.removeprefix('idea:')}", MOST_CHOICES)
        found = list(store.nodes(list(former.values())).values())
    if not found:
        raise NotFound(f"no idea or item has an id that starts with {prefix!r}")
    if len(found) > 1:
        raise UsageError(f"{prefix} could be any of: {', '.join(node.id for node in found)}")
    return found[0]
