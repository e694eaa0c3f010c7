"""Lays out the two pictures: as boxes in columns or, for a narrow screen, indented one under another."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from graftwork.evolution.shapes import BlastRadius

WIDTH = 240
HEIGHT = 26
COLUMN = WIDTH + 44
INDENT = 24
ROW = HEIGHT + 6
LETTERS = 31
"""As many as fit a box, in the fixed-width font."""
MOST_BY_STEP = 7, 6
COLUMN_CAPTIONS = "the code", "used by", "used in turn by"

Neighbours = dict[str, list[Mapping[str, Any]]]
"""The nodes on one side of a node, by the caption of the edges that join them to it."""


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
    diagram = Diagram([], [], [])
    rows = count(0 if narrow else 0.7)  # the columns' captions need room above
    join = _elbow if narrow else _curve

    def place(id: str, depth: int) -> Box:
        node = nodes[id]
        has_own_row = narrow or not children[id]
        y = next(rows) * ROW if has_own_row else 0
        below = [place(child, depth + 1) for child in children[id]]
        if not has_own_row:
            y = (below[0].y + below[-1].y) / 2
        x = depth * (INDENT if narrow else COLUMN)
        title = f"{node['name']}, {node['path']}:{node['line']}"
        box = Box(id, _end_of(node["name"]), title, node["role"], x, y)
        diagram.boxes.append(box)
        diagram.lines.extend(join(box, child) for child in below)
        return box

    for root in roots:
        place(root, 0)
    if not narrow:
        columns = sorted({box.x for box in diagram.boxes})
        diagram.captions.extend(Caption(text, x, 14) for text, x in zip(COLUMN_CAPTIONS, columns, strict=False))
    return diagram


def neighbourhood(node: Mapping[str, Any], sides: Sequence[Mapping[str, Any]], narrow: bool) -> Diagram:
    """The node between what points at it and what it points at, from KnowledgeGraphTool's result for each."""
    incoming = _neighbours(node["id"], sides[0], near="target", far="source", caption="{} → this")
    outgoing = _neighbours(node["id"], sides[1], near="source", far="target", caption="this → {}")
    rows_in = _rows_for(incoming)
    rows_out = _rows_for(outgoing)
    tallest = max(rows_in, rows_out)
    centre_x = COLUMN if incoming and not narrow else 0
    centre_row = rows_in if narrow else tallest // 2
    centre = _box(node, centre_x, centre_row * ROW)
    diagram = Diagram([centre._replace(kind="target")], [], [])
    join = _elbow if narrow else _curve

    def stack(side: Neighbours, x: float, first_row: int) -> None:
        rows = count(first_row)
        for caption, others in side.items():
            diagram.captions.append(Caption(caption, x, next(rows) * ROW + HEIGHT - 2))
            for other in others:
                box = _box(other, x, next(rows) * ROW)
                diagram.boxes.append(box)
                diagram.lines.append(join(centre, box))

    if narrow:
        stack(incoming, INDENT, 0)
        stack(outgoing, INDENT, rows_in + 1)
    else:
        stack(incoming, 0, (tallest - rows_in) // 2)
        stack(outgoing, centre.x + COLUMN, (tallest - rows_out) // 2)
    return diagram


def _nearest(radius: BlastRadius, roots: list[str]) -> defaultdict[str, list[str]]:
    """The dependents to draw under each node. Nodes take turns, and so do code and tests, so that none fills it."""
    roles = {node["id"]: node["role"] for node in radius["nodes"]}
    children: defaultdict[str, list[str]] = defaultdict(list)
    level = roots
    for most in MOST_BY_STEP:
        turns = Counter[tuple[str, str]]()
        queue = []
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


def _neighbours(id: str, around: Mapping[str, Any], near: str, far: str, caption: str) -> Neighbours:
    others = {entity["id"]: entity for entity in around["entities"] if entity["id"] != id}
    found: Neighbours = {}
    for edge in sorted(around["relationships"], key=lambda edge: edge["type"]):
        if edge[near] == id and edge[far] in others:
            words = edge["type"].lower().replace("_", " ")
            found.setdefault(caption.format(words), []).append(others[edge[far]])
    return found


def _rows_for(side: Neighbours) -> int:
    """One for each caption, and one for each node."""
    return sum(1 + len(others) for others in side.values())


def _box(node: Mapping[str, Any], x: float, y: float) -> Box:
    name = node["name"]
    text = name if len(name) <= LETTERS else f"{name[: LETTERS - 1]}…"
    return Box(node["id"], text, f"{name} ({node['type']})", node["type"].lower(), x, y)


def _end_of(name: str) -> str:
    """A path or qualified name tells most at its end."""
    if len(name) <= LETTERS:
        return name
    end = name[1 - LETTERS :]
    first_slash = max(0, end.find("/"))
    return f"…{end[first_slash:]}"


def _curve(one: Box, other: Box) -> str:
    left, right = sorted((one, other), key=lambda box: box.x)
    start_x = left.x + WIDTH
    start_y = left.y + HEIGHT / 2
    middle_x = (start_x + right.x) / 2
    end_y = right.y + HEIGHT / 2
    return f"M{start_x} {start_y}C{middle_x} {start_y} {middle_x} {end_y} {right.x} {end_y}"


def _elbow(parent: Box, child: Box) -> str:
    return f"M{parent.x + INDENT / 2} {parent.y + HEIGHT / 2}V{child.y + HEIGHT / 2}H{child.x}"
