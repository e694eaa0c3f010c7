"""A teammate's store, seen from ours. Their clone lies elsewhere, so a file inside it has another path and id."""

import re
from dataclasses import replace

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import file_item_id
from graftwork.graph import moving, tables
from graftwork.graph.model import Node, Patch
from graftwork.graph.store import Store


class Teammate:
    def __init__(self, engine: Engine, store: Store) -> None:
        self.store = store
        self.project = project.Project(**tables.PROJECT.get(store) or {})
        self._engine = engine
        self._first_root = (tables.HOMES.get(store) or {}).get(self.project.root, self.project.root)
        self._our_root = project.load(engine).root

    def our_path(self, path: str) -> str | None:
        """None for a path outside their project."""
        if not self.project.root or ".." in re.split(r"[\\/]", path):
            return None
        return moving.rebased(path, self.project.root, self._our_root)

    def our_id(self, item_id: str) -> str:
        item = self.store.node(item_id)
        source = item.props.get("source", "") if item else ""
        path = self.our_path(source)
        if not (item and path):
            return item_id
        record = item.props.get("record_id", "")
        their_first_path = moving.rebased(source, self.project.root, self._first_root) or source
        if item_id != file_item_id(their_first_path, record):  # its id is not made from its path
            return item_id
        return file_item_id(project.first_path(self._engine, path), record)

    def item_patch(self, item_id: str) -> Patch | None:
        """The item as it would be stored here, or None if they have forgotten it."""
        patches = self.store.patches([item_id])
        if not patches or not patches[0].nodes:
            return None
        patch = patches[0]
        id = self.our_id(item_id)
        item = patch.nodes[0]
        source = item.props.get("source", "")
        edges = [edge._replace(source=id) if edge.source == item_id else edge for edge in patch.edges]
        ends = self.store.nodes([edge.target for edge in edges if edge.type in ("ABOUT", "CREATED_BY_PERSON")])
        return replace(
            patch,
            owner=id,
            group=self.our_path(patch.group) or patch.group,
            nodes=[Node(id, item.label, item.props | {"source": self.our_path(source) or source})],
            shared=[end.with_props({"aliases": None, "pillar": None}) for end in ends.values()],
            edges=edges,
            passages=[passage._replace(node=id) for passage in patch.passages],
            state={},  # the links that they followed from it are not ours to follow
        )
