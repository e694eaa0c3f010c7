"""What `forget TARGET` means. The project's own code and docs are never part of it."""

from collections.abc import Collection
from pathlib import Path

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.errors import NotFound, UsageError
from graftwork.graph import moving, tables
from graftwork.graph.model import SOURCED, Node, Where, where
from graftwork.graph.store import Store
from graftwork.pipeline.sources.ids import is_web, url_id
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import shared_opening

OWN_CODE = "is part of your project; delete or ignore it there, and run `graftwork init` again"


def resolve(engine: Engine, target: str) -> tuple[set[str], str]:
    """The owners that the target names and, if it names a person, that person's id."""
    target = target.strip()
    if not target or "\0" in target or not engine.has_store:
        raise NotFound(f"nothing is stored as or from {target!r}")
    store = engine.store
    person = _person_named(target)
    post = urls.post_id(target)
    if person:
        ids = {edge.source for edge in store.edges([person], "in", ["CREATED_BY_PERSON", "REPOSTED_BY"])}
    elif node := store.node(urls.node_id(post) if post else target):
        ids = _by_id(store, node)
    elif is_web(target):
        ids = _by_url(store, target)
    else:
        ids = _by_path(engine, target)
    ids = {id for id, owner in store.owners(ids).items() if project.PROJECT_ID not in (id, owner.group)}
    if not ids:
        raise NotFound(f"nothing is stored as, from or by {target}; give an id, a URL, a path or @handle")
    return ids, person


def with_dependants(store: Store, ids: Collection[str]) -> list[Node]:
    """These nodes, with a pack's or repository's members, and a post's X Article and reposts."""
    nodes = store.nodes(ids)
    for container in [node for node in nodes.values() if node.label in ("KnowledgePack", "Repository")]:
        nodes |= store.nodes(store.group(container.id))
    posts = [node for node in nodes.values() if node.label == "SocialPost"]
    nodes |= _own_articles(store, posts)
    nodes |= store.nodes([edge.source for edge in store.edges([post.id for post in posts], "in", ["REPOSTS"])])
    nodes |= _unnamed_reposts(store, posts)
    return [nodes[id] for id in sorted(nodes)]


def _own_articles(store: Store, posts: Collection[Node]) -> dict[str, Node]:
    """The X Articles that these posts link to, unless someone else wrote them."""
    articles = store.nodes([url_id(post.props["article"]) for post in posts if "article" in post.props])
    authors = {urls.person_id(post.props.get("author", "")) for post in posts}
    credited = {edge.source: edge.target for edge in store.edges(articles, "out", ["CREATED_BY_PERSON"])}
    return {id: article for id, article in articles.items() if credited.get(id, urls.person_id("")) in authors}


def _unnamed_reposts(store: Store, posts: Collection[Node]) -> dict[str, Node]:
    """An archive's repost does not name its original, but has its author and starts with its words."""
    texts_by: dict[str, list[str]] = {}
    for post in posts:
        if "reposted_by" not in post.props:
            texts_by.setdefault(post.props.get("author", ""), []).append(post.props.get("text", ""))
    if not texts_by:
        return {}

    def repeats_one(repost: Node) -> bool:
        return any(shared_opening(repost.props["text"], text) for text in texts_by[repost.props["author"]])

    reposts = where("SocialPost").having("author", "in", list(texts_by)).having("reposted_by", ">", "")
    return {repost.id: repost for repost in store.select(reposts) if repeats_one(repost)}


def _person_named(target: str) -> str:
    if handle := urls.handle_in(target):
        return urls.person_id(handle)
    return target.casefold() if target.startswith("person:") else ""


def _by_id(store: Store, node: Node) -> set[str]:
    owner = store.owners([node.id]).get(node.id)
    is_code = node.id == project.PROJECT_ID or node.id.startswith(("file:", "code:"))
    if is_code or (owner and owner.group == project.PROJECT_ID):
        raise UsageError(f"{node.id} {OWN_CODE}")
    if node.label == "EvolutionCandidate":
        item = node.props["item"]
        raise UsageError(f"{node.id} is an idea; dismiss it, or forget the item that it came from, {item}")
    if not owner:
        raise UsageError(f"{node.id} is a {node.label}, which goes when what it came from is forgotten")
    return {node.id}


def _by_url(store: Store, url: str) -> set[str]:
    # A private feed is listed without its credentials, but its items' ids were made from the whole address.
    watched = [watch["ref"]["location"] for watch in tables.WATCHES.all(store).values() if watch["target"] == url]
    ids = {url_id(urls.article_url(url) or url)} | _brought_by(store, [url_id(one) for one in (url, *watched)])
    for key in "source", "url":
        ids |= _having(store, SOURCED.having(key, "=", url))
    return ids


def _by_path(engine: Engine, target: str) -> set[str]:
    store = engine.store
    if target == "deps":
        return set(store.group(target))
    root = project.load(engine).root
    try:
        path = Path(target).expanduser().resolve()
    except (OSError, RuntimeError):
        return set()
    if root and Path(root).is_relative_to(path):
        raise UsageError(f"{path} holds your whole project; name the file or folder of outside material to forget")
    ids = read_from(store, project.every_path(engine, str(path)))
    ids |= _having(store, SOURCED.having("source", "=", target))
    ids |= _brought_by(store, _feeds_of_unnoted_list(engine, path))
    if not ids and root and path.is_relative_to(root):
        id = f"file:{path.relative_to(root).as_posix()}"
        if store.node(id) or store.select(where("File").having("id", "prefix", [id + "/"]), limit=1):
            raise UsageError(f"{target} {OWN_CODE}")
    return ids


def _feeds_of_unnoted_list(engine: Engine, path: Path) -> list[str]:
    """Format 1 did not note which feeds an OPML file named, so until it is read again the file itself must say."""
    if path.suffix.lower() != ".opml" or not path.is_file() or tables.LISTED.all(engine.store, f"{path}\n", 1):
        return []
    from graftwork.pipeline.sources import files, links

    return [url_id(url) for url in links.feeds_in(files.readable(engine, str(path)).read_bytes())]


def read_from(store: Store, paths: Collection[str]) -> set[str]:
    """What was read from these files or from inside these folders, and what the lists of links among them brought."""
    folders = [moving.inside(path) for path in paths]
    lists = set(paths)
    for folder in folders:
        lists.update(store.groups(folder))
        lists.update(key.partition("\n")[0] for key in tables.LISTED.all(store, folder))
    ids = _having(store, SOURCED.having("source", "in", list(paths)))
    ids |= _having(store, SOURCED.having("source", "prefix", folders))
    return ids | _brought_by(store, lists)


def _brought_by(store: Store, lists: Collection[str]) -> set[str]:
    """What came through these lists or feeds, or through the feeds that they name."""
    ids: set[str] = set()
    seen: set[str] = set()
    waiting = set(lists)
    while waiting:
        group = waiting.pop()
        seen.add(group)
        ids.update(store.group(group))
        named = set().union(*tables.LISTED.all(store, f"{group}\n").values())
        posts = {id for id in named if id.startswith("social:")}
        ids |= posts
        waiting |= named - posts - seen
    return ids


def _having(store: Store, wanted: Where) -> set[str]:
    return {node.id for node in store.select(wanted, fields=["name"])}
