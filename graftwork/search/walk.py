"""Bounded walks over the graph, which pass neither through memories nor through skipped items."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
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
    types = [edge_type(name) for name in types]
    nodes: dict[str, Node] = {}
    paths: dict[str, list[Edge]] = {id: [] for id in starts}
    seen: dict[tuple[str, str, str], Edge] = {}
    truncated = False
    for page in _pages(starts, nodes, depth):
        steps, crowded = _steps(store, page, direction, types, fan or most)
        seen |= {edge[:3]: edge for _, edge, _ in steps}
        new = list(dict.fromkeys(far for _, _, far in steps if far not in paths))
        listed, is_full = _listed(store, new, room=most - len(nodes))
        for near, edge, far in steps:
            if far in listed and far not in paths and len(nodes) < most:
                nodes[far] = listed[far]
                paths[far] = [*paths[near], edge]
        truncated |= crowded or is_full
        if is_full:
            break
    return Walk(nodes, paths, _between(seen.values(), paths), truncated)


def _between(edges: Iterable[Edge], ids: Collection[str]) -> list[Edge]:
    return [edge for edge in edges if edge.source in ids and edge.target in ids]


def _pages(starts: Sequence[str], reached: Collection[str], depth: int) -> Iterator[list[str]]:
    """The nodes to walk on from, level by level. The caller adds to `reached` meanwhile."""
    frontier = list(starts)
    for _ in range(depth):
        known = len(reached)
        for start in range(0, len(frontier), PAGE):
            yield frontier[start : start + PAGE]
        frontier = list(reached)[known:]


def _listed(store: Store, ids: Sequence[str], room: int) -> tuple[dict[str, Node], bool]:
    """Enough of these nodes to fill the room, and whether there are more."""
    enough = 2 * room + 1
    listed = {id: node for id, node in summaries(store, ids[:enough]).items() if is_listed(node)}
    return listed, len(listed) > room or len(ids) > enough


def edge_type(name: str) -> str:
    """`depends on` is `DEPENDS_ON`."""
    return "_".join(name.replace("-", " ").upper().split())


def _steps(
    store: Store, ids: Sequence[str], direction: Direction, types: Collection[str], fan: int
) -> tuple[list[tuple[str, Edge, str]], bool]:
    """Each edge with its near and far end, and whether any node had more. Nodes take turns, so no hub fills a walk."""
    turns = []
    taken = Counter[tuple[str, str]]()
    for edge in store.edges(ids, direction, types, fan + 1):
        for side, near, far in ("out", edge.source, edge.target), ("in", edge.target, edge.source):
            if near in ids and direction in (side, "both"):
                taken[near, side] += 1
                turns.append((taken[near, side], ids.index(near), near, edge, far))
    turns.sort(key=lambda turn: turn[:2])
    return [turn[2:] for turn in turns if turn[0] <= fan], any(count > fan for count in taken.values())
