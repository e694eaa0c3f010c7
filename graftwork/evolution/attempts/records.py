"""Attempts in the store: one Attempt node each, which goes when its idea's item does."""

from collections.abc import Collection
from typing import cast

from graftwork.core import leases
from graftwork.evolution.attempts.shapes import Attempt
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, where
from graftwork.graph.store import Store

LABEL = "Attempt"


def write(store: Store, attempt: Attempt, number: int) -> None:
    id = attempt["id"]
    node = Node(id, LABEL, {"name": f"attempt {number}", "number": number}).with_props({**attempt, "id": None})
    patch = Patch(id, nodes=[node], edges=[Edge(id, "ATTEMPT_OF", attempt["idea"])])

    def unless_forgotten() -> None:
        if store.node(attempt["item"]):
            store.apply([patch])

    store.atomically(unless_forgotten)


def of_ideas(store: Store, ideas: Collection[str]) -> list[Attempt]:
    """The oldest first."""
    nodes = store.select(where(LABEL).having("idea", "in", list(ideas)), "number")
    return [_attempt(store, node) for node in nodes]


def _attempt(store: Store, node: Node) -> Attempt:
    attempt = cast(Attempt, {key: node.props.get(key) for key in Attempt.__annotations__})
    attempt["id"] = node.id
    if attempt["status"] == "running" and not leases.is_held(tables.LEASES.get(store, node.id)):
        attempt["status"] = "interrupted"
        attempt["failed"] = True
        attempt["reason"] = "Its process ended before it did."
    return attempt
