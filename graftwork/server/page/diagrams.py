"""Lays out the two pictures: as boxes in columns or, for a narrow screen, indented one under another."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

from graftwork.evolution.shapes import BlastRadius

WIDTH, HEIGHT = 240, 26
COLUMN, INDENT, ROW = WIDTH + 44, 24, HEIGHT + 6
LETTERS = 31
"""As many as fit a box, in the fixed-width font."""
MOST_BY_STEP = 7, 6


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
    lines: list[str]
    captions: list[Caption]

    @property
    def width(self) -> float:
        return max(box.x for box in self.boxes) + WIDTH + 2

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + HEIGHT + 2


def blast_radius(radius: BlastRadius, order: Sequence[str], narrow: bool) -> Diagram:
    """A tree from each piece of the code to change, in this order, out to what depends on it."""
    nodes = {node["id"]: node for node in radius["nodes"]}
    roots = [id for id in order if id in nodes]
    children = _nearest(radius, roots)
    diagram, rows = Diagram([], [], []), count(0 if narrow else 0.7)

    def place(id: str, depth: int) -> Box:
        node = nodes[id]
        y = next(rows) * ROW if narrow or not children[id] else None
        below = [place(child, depth + 1) for child in children[id]]
        title = f"{node['name']}, {node['path']}:{node['line']}"
        x = depth * (INDENT if narrow else COLUMN)
        box = Box(id, _end_of(node["name"]), title, node["role"], x, (below[0].y + below[-1].y) / 2 if y is None else y)
        diagram.boxes.append(box)
        diagram.lines.extend((_elbow if narrow else _curve)(box, child) for child in below)
        return box

    for root in roots:
        place(root, 0)
    columns = [] if narrow else sorted({box.x for box in diagram.boxes})
    diagram.captions.extend(map(Caption, ["the code", "used by", "used in turn by"], columns, [14] * 3))
    return diagram


def neighbourhood(node: Mapping[str, Any], sides: Sequence[Mapping[str, Any]], narrow: bool) -> Diagram:
    """The node between what points at it and what it points at, from KnowledgeGraphTool's result for each."""
    before, after = _neighbours(node["id"], sides[0], "source"), _neighbours(node["id"], sides[1], "target")
    above, below = (len(side) + len({type for type, _ in side}) for side in (before, after))
    if narrow:
        centre = _box(node, 0, above * ROW)
        starts = (INDENT, 0), (INDENT, above + 1)
    else:
        tallest = max(above, below)
        centre = _box(node, COLUMN * bool(before), tallest // 2 * ROW)
        starts = (0, (tallest - above) // 2), (int(centre.x) + COLUMN, (tallest - below) // 2)
    diagram = Diagram([centre._replace(kind="target")], [], [])
    for side, (x, start), caption in zip((before, after), starts, ("{} → this", "this → {}"), strict=True):
        rows = count(start)
        for type, group in groupby(side, lambda neighbour: neighbour[0]):
            words = type.lower().replace("_", " ")
            diagram.captions.append(Caption(caption.format(words), x, next(rows) * ROW + HEIGHT - 2))
            boxes = [_box(other, x, next(rows) * ROW) for _, other in group]
            diagram.boxes.extend(boxes)
            diagram.lines.extend((_elbow if narrow else _curve)(centre, box) for box in boxes)
    return diagram


def _nearest(radius: BlastRadius, roots: list[str]) -> defaultdict[str, list[str]]:
    """The dependents to draw under each node. Nodes take turns, and so do code and tests, so that none fills it."""
    roles = {node["id"]: node["role"] for node in radius["nodes"]}
    children: defaultdict[str, list[str]] = defaultdict(list)
    level = roots
    for most in MOST_BY_STEP:
        turns, queue = Counter[tuple[str, str]](), []
        for edge in radius["edges"]:
            if edge["target"] in level and edge["source"] not in roots:
                group = edge["target"], roles[edge["source"]]
                turns[group] += 1
                queue.append((turns[group], edge["target"], edge["source"]))
        level = []
        for _, parent, child in sorted(queue)[:most]:
            children[parent].append(child)
            level.append(child)
    return children


def _neighbours(id: str, around: Mapping[str, Any], far: str) -> list[tuple[str, Any]]:
    others = {entity["id"]: entity for entity in around["entities"] if entity["id"] != id}
    near = "target" if far == "source" else "source"
    found = [(e["type"], others[e[far]]) for e in around["relationships"] if e[near] == id and e[far] in others]
    return sorted(found, key=lambda neighbour: neighbour[0])


def _box(node: Mapping[str, Any], x: float, y: float) -> Box:
    name = node["name"]
    text = name if len(name) <= LETTERS else f"{name[: LETTERS - 1]}…"
    return Box(node["id"], text, f"{name} ({node['type']})", node["type"].lower(), x, y)


def _end_of(name: str) -> str:
    """A path or qualified name tells most at its end."""
    end = name[1 - LETTERS :]
    return name if len(name) <= LETTERS else f"…{end[max(0, end.find('/')) :]}"


def _curve(one: Box, other: Box) -> str:
    left, right = sorted((one, other), key=lambda box: box.x)
    start, middle = left.x + WIDTH, (left.x + WIDTH + right.x) / 2
    y1, y2 = left.y + HEIGHT / 2, right.y + HEIGHT / 2
    return f"M{start} {y1}C{middle} {y1} {middle} {y2} {right.x} {y2}"


def _elbow(parent: Box, child: Box) -> str:
    return f"M{parent.x + INDENT / 2} {parent.y + HEIGHT / 2}V{child.y + HEIGHT / 2}H{child.x}"
