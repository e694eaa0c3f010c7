"""Ownership, without I/O: from new patches and what their owners said before, the writes that a store must make."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from graftwork.graph.model import Edge, Node, Ownership, Passage, Patch, Props


class Manifest(NamedTuple):
    """The list of what an owner wrote. Keeping it spares both stores an index by owner on every node and edge."""

    ownership: Ownership
    nodes: list[str]
    edges: list[Edge]
    state: list[tuple[str, str]]

    def contents(self) -> bytes:
        return orjson.dumps([self.nodes, list(map(tuple, self.edges)), self.state], tuple)

    @classmethod
    def parse(cls, ownership: Ownership, contents: str | bytes) -> "Manifest":
        nodes, edges, state = orjson.loads(contents)
        return cls(ownership, nodes, [Edge(*edge) for edge in edges], [(kind, key) for kind, key in state])


@dataclass
class Changes:
    drop_edges: list[tuple[Edge, str]] = field(default_factory=list)
    """Take this owner off the edge, and delete the edge if it was the last."""
    drop_passages: list[str] = field(default_factory=list)
    """By node."""
    drop_nodes: list[str] = field(default_factory=list)
    """Other owners' edges at these nodes go back to waiting."""
    nodes: list[Node] = field(default_factory=list)
    shared: dict[str, Node] = field(default_factory=dict)
    """Create these unless they exist."""
    edges: list[tuple[Edge, str]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    sweep: set[str] = field(default_factory=set)
    """Delete those of these that are shared and have no edge left."""
    drop_owners: list[str] = field(default_factory=list)
    owners: dict[str, Manifest] = field(default_factory=dict)

    state: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    aliases_gained: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    aliases_lost: set[str] = field(default_factory=set)
    outranked: set[str] = field(default_factory=set)

    def touched(self) -> set[str]:
        """The nodes that may come, go or change, and those at which a changed edge starts."""
        ids = {*self.drop_nodes, *self.shared, *self.sweep, *self.aliases_gained}
        ids.update(node.id for node in self.nodes)
        ids.update(edge.source for edge, _ in self.edges)
        return ids


def changes_for(patches: Sequence[Patch], before: Mapping[str, Manifest], pins: Mapping[str, Props]) -> Changes:
    changes = Changes()
    for patch in _best_of_each_owner(patches):
        old = before.get(patch.owner)
        if old and not patch.is_removal and patch.rank < old.ownership.rank:
            changes.outranked.add(patch.owner)
        else:
            _replace(changes, patch, old)
    written = {node.id: node for node in changes.nodes}
    changes.drop_nodes = [id for id in changes.drop_nodes if id not in written]
    for nodes in written, changes.shared:
        for id in pins.keys() & nodes.keys():
            nodes[id] = nodes[id].with_props(pins[id])
    changes.nodes = list(written.values())
    return changes


def _best_of_each_owner(patches: Sequence[Patch]) -> list[Patch]:
    best: dict[str, Patch] = {}
    for patch in patches:
        if patch.owner not in best or patch.is_removal or patch.rank >= best[patch.owner].rank:
            best[patch.owner] = patch
    return list(best.values())


def _replace(changes: Changes, patch: Patch, old: Manifest | None) -> None:
    edges = list({edge[:3]: edge for edge in patch.edges}.values())
    if old:
        changes.drop_nodes += old.nodes
        changes.drop_passages += old.nodes
        for kind, key in old.state:
            changes.state[kind].setdefault(key, None)
    _replace_edges(changes, patch.owner, edges, old.edges if old else [])
    changes.nodes += patch.nodes
    changes.passages += patch.passages
    for node in patch.shared:
        changes.shared[node.id] = node
    for (kind, key), value in patch.state.items():
        changes.state[kind][key] = value
    if patch.is_removal:
        changes.drop_owners.append(patch.owner)
    else:
        ownership = Ownership(patch.fingerprint, patch.rank, patch.group)
        changes.owners[patch.owner] = Manifest(ownership, [node.id for node in patch.nodes], edges, list(patch.state))


def _replace_edges(changes: Changes, owner: str, new: Sequence[Edge], old: Sequence[Edge]) -> None:
    """An edge that stays as it is costs no write."""
    added = {edge[:3]: edge for edge in new}
    for edge in old:
        if added.get(edge[:3]) == edge:
            del added[edge[:3]]
            continue
        changes.drop_edges.append((edge, owner))
        changes.sweep |= {edge.source, edge.target}
        if edge.props and "alias" in edge.props:
            changes.aliases_lost.add(edge.target)
    for edge in added.values():
        changes.edges.append((edge, owner))
        if edge.props and "alias" in edge.props:
            changes.aliases_gained[edge.target].add(edge.props["alias"])
