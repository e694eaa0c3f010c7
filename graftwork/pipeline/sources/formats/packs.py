"""A knowledge pack's YAML or JSON file, in either spelling, checked and brought to one form."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graftwork.core.items import clean
from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import DEEPEST, decode
from graftwork.pipeline.sources.formats.data import TOO_DEEP, load_json, load_yaml

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
KEYS = {
    *("name", "domain", "version", "description", "metadata", "nodes", "edges"),
    *("id", "node_type", "type", "content", "text", "title", "url", "source", "target", "relationship"),
}


class PackNode(NamedTuple):
    id: str
    type: str
    """In snake case."""
    props: dict[str, Any]


class PackEdge(NamedTuple):
    source: str
    type: str
    target: str
    props: dict[str, Any]


@dataclass
class Pack:
    name: str
    about: dict[str, Any]
    nodes: dict[str, PackNode] = field(default_factory=dict)
    edges: list[PackEdge] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """Each node or edge that was left out, and why."""
    is_complete: bool = True
    """Whether every node is accounted for, so that what is missing can be pruned."""


def parse(data: bytes, is_json: bool) -> Pack:
    text = decode(data)
    top = _table(_storable(load_json(text) if is_json else load_yaml(text), DEEPEST))
    if not _word(top.get("name")) or "nodes" not in top:
        raise SourceError("it is not a knowledge pack, which needs a name and nodes")
    if not isinstance(top["nodes"], list) or not isinstance(top.get("edges", []), list):
        raise SourceError("a pack's nodes and edges must be lists")
    about = {key: str(top[key]) for key in ("name", "domain", "version", "description") if key in top}
    pack = Pack(_word(top["name"]), about | ({"metadata": top["metadata"]} if top.get("metadata") else {}))
    for number, given in enumerate(top["nodes"], 1):
        try:
            node = _node(_table(given))
            if pack.nodes.setdefault(node.id, node) is not node:
                raise SourceError(f"an earlier node has the same id, {node.id}")
        except SourceError as error:
            pack.faults.append((f"node {number}", str(error)))
            pack.is_complete = False
    for number, given in enumerate(top.get("edges", []), 1):
        try:
            pack.edges.append(_edge(_table(given), pack))
        except SourceError as error:
            pack.faults.append((f"edge {number}", str(error)))
    return pack


def _node(given: dict[str, Any]) -> PackNode:
    id = _word(given.pop("id", None))
    type = given.pop("node_type", None) or given.pop("type", None)
    if not id:
        raise SourceError("it has no id")
    inner = given.pop("properties") if isinstance(given.get("properties"), dict) else {}
    props = _table(inner) | given
    if wrong := [key for key in ("content", "text", "title", "name", "url") if isinstance(props.get(key), dict | list)]:
        raise SourceError(f"its {wrong[0]} is not text")
    return PackNode(id, _name(type, "node_type or type").lower(), props)


def _edge(given: dict[str, Any], pack: Pack) -> PackEdge:
    source = _word(given.pop("source", None))
    target = _word(given.pop("target", None))
    if not source or not target:
        raise SourceError("it needs a source and a target")
    # An id with a colon may name a node of the graph, such as `concept:retrieval`.
    if unknown := [end for end in (source, target) if end not in pack.nodes and ":" not in end]:
        raise SourceError(f"the pack has no node {unknown[0]}")
    type = _name(given.pop("relationship", None) or given.pop("type", None), "relationship or type").upper()
    metadata = given.pop("metadata") if isinstance(given.get("metadata"), dict) else {}
    return PackEdge(source, type, target, given | metadata)


def _name(given: Any, what: str) -> str:
    name = re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", _word(given))
    if not NAME.fullmatch(name):
        raise SourceError(f"its {what} must be letters, digits and underscores" if name else f"it has no {what}")
    return name


def _word(value: Any) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def _table(value: Any) -> dict[str, Any]:
    """The keys that the format defines count in any letter case."""
    if not isinstance(value, dict):
        return {}
    return {key.strip().lower() if key.strip().lower() in KEYS else key: member for key, member in value.items()}


def _storable(value: Any, depth: int) -> Any:
    """Only what both stores can hold, and no None in a table."""
    if depth < 0:
        raise SourceError(TOO_DEEP)
    if isinstance(value, dict):
        return {clean(str(key)): _storable(member, depth - 1) for key, member in value.items() if member is not None}
    if isinstance(value, list | tuple | set):
        return [_storable(member, depth - 1) for member in value]
    is_wide = isinstance(value, int) and abs(value) >= 2**63
    return clean(str(value)) if is_wide or isinstance(value, str) else value
