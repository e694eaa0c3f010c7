"""A knowledge pack in one YAML or JSON file."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from graftwork.errors import SourceError
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import Edge, Node, Patch, digest
from graftwork.pipeline.items import Found, Item, Listing, Ref


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    pack = yaml.safe_load(Path(ref.location).read_bytes())
    if not isinstance(pack, dict) or "name" not in pack or "nodes" not in pack:
        raise SourceError("a knowledge pack needs a name and nodes")
    id = f"pack:{pack['name']}"
    members = {node["id"]: f"{id}:{node['id']}" for node in pack["nodes"]}
    for node in pack["nodes"]:
        title, props = node.get("title", ""), {"record_id": node["id"], "url": node.get("url")}
        yield Item(members[node["id"]], "Article", title, node.get("content", ""), ref.location, props=props, group=id)
    edges = [Edge(id, "CONTAINS", member) for member in members.values()]
    for edge in pack.get("edges", ()):
        edges.append(Edge(members[edge["source"]], edge.get("relationship") or edge["type"], members[edge["target"]]))
    about = {key: str(pack[key]) for key in ("name", "domain", "version", "description") if key in pack}
    yield Patch(id, digest(about, edges), nodes=[Node(id, "KnowledgePack", about)], edges=edges)
    yield Listing(id, list(members.values()))
