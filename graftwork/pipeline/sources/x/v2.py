"""Posts from X API v2 responses and twarc's flattened form of them, in either vocabulary (`tweet` or `post`)."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from graftwork.core import clock
from graftwork.core.items import clean
from graftwork.errors import SourceError
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import (
    Post,
    as_repost,
    checked_id,
    engagement,
    has_words,
    new_post,
    original_of,
)

Json = Mapping[str, Any]
NOTHING: Json = {}
MOST_ENTRIES = 100_000


class Absence(NamedTuple):
    is_deleted: bool
    why: str
    """In X's words."""


class Page:
    """One response: its own posts, and the people and posts that they refer to."""

    __slots__ = ("entries", "included", "users")

    def __init__(self, response: Json) -> None:
        data = response.get("data") or []
        self.entries: list[Json] = data if isinstance(data, list) else [data]
        if len(self.entries) > MOST_ENTRIES:
            raise SourceError(f"one response holds over {MOST_ENTRIES:,} posts")
        includes = response.get("includes") or NOTHING
        self.users = {user["id"]: user for user in includes.get("users") or ()}
        self.included = {post["id"]: post for post in includes.get("tweets") or includes.get("posts") or ()}

    def posts(self, entry: Json) -> list[Post]:
        """The entry's post, then those that came with it. What it quotes or replies to counts as discovered."""
        post = self._post(entry)
        posts = [post]
        for reference in references(entry):
            given = reference if "text" in reference else self.included.get(reference["id"])
            if reference["type"] in ("retweeted", "reposted"):
                original = self._post(given) if given else original_of(post, reference["id"])
                return [as_repost(post, original), original]
            if not given:
                continue
            other = self._post(given)
            other.discovered = True
            posts.append(other)
            if other.id == post.replies_to and _is_author(given.get("author_id"), entry):
                post.continues = True
        return posts

    def _post(self, entry: Json) -> Post:
        post = _with_text(entry)
        author = entry.get("author") or self.users.get(entry.get("author_id")) or NOTHING
        post.set_author(author.get("username") or entry.get("username"), author.get("name"))
        if not post.published_at and entry.get("created_at"):
            post.published_at = clock.stamp(datetime.fromisoformat(entry["created_at"]))
        if metrics := entry.get("public_metrics"):
            post.engagement = engagement(metrics)
        for reference in references(entry):
            if reference["type"] == "replied_to":
                post.replies_to = checked_id(reference["id"])
                post.continues = _is_author(entry.get("in_reply_to_user_id"), entry)
            elif reference["type"] == "quoted":
                post.quotes = checked_id(reference["id"])
        if article := entry.get("article"):
            _add_article(post, article)
        return post


def _with_text(entry: Json) -> Post:
    """A post with its whole text, links and mentions. A long post has them in its note."""
    note = entry.get("note_tweet") or entry.get("note_post") or NOTHING
    links = _entities(entry, "urls") + _entities(note, "urls")
    mentions = _entities(entry, "mentions") + _entities(note, "mentions")
    expanded = {link.get("url"): link.get("unwound_url") or link.get("expanded_url") for link in links}
    handles = [mention["username"] for mention in mentions if "username" in mention]
    post = new_post(entry["id"], note.get("text") or entry["text"], expanded, handles or None)
    if note.get("text"):
        post.cut = False
    if links and not has_words(post.text):
        post.title = clean(links[0].get("title") or "")
    return post


def _entities(part: Json, kind: str) -> list[Any]:
    entities = part.get("entities") or NOTHING
    return list(entities.get(kind) or ())


def _add_article(post: Post, article: Json) -> None:
    post.title = clean(article.get("title") or "")
    post.article_text = clean(article.get("plain_text") or "")
    post.article = post.article or urls.article_of(post.id)
    if not has_words(post.text):
        post.text = ""
        post.links = []


def absences(response: Json) -> dict[str, Absence]:
    """The posts that were asked for and not given.

    Errors about an expansion, such as a quoted post that is gone, say nothing about the posts asked for.
    """
    absent = {}
    for error in response.get("errors") or ():
        id = error.get("resource_id") or error.get("value")
        if id and error.get("parameter") in ("id", "ids"):
            is_deleted = str(error.get("type")).endswith("/resource-not-found") and error.get("title") != "Forbidden"
            absent[str(id)] = Absence(is_deleted, str(error.get("detail") or error.get("title")))
    return absent


def references(entry: Json) -> list[Json]:
    return entry.get("referenced_tweets") or entry.get("referenced_posts") or []


def _is_author(user: str | None, entry: Json) -> bool:
    return user is not None and user == entry.get("author_id")
