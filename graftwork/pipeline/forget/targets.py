"""What `forget TARGET` means. The project's own code and docs are never part of it."""

from collections.abc import Collection
from pathlib import Path

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import ITEM_LABELS, Node, Where, where
from graftwork.graph.store import Store
from graftwork.pipeline.sources.ids import is_web, url_id
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import shared_opening

SOURCED = Where((*ITEM_LABELS, "KnowledgePack"))
OWN_CODE = "is part of your project; delete or ignore it there, and run `graftwork init` again"


def resolve(engine: Engine, target: str) -> tuple[set[str], str]:
    """The owners that the target names and, if it names a person, that person's id."""
    target = target.strip()
    if not target or "\0" in target or not engine.has_store:
        raise NotFound(f"nothing is stored as or from {target!r}")
    store, handle = engine.store, urls.handle_in(target)
    person = urls.person_id(handle) if handle else target.casefold() if target.startswith("person:") else ""
    if person:
        ids = {edge.source for edge in store.edges([person], "in", ["CREATED_BY_PERSON", "REPOSTED_BY"])}
    elif node := store.node(urls.node_id(post) if (post := urls.post_id(target)) else target):
        ids = _by_id(store, node)
    elif is_web(target):
        ids = {url_id(urls.article_url(target) or target), *store.group(url_id(target))}
        ids.update(*(_having(store, SOURCED.having(key, "=", target)) for key in ("source", "url")))
    else:
        ids = _by_path(engine, target)
    ids = {id for id, owner in store.owners(ids).items() if project.PROJECT_ID not in (id, owner.group)}
    if not ids:
        raise NotFound(f"nothing is stored as, from or by {target}; give an id, a URL, a path or @handle")
    return ids, person


def with_dependants(store: Store, ids: Collection[str]) -> list[Node]:
    """These nodes, with a pack's or repository's members, and a post's X Article and reposts."""
    nodes = store.nodes(ids)
    nodes |= store.nodes(
        [m for node in nodes.values() if node.label in ("KnowledgePack", "Repository") for m in store.group(node.id)]
    )
    posts = [node for node in nodes.values() if node.label == "SocialPost"]
    articles = store.nodes([url_id(post.props["article"]) for post in posts if "article" in post.props])
    authors = {urls.person_id(post.props.get("author", "")) for post in posts}
    credited = {edge.source: edge.target for edge in store.edges(articles, "out", ["CREATED_BY_PERSON"])}
    nodes |= {id: article for id, article in articles.items() if credited.get(id, urls.person_id("")) in authors}
    nodes |= store.nodes([edge.source for edge in store.edges([post.id for post in posts], "in", ["REPOSTS"])])
    nodes |= {
        node.id: node for node in _unnamed_reposts(store, [post for post in posts if "reposted_by" not in post.props])
    }
    return [nodes[id] for id in sorted(nodes)]


def _unnamed_reposts(store: Store, posts: Collection[Node]) -> list[Node]:
    """An archive's repost does not name its original, but has its author and starts with its words."""
    texts: dict[str, list[str]] = {}
    for post in posts:
        texts.setdefault(post.props.get("author", ""), []).append(post.props.get("text", ""))
    reposts = (
        store.select(where("SocialPost").having("author", "in", list(texts)).having("reposted_by", ">", ""))
        if texts
        else []
    )
    return [
        node
        for node in reposts
        if any(shared_opening(node.props["text"], text) for text in texts[node.props["author"]])
    ]


def _by_id(store: Store, node: Node) -> set[str]:
    owner = store.owners([node.id]).get(node.id)
    if (
        node.id == project.PROJECT_ID
        or node.id.startswith(("file:", "code:"))
        or (owner and owner.group == project.PROJECT_ID)
    ):
        raise UsageError(f"{node.id} {OWN_CODE}")
    if node.label == "EvolutionCandidate":
        raise UsageError(
            f"{node.id} is an idea; dismiss it, or forget the item that it came from, {node.props['item']}"
        )
    if not owner:
        raise UsageError(f"{node.id} is a {node.label}, which goes when what it came from is forgotten")
    return {node.id}


def _by_path(engine: Engine, target: str) -> set[str]:
    store, root = engine.store, project.load(engine).root
    try:
        path = Path(target).expanduser().resolve()
    except (OSError, RuntimeError):
        return set()
    if root and Path(root).is_relative_to(path):
        raise UsageError(f"{path} holds your whole project; name the file or folder of outside material to forget")
    ids = {*store.group(str(path)), *_having(store, SOURCED.having("source", "in", [target, str(path)]))}
    ids |= _having(store, SOURCED.having("source", "prefix", [str(path).rstrip("/") + "/"]))
    if not ids and root and path.is_relative_to(root):
        inside = f"file:{path.relative_to(root).as_posix()}"
        if store.node(inside) or store.select(where("File").having("id", "prefix", [inside + "/"]), limit=1):
            raise UsageError(f"{target} {OWN_CODE}")
    return ids


def _having(store: Store, wanted: Where) -> set[str]:
    return {node.id for node in store.select(wanted, fields=["name"])}
