"""What depends on a piece of code."""

from collections.abc import Collection
from typing import NamedTuple

from graftwork.pipeline.code.kinds import is_test as is_test
from graftwork.pipeline.graph.model import Node
from graftwork.pipeline.graph.store import Store

DEPENDENCIES = "CALLS", "REFERENCES", "INHERITS", "OVERRIDES", "IMPORTS"


class Dependent(NamedTuple):
    node: Node
    via: list[str]
    """The ids that lead from it to the changed code, both included."""

    @property
    def depth(self) -> int:
        return len(self.via) - 1


class Radius(NamedTuple):
    dependents: list[Dependent]
    """Nearest first, tests aside."""
    tests: list[Dependent]
    truncated: bool


def radius(store: Store, ids: Collection[str], depth: int = 3, limit: int = 200) -> Radius:
    paths, frontier = {id: [id] for id in ids}, list(ids)
    for _ in range(depth):
        edges = [edge for edge in store.edges(frontier, "in", DEPENDENCIES, limit + 1) if edge.source not in paths]
        reached = {edge.source: [edge.source, *paths[edge.target]] for edge in edges}
        paths |= reached
        frontier = list(reached) if len(paths) <= limit else []
    found = [id for id in paths if id not in ids]
    nodes = store.nodes(found[:limit])
    every = [Dependent(nodes[id], paths[id]) for id in found[:limit] if id in nodes]
    tests = [dependent for dependent in every if is_test(dependent.node.props.get("path", ""))]
    return Radius([dependent for dependent in every if dependent not in tests], tests, len(found) > limit)
