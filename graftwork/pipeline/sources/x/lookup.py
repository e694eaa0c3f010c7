"""Reads posts by id, in the best way that is open: the API or else oEmbed, and Grok for a body that they lack."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from graftwork.access.spend import BudgetSpent
from graftwork.core.engine import Engine
from graftwork.core.items import Forget, Found, Outcome, Ref
from graftwork.errors import SourceError, TransientError, reason
from graftwork.graph import tables
from graftwork.pipeline.patches import UNAVAILABLE
from graftwork.pipeline.sources.x import api, grok, oembed, threads, urls
from graftwork.pipeline.sources.x.nodes import stored_posts
from graftwork.pipeline.sources.x.post import Post, best_copies
from graftwork.pipeline.sources.x.settings import Access, access

SIDE_BY_SIDE = 4
NO_RELAY = "Grok is not set up to relay it (x.relay)"
GONE = "X has no such post: it was deleted, or never existed"


@dataclass
class Haul:
    """What some reading of X has brought so far."""

    ids: list[str] = field(default_factory=list)
    """The posts that were asked for or found."""
    posts: dict[str, Post] = field(default_factory=dict)
    """Those, and the ones that came with them."""
    outcomes: list[Outcome] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    """The stored items whose posts X reports as deleted."""
    answer: str = ""
    more: bool = False
    """The search stopped at its limit."""
    error: Exception | None = None
    """The latest failure."""

    def add(self, ids: Sequence[str], posts: Sequence[Post]) -> None:
        self.ids = list(dict.fromkeys([*self.ids, *ids]))
        self.posts = best_copies([*posts, *self.posts.values()])

    def fail(self, item: str, error: Exception) -> None:
        self.error = error
        self.outcomes.append(Outcome("failed", item, reason(error), transient=isinstance(error, TransientError)))

    def note(self, item: str, words: str) -> None:
        self.outcomes.append(Outcome("unchanged", item, words, times=0))

    def found(self, engine: Engine, ref: Ref) -> Iterator[Found]:
        posts = self.posts.values()
        if self.deleted:
            yield Forget(self.deleted)
        yield from threads.items(engine, ref, [*self.outcomes, *posts], [post for post in posts if post.continues])


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    if not (id := urls.post_id(ref.location)):
        raise SourceError(urls.not_a_post(ref.location))
    ways, haul = access(engine, asked=False), Haul()
    stored = engine.has_store and engine.store.owners([urls.node_id(id)])
    if ref.discovered and engine.has_store and tables.TOMBSTONES.get(engine.store, urls.node_id(id)):
        return iter([Outcome("skipped", urls.node_id(id), "it was forgotten")])
    if ref.discovered and stored:
        ways = Access()  # oEmbed is free, and is enough to learn of a deletion
    fetch(engine, ways, [id], haul, wanted=not ref.discovered)
    if haul.error:  # raised, so that a queue tries again when X says that it may
        raise haul.error
    complete(engine, ways, haul)
    return haul.found(engine, ref)


def fetch(engine: Engine, ways: Access, ids: Sequence[str], haul: Haul, wanted: bool) -> None:
    """Add these posts to the haul, and note those that X says are deleted. A missing one fails if it is `wanted`."""
    deleted: list[str] = []
    free = [] if ways.token else list(ids)
    for start in range(0, len(ids) if ways.token else 0, api.PAGE):
        some = ids[start : start + api.PAGE]
        try:
            answer = api.lookup(engine, ways.token, some)
        except BudgetSpent as error:
            haul.note("X's API", f"oEmbed was used instead, since {error}")
            free = list(ids[start:])
            break
        except (SourceError, TransientError) as error:
            for id in some:
                haul.fail(urls.post_url(id), error)
            continue
        haul.add(answer.ids, answer.posts)
        for id in (id for id in some if id not in answer.ids):
            gone, why = answer.absent.get(id, (False, "X left it out of its answer"))
            deleted.append(id) if gone else haul.fail(urls.post_url(id), SourceError(why))
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        for id, future in [(id, pool.submit(oembed.lookup, engine, id)) for id in free]:
            try:
                haul.add([id], [post]) if (post := future.result()) else deleted.append(id)
            except (SourceError, TransientError) as error:
                haul.fail(urls.post_url(id), error)
    stored = engine.store.owners([urls.node_id(id) for id in deleted]) if deleted and engine.has_store else {}
    removing = bool(stored) and "write" in engine.actor.rights
    if removing:
        haul.deleted += stored
    for id in deleted:
        if removing and urls.node_id(id) in stored:
            haul.outcomes.append(Outcome("skipped", urls.post_url(id), "X reports it as deleted, so it was forgotten"))
        else:
            haul.outcomes.append(Outcome("failed" if wanted else "skipped", urls.post_url(id), GONE))


def complete(engine: Engine, ways: Access, haul: Haul) -> None:
    """Find the bodies that are lacking: in the store, else through Grok. A post without one is kept as it is."""
    lacking = [id for id in main_ids(haul) if haul.posts[id].lacks_body]
    stored = stored_posts(engine.store, lacking) if lacking and engine.has_store else {}
    for id in lacking:
        post = haul.posts[id] = best_copies([haul.posts[id], *([stored[id]] if id in stored else [])])[id]
        if not post.lacks_body:
            continue
        try:
            if not ways.relay:
                raise SourceError(NO_RELAY if ways.token else f"X's API is not in use (x.bearer_token), and {NO_RELAY}")
            haul.posts[id] = grok.relay(engine, post)
        except (SourceError, TransientError, BudgetSpent) as error:
            haul.note(urls.post_url(id), f"{'its text is cut' if post.cut and post.text else UNAVAILABLE}; {error}")


def main_ids(haul: Haul) -> list[str]:
    """The posts asked for or found, with its original in place of each repost."""
    return list(dict.fromkeys(o if (o := haul.posts[id].reposts) in haul.posts else id for id in haul.ids))
