"""Lays out the two pictures, as boxes in columns joined by curves."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from graftwork.pipeline.evolution.shapes import BlastRadius

WIDTH, HEIGHT = 224, 26
COLUMN, ROW = WIDTH + 48, HEIGHT + 6
LETTERS = 29
"""As many as fit a box, in the fixed-width font."""
MOST_AT_DEPTH = {1: 7, 2: 6}


class Box(NamedTuple):
    id: str
    text: str
    title: str
    kind: str
    x: float
    y: float


class Caption(NamedTuple):
    text: str
    x: float
    y: float


class Diagram(NamedTuple):
    boxes: list[Box]
    curves: list[str]
    captions: list[Caption]

    @property
    def width(self) -> float:
        return max(box.x for box in self.boxes) + WIDTH + 2

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + HEIGHT + 2


def blast_radius(radius: BlastRadius) -> Diagram:
    """A tree from the code to change, on the left, out to what depends on it."""
    nodes = {node["id"]: node for node in radius["nodes"]}
    roots = [id for id, node in nodes.items() if node["role"] == "target"]
    children: defaultdict[str, list[str]] = defaultdict(list)
    level = roots
    for most in MOST_AT_DEPTH.values():
        # Parents take turns, and so do code and tests, so that no one group fills the picture.
        turns, queue = Counter[tuple[str, str]](), []
        for edge in radius["edges"]:
            if edge["target"] in level and edge["source"] not in roots:
                group = edge["target"], nodes[edge["source"]]["role"]
                turns[group] += 1
                queue.append((turns[group], edge["target"], edge["source"]))
        level = []
        for _, parent, child in sorted(queue)[:most]:
            children[parent].append(child)
            level.append(child)
    diagram, rows = Diagram([], [], []), iter(range(1, len(nodes) + 1))

    def place(id: str, depth: int) -> Box:
        below, node = [place(child, depth + 1) for child in children[id]], nodes[id]
        y = (below[0].y + below[-1].y) / 2 if below else next(rows) * ROW - 8
        name = node["name"] if len(node["name"]) <= LETTERS else f"…{node['name'][1 - LETTERS :]}"
        box = Box(id, name, f"{node['name']}, {node['path']}:{node['line']}", node["role"], depth * COLUMN + 1, y)
        diagram.boxes.append(box)
        diagram.curves.extend(_curve(box, child) for child in below)
        return box

    for root in roots:
        place(root, 0)
    columns = sorted({box.x for box in diagram.boxes})
    diagram.captions.extend(map(Caption, ["the code", "used by", "used in turn by"], columns, [14] * 3))
    return diagram


def neighbourhood(node: Mapping[str, Any], incoming: Mapping[str, Any], outgoing: Mapping[str, Any]) -> Diagram:
    """The node between what points at it and what it points at, by type of edge. Takes KnowledgeGraphTool's results."""
    left, right = _neighbours(node["id"], incoming, "source"), _neighbours(node["id"], outgoing, "target")
    tallest = max(_rows(left), _rows(right), 1)
    centre = _box(node, COLUMN * bool(left) + 1, tallest // 2 * ROW + 1)._replace(kind="target")
    diagram = Diagram([centre], [], [])
    for side, x in (left, 1), (right, centre.x + COLUMN):
        row = (tallest - _rows(side)) // 2
        for type, group in groupby(side, lambda neighbour: neighbour[0]):
            words = type.lower().replace("_", " ")
            diagram.captions.append(Caption(f"{words} →" if side is left else f"→ {words}", x, row * ROW + HEIGHT - 2))
            for _, other in group:
                row += 1
                diagram.boxes.append(box := _box(other, x, row * ROW + 1))
                diagram.curves.append(_curve(box, centre) if side is left else _curve(centre, box))
            row += 1
    return diagram


def _neighbours(id: str, around: Mapping[str, Any], far: str) -> list[tuple[str, Any]]:
    others = {entity["id"]: entity for entity in around["entities"] if entity["id"] != id}
    near = "target" if far == "source" else "source"
    found = [(e["type"], others[e[far]]) for e in around["relationships"] if e[near] == id and e[far] in others]
    return sorted(found, key=lambda neighbour: neighbour[0])


def _rows(side: Sequence[tuple[str, Any]]) -> int:
    return len(side) + len({type for type, _ in side})


def _box(node: Mapping[str, Any], x: float, y: float) -> Box:
    name = node["name"]
    text = name if len(name) <= LETTERS else f"{name[: LETTERS - 1]}…"
    return Box(node["id"], text, f"{name} ({node['type']})", node["type"].lower(), x, y)


def _curve(left: Box, right: Box) -> str:
    start, middle = left.x + WIDTH, (left.x + WIDTH + right.x) / 2
    y1, y2 = left.y + HEIGHT / 2, right.y + HEIGHT / 2
    return f"M{start} {y1}C{middle} {y1} {middle} {y2} {right.x} {y2}"
