"""What a look-up or a search of X has brought so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from graftwork.core.engine import Engine
from graftwork.core.items import Forget, Found, Outcome, Ref
from graftwork.pipeline.sources.x import threads, urls
from graftwork.pipeline.sources.x.post import Post, best_copies


@dataclass
class Retrieval:
    ids: list[str] = field(default_factory=list)
    """The posts that were asked for or found."""
    posts: dict[str, Post] = field(default_factory=dict)
    """Those, and the ones that came with them."""
    outcomes: list[Outcome] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    """The stored items whose posts X reports as deleted."""
    unanswered: list[str] = field(default_factory=list)
    """The posts whose request failed, so that X has said nothing about them."""
    answer: str = ""
    more: bool = False
    """The search stopped at its limit."""
    error: Exception | None = None
    """The latest failure."""

    @property
    def main_ids(self) -> list[str]:
        """The posts asked for or found, with its original in place of each repost."""
        ids = []
        for id in self.ids:
            original = self.posts[id].reposts
            ids.append(original if original in self.posts else id)
        return list(dict.fromkeys(ids))

    def add(self, ids: Sequence[str], posts: Sequence[Post]) -> None:
        self.ids = list(dict.fromkeys([*self.ids, *ids]))
        self.posts = best_copies([*posts, *self.posts.values()])

    def fail(self, item: str, error: Exception) -> None:
        self.error = error
        self.outcomes.append(Outcome.of_error(item, error))

    def fail_request(self, ids: Sequence[str], error: Exception) -> None:
        self.unanswered += ids
        for id in ids:
            self.fail(urls.post_url(id), error)

    def note(self, item: str, words: str) -> None:
        self.outcomes.append(Outcome("unchanged", item, words, times=0))

    def with_context(self, id: str) -> list[Post]:
        """The post, and those that it refers to and that came with it."""
        post = self.posts[id]
        others = (post.reposts, post.quotes, post.replies_to)
        return [post, *(self.posts[other] for other in others if other in self.posts)]

    def found(self, engine: Engine, ref: Ref) -> Iterator[Found]:
        if self.deleted:
            yield Forget(self.deleted)
        continuations = [post for post in self.posts.values() if post.continues]
        yield from threads.items(engine, ref, [*self.outcomes, *self.posts.values()], continuations)
