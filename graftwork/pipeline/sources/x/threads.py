"""Turns posts into items, joining the posts in which an author replies to themself.

The store remembers which posts are next to each other in a thread, by id alone. So a thread comes out the same
whether it arrives at once or a post at a time, in any order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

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
    neighbours: defaultdict[str, set[str]] = defaultdict(set)
    for post in continuations:
        neighbours[post.id].add(post.replies_to)
        neighbours[post.replies_to].add(post.id)
    if neighbours:
        yield Neighbours(neighbours)
    in_threads: list[Post] = []
    rest, came_along, originals = iter(contents), set[str](), set[str]()
    while some := list(islice(rest, AT_ONCE)):
        yield from (found for found in some if isinstance(found, Outcome))
        posts = _improved(store, ref, [found for found in some if isinstance(found, Post)])
        known = tables.X_THREADS.get_many(store, posts) if store else {}
        came_along.update(id for id, post in posts.items() if post.discovered and not ref.discovered)
        originals.update(post.reposts for post in posts.values() if post.reposts in posts)
        for post in posts.values():
            if post.id in neighbours or post.id in known:
                in_threads.append(post)
            else:
                yield post_item(post, follow)
            if post.article_text:
                yield article_item(post)
    read = best_copies(in_threads)
    for thread in _threads(store, read, neighbours):
        yield from _thread_items(thread, follow)
    for ids, how in (came_along, "quote or reply to"), (originals, "repost"):
        if ids:
            yield Outcome("unchanged", ref.location, f"the counts include {len(ids)} that its posts {how}", times=0)


def rejoined(engine: Engine, ids: Collection[str]) -> list[Item]:
    """The threads of these nodes, as the store's posts make them now.

    Readers that run side by side do not see each other's posts, so a thread is joined again after they land.
    """
    store, follow = engine.store, engine.settings.read(X).follow_links
    groups = _groups(store, tables.X_THREADS.get_many(store, {id.rpartition(":")[2] for id in ids}), {})
    stored = stored_posts(store, {id for group in groups for id in group})
    return [item for group in groups for item in _thread_items([stored[id] for id in group if id in stored], follow)]


def _thread_items(thread: list[Post], follow: bool) -> list[Item]:
    return [post_item(post, follow, thread if len(thread) > 1 else ()) for post in thread]


def _improved(store: Store | None, ref: Ref, posts: list[Post]) -> dict[str, Post]:
    """The best copy of each. One that tells less than the stored copy, though no less of the text, gives way to it."""
    for post in posts:
        post.discovered |= ref.discovered
        post.source = post.source or (urls.post_url(post.id) if ref.remote else ref.location)
    poor = [post.id for post in posts if post.bare or post.lacks_body]
    return best_copies([*posts, *(stored_posts(store, poor).values() if store and poor else ())])


def _threads(store: Store | None, read: Mapping[str, Post], neighbours: Mapping[str, set[str]]) -> Iterator[list[Post]]:
    """The thread of each post that was read, with the posts of it that only the store has."""
    groups = _groups(store, read, neighbours)
    for start in range(0, len(groups), AT_ONCE):
        some = groups[start : start + AT_ONCE]
        ids = [id for group in some for id in group]
        posts = best_copies(
            [*(read[id] for id in ids if id in read), *(stored_posts(store, ids).values() if store else ())]
        )
        barred = _forgotten(store, [post for post in posts.values() if post.discovered]) if store else set()
        yield from ([posts[id]] for id in sorted(barred))
        yield from ([posts[id] for id in group if id in posts and id not in barred] for group in some)


def _forgotten(store: Store, posts: Collection[Post]) -> set[str]:
    """Landing turns these away, and their words must not come back inside a thread either."""
    keys = {post.id: (urls.node_id(post.id), urls.person_id(post.author)) for post in posts}
    tombstones = tables.TOMBSTONES.get_many(store, {key for pair in keys.values() for key in pair})
    return {id for id, pair in keys.items() if not tombstones.keys().isdisjoint(pair)}


def _groups(store: Store | None, ids: Collection[str], given: Mapping[str, set[str]]) -> list[list[str]]:
    """The ids in the thread of each of these posts, oldest first."""
    neighbours: dict[str, set[str]] = {}
    wanted = set(ids)
    while wanted:
        known = tables.X_THREADS.get_many(store, wanted) if store else {}
        neighbours |= {id: {*known.get(id, ()), *given.get(id, ())} for id in wanted}
        wanted = {other for id in wanted for other in neighbours[id]} - neighbours.keys()
    groups = []
    for id in ids:
        group, waiting = [], [id]
        while waiting:
            if (others := neighbours.pop(member := waiting.pop(), None)) is not None:
                group.append(member)
                waiting += others
        groups += [sorted(group, key=int)] if group else []
    return groups
