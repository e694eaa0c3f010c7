"""What a change to the targets could break, as a list for a plan and as a graph for a picture."""

from collections.abc import Sequence
from typing import Literal

from graftwork.code.impact import Dependent, radius
from graftwork.evolution.shapes import BlastRadius, Dependency, Reached, Symbol
from graftwork.graph.model import Node
from graftwork.graph.store import Store

PICTURED = 40


def symbol(node: Node) -> Symbol:
    path: str = node.props["path"]
    return Symbol(id=node.id, name=node.props.get("qualname", path), path=path, line=node.props.get("line", 1))


def picture(store: Store, targets: Sequence[Symbol]) -> BlastRadius:
    """A tree from the targets out to their nearest dependents and tests."""
    present = store.nodes([target["id"] for target in targets])
    reach = radius(store, list(present))
    tests = {test.node.id for test in reach.tests}
    every = {dependent.node.id: dependent for dependent in (*reach.dependents, *reach.tests)}
    chosen: dict[str, Dependent] = {}
    for dependent in (*reach.dependents[: PICTURED * 3 // 4], *reach.tests[: PICTURED // 4]):
        chosen |= {id: every[id] for id in dependent.via if id in every}
    nodes = [Reached(**symbol(node), role="target", depth=0) for node in present.values()]
    for id, dependent in chosen.items():
        role: Literal["dependent", "test"] = "test" if id in tests else "dependent"
        nodes.append(Reached(**symbol(dependent.node), role=role, depth=dependent.depth))
    drawn = {node["id"] for node in nodes}
    edges = [Dependency(source=id, target=d.via[1]) for id, d in chosen.items() if d.via[1] in drawn]
    return BlastRadius(nodes=nodes, edges=edges, truncated=reach.truncated or len(chosen) < len(every))
