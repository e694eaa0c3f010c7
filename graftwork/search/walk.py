"""Bounded walks over the graph, which pass neither through memories nor through skipped items."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from graftwork.graph.model import Direction, Edge, Node
from graftwork.graph.store import Store
from graftwork.search.hits import summaries

PAGE = 16
"""Nodes whose edges are read at once. A walk that is full reads no further page."""


class Walk(NamedTuple):
    nodes: dict[str, Node]
    """Nearest first, without the starts."""
    paths: dict[str, list[Edge]]
    """A shortest way to each node from one of the starts."""
    edges: list[Edge]
    """All that were seen between those nodes and the starts."""
    truncated: bool


def is_listed(node: Node) -> bool:
    return node.label != "Memory" and not node.props.get("skipped")


def other_end(edge: Edge, id: str) -> str:
    return edge.target if edge.source == id else edge.source


def walk(
    store: Store,
    starts: Sequence[str],
    depth: int,
    most: int,
    fan: int | None = None,
    direction: Direction = "both",
    types: Collection[str] = (),
) -> Walk:
    """Up to `most` nodes within `depth` edges, following at most `fan` edges in and `fan` out at any one node."""
    fan, types = fan or most, [edge_type(name) for name in types]
    nodes: dict[str, Node] = {}
    paths: dict[str, list[Edge]] = {id: [] for id in starts}
    seen: dict[tuple[str, str, str], Edge] = {}
    frontier, truncated, full = list(starts), False, False
    for _ in range(depth):
        known = len(nodes)
        for at in range(0, len(frontier), PAGE):
            if full:
                break
            steps, crowded = _steps(store, frontier[at : at + PAGE], direction, types, fan)
            seen |= {edge[:3]: edge for _, edge, _ in steps}
            new = list(dict.fromkeys(far for _, _, far in steps if far not in paths))
            room = most - len(nodes)
            listed = {id: node for id, node in summaries(store, new[: 2 * room + 1]).items() if is_listed(node)}
            full = len(listed) > room or len(new) > 2 * room + 1
            truncated |= crowded or full
            for near, edge, far in steps:
                if far in listed and far not in paths and len(nodes) < most:
                    nodes[far], paths[far] = listed[far], [*paths[near], edge]
        frontier = list(nodes)[known:]
    return Walk(nodes, paths, [e for e in seen.values() if e.source in paths and e.target in paths], truncated)


def edge_type(name: str) -> str:
    """`depends on` is `DEPENDS_ON`."""
    return "_".join(name.replace("-", " ").upper().split())


def _steps(
    store: Store, ids: Sequence[str], direction: Direction, types: Collection[str], fan: int
) -> tuple[list[tuple[str, Edge, str]], bool]:
    """Each edge with its near and far end, and whether any node had more. Nodes take turns, so no hub fills a walk."""
    turns, taken = [], Counter[tuple[str, str]]()
    for edge in store.edges(ids, direction, types, fan + 1):
        for side, near, far in ("out", edge.source, edge.target), ("in", edge.target, edge.source):
            if near in ids and direction in (side, "both"):
                taken[near, side] += 1
                turns.append((taken[near, side], ids.index(near), near, edge, far))
    turns.sort(key=lambda turn: turn[:2])
    return [turn[2:] for turn in turns if turn[0] <= fan], any(count > fan for count in taken.values())
