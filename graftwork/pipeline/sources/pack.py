"""A knowledge pack: one YAML or JSON file, a folder of documents, or such a folder with such a file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Listing, Outcome, Ref, file_item_id
from graftwork.errors import SourceError
from graftwork.graph.model import CODE_LABELS, Edge, Node, Patch, digest
from graftwork.graph.reserved import GUARDED_LABELS, KEPT_EDGES, KEPT_PROPERTIES
from graftwork.pipeline.sources import files, folder, local, web_ref
from graftwork.pipeline.sources.formats import packs
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.names import names_in
from graftwork.pipeline.sources.formats.packs import Pack, PackNode
from graftwork.pipeline.sources.ids import credit, is_web

KINDS = {
    **dict.fromkeys(["article", "document"], ("Article", "document")),
    **dict.fromkeys(["paper", "research_paper"], ("Article", "research_paper")),
    **dict.fromkeys(["software_project", "repository"], ("Repository", "github_repo")),
}
"""The label and the content type of the node types that Graftwork has a name for."""
OWN_LABELS = {label.lower() for label in (*GUARDED_LABELS, *CODE_LABELS, "Package", "OutsideApi", "KnowledgePack")}
OWN_PROPERTIES = {*KEPT_PROPERTIES, "source", "content_type", "record_id", "aliases", "links", "path", "status"}
"""A pack's label or property of such a name would be acted on, so it gets `Pack` or `pack_` before it."""


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    path = Path(ref.location)
    if not path.is_dir():
        yield from _bundle(load(path), ref)
        return
    bundles = local.pack_files(path)
    if len(bundles) == 1:
        try:
            pack = load(bundles[0])
        except SourceError:  # reading the folder reports it, beside the documents
            yield from folder.read(ref, engine)
            return
        id = pack_id(pack)
        yield from _bundle(pack, replace(ref, location=str(bundles[0])))
    else:  # a folder's name alone, such as `papers`, could be another pack's too
        id = f"pack:{path.name}-{digest(ref.known_as)[:6]}"
        node = Node(id, "KnowledgePack", {"name": path.name, "source": ref.location})
        yield Patch(id, digest(node), nodes=[node])
    yield from _documents(engine, ref, id, str(bundles[0]) if len(bundles) == 1 else "")


def load(path: Path) -> Pack:
    return packs.parse(files.whole(path, local.LARGEST_PACK), path.suffix.lower() == ".json")


def pack_id(pack: Pack) -> str:
    return f"pack:{pack.name}"


def _documents(engine: Engine, ref: Ref, id: str, bundle: str) -> Iterator[Found]:
    group = f"{id}/files"
    members = []
    is_complete = True
    for found in folder.read(ref, engine):
        if isinstance(found, Ref) and found.kind == "document":
            members.append(file_item_id(project.first_path(engine, found.location)))
            yield replace(found, group=group)
        elif not isinstance(found, Ref) or found.location != bundle:
            if isinstance(found, Outcome) and found.status == "failed":
                is_complete = False
            yield found
    if is_complete:
        edges = [Edge(id, "CONTAINS", member) for member in members]
        yield Patch(group, digest(edges), edges=edges)
        yield Listing(group, members)


def _bundle(pack: Pack, ref: Ref) -> Iterator[Found]:
    id = pack_id(pack)
    members = {name: f"{id}:{name}" for name in pack.nodes}
    yield from (Outcome("failed", f"{ref.location}, {place}", why) for place, why in faults_of(pack))
    for node in pack.nodes.values():
        item = item_of(node, id, ref)
        if is_web(url := item.props.get("url", "")) and not (node.props.get("content") or node.props.get("text")):
            link = replace(web_ref(url, ref.discovered, typed=True), leaf=True)
            data = {"id": item.id, "link": link.to_json(), "node": list(node), "pack": id, "file": ref.location}
            yield Ref("member", url, True, ref.discovered, data)
        else:
            yield item
    edges = [Edge(id, "CONTAINS", member) for member in members.values()]
    for source, type, target, props in pack.edges:
        if type not in KEPT_EDGES:
            props = {f"pack_{key}" if key in ("alias", "rank") else key: value for key, value in props.items()}
            edges.append(Edge(members.get(source, source), type, members.get(target, target), props or None))
    own = Node(id, "KnowledgePack", pack.about | {"source": ref.location})
    yield Patch(id, digest(own, edges), nodes=[own], edges=edges)
    if pack.is_complete:
        yield Listing(id, list(members.values()))


def faults_of(pack: Pack) -> list[tuple[str, str]]:
    kept = [edge for edge in pack.edges if edge.type in KEPT_EDGES]
    return pack.faults + [(f"edge from {e.source}", f"only Graftwork itself writes {e.type} edges") for e in kept]


def item_of(node: PackNode, group: str, ref: Ref) -> Item:
    id = f"{group}:{node.id}"
    given = dict(node.props)
    label, content_type = KINDS.get(node.type, (node.type.title().replace("_", ""), "document"))
    title = str(given.pop("title", "") or given.get("name") or node.id)
    text = given.pop("content", "") or given.pop("text", "") or _summary(given)
    published_at = stamp_of(given.get("published_at") or given.get("date"))
    if "published_at" in given:
        given.setdefault("date", given.pop("published_at"))
    props = {f"pack_{key}" if key in OWN_PROPERTIES or key == "text" else key: value for key, value in given.items()}
    props |= {key: str(props[key]) for key in ("name", "url") if key in props}
    props |= {"record_id": node.id, "node_type": node.type}
    if published_at:
        props["published_at"] = published_at
    if label.lower() in OWN_LABELS:
        label = f"Pack{label}"
    item = Item(id, label, title, str(text), ref.location, content_type, props, discovered=ref.discovered, group=group)
    return credit(item, *names_in(given.get("author") or given.get("authors")))


def _summary(given: dict[str, Any]) -> str:
    return "\n\n".join(given[key] for key in ("abstract", "summary", "description") if isinstance(given.get(key), str))
