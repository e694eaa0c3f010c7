"""Turns posts into items, joining the posts in which an author replies to themself.

The store remembers which posts are next to each other in a thread, by id alone. So a thread comes out the same
whether it arrives at once or a post at a time, in any order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from graftwork.core.engine import Engine
from graftwork.core.items import Item, Neighbours, Outcome, Ref
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.nodes import article_item, post_item, stored_posts
from graftwork.pipeline.sources.x.post import Post, best_copies
from graftwork.pipeline.sources.x.settings import X

AT_ONCE = 1000


def items(
    engine: Engine, ref: Ref, contents: Iterable[Post | Outcome], continuations: Iterable[Post]
) -> Iterator[Item | Neighbours | Outcome]:
    """`continuations` are those posts among the contents that reply to their own author."""
    follow = engine.settings.read(X).follow_links
    store = engine.store if engine.has_store else None
    neighbours = _neighbours(continuations)
    if neighbours:
        yield Neighbours(neighbours)
    in_threads: list[Post] = []
    extras = _Extras(ref)
    rest = iter(contents)
    while some := list(islice(rest, AT_ONCE)):
        yield from (found for found in some if isinstance(found, Outcome))
        posts = _improved(store, ref, [found for found in some if isinstance(found, Post)])
        extras.count(posts)
        known = tables.X_THREADS.get_many(store, posts) if store else {}
        for post in posts.values():
            if post.id in neighbours or post.id in known:
                in_threads.append(post)
            else:
                yield post_item(post, follow)
            if post.article_text:
                yield article_item(post)
    for thread in _threads(store, best_copies(in_threads), neighbours):
        yield from _thread_items(thread, follow)
    yield from extras.notes()


class _Extras:
    """The posts that only came with others. The report says how many, or its counts would seem too high."""

    def __init__(self, ref: Ref) -> None:
        self.ref = ref
        self.context: set[str] = set()
        self.originals: set[str] = set()

    def count(self, posts: Mapping[str, Post]) -> None:
        for post in posts.values():
            if post.discovered and not self.ref.discovered:
                self.context.add(post.id)
            if post.reposts in posts:
                self.originals.add(post.reposts)

    def notes(self) -> Iterator[Outcome]:
        for ids, how in (self.context, "quote or reply to"), (self.originals, "repost"):
            if ids:
                note = f"the counts include {len(ids)} that its posts {how}"
                yield Outcome("unchanged", self.ref.location, note, times=0)


def _neighbours(continuations: Iterable[Post]) -> dict[str, set[str]]:
    neighbours: defaultdict[str, set[str]] = defaultdict(set)
    for post in continuations:
        neighbours[post.id].add(post.replies_to)
        neighbours[post.replies_to].add(post.id)
    return neighbours


def rejoined(engine: Engine, ids: Collection[str]) -> list[Item]:
    """The threads of these nodes, as the store's posts make them now.

    Readers that run side by side do not see each other's posts, so a thread is joined again after they land.
    """
    store = engine.store
    follow = engine.settings.read(X).follow_links
    in_threads = tables.X_THREADS.get_many(store, {id.rpartition(":")[2] for id in ids})
    groups = _groups(store, in_threads, {})
    stored = stored_posts(store, list(chain.from_iterable(groups)))
    joined = []
    for group in groups:
        joined += _thread_items([stored[id] for id in group if id in stored], follow)
    return joined


def _thread_items(thread: list[Post], follow: bool) -> list[Item]:
    return [post_item(post, follow, thread if len(thread) > 1 else ()) for post in thread]


def _improved(store: Store | None, ref: Ref, posts: list[Post]) -> dict[str, Post]:
    """The best copy of each. One that tells less than the stored copy, though no less of the text, gives way to it."""
    for post in posts:
        post.discovered |= ref.discovered
        post.source = post.source or (urls.post_url(post.id) if ref.remote else ref.location)
    poor = [post.id for post in posts if post.bare or post.lacks_body]
    stored = stored_posts(store, poor) if store and poor else {}
    return best_copies([*posts, *stored.values()])


def _threads(store: Store | None, read: Mapping[str, Post], neighbours: Mapping[str, set[str]]) -> Iterator[list[Post]]:
    """The thread of each post that was read, with the posts of it that only the store has."""
    groups = _groups(store, read, neighbours)
    for start in range(0, len(groups), AT_ONCE):
        some = groups[start : start + AT_ONCE]
        ids = list(chain.from_iterable(some))
        posts = {id: read[id] for id in ids if id in read}
        if store:
            posts = best_copies([*posts.values(), *stored_posts(store, ids).values()])
            for id in _forgotten(store, posts.values()):
                yield [posts.pop(id)]
        for group in some:
            yield [posts[id] for id in group if id in posts]


def _forgotten(store: Store, posts: Iterable[Post]) -> list[str]:
    """Landing turns these away, and their words must not come back inside a thread either."""
    keys = {post.id: (urls.node_id(post.id), urls.person_id(post.author)) for post in posts if post.discovered}
    tombstones = tables.TOMBSTONES.get_many(store, set(chain.from_iterable(keys.values())))
    return sorted(id for id, pair in keys.items() if not tombstones.keys().isdisjoint(pair))


def _groups(store: Store | None, ids: Collection[str], given: Mapping[str, set[str]]) -> list[list[str]]:
    """The ids in the thread of each of these posts, oldest first."""
    unplaced = _reachable(store, ids, given)
    groups = []
    for id in ids:
        group = []
        waiting = [id]
        while waiting:
            member = waiting.pop()
            if member in unplaced:
                group.append(member)
                waiting += unplaced.pop(member)
        if group:
            groups.append(sorted(group, key=int))
    return groups


def _reachable(store: Store | None, ids: Collection[str], given: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """The neighbours, given or stored, of these posts and of all that they lead to."""
    neighbours: dict[str, set[str]] = {}
    wanted = set(ids)
    while wanted:
        known = tables.X_THREADS.get_many(store, wanted) if store else {}
        reached: set[str] = set()
        for id in wanted:
            neighbours[id] = {*known.get(id, ()), *given.get(id, ())}
            reached |= neighbours[id]
        wanted = {id for id in reached if id not in neighbours}
    return neighbours
