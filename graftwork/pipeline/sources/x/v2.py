"""Posts from X API v2 responses and twarc's flattened form of them, in either vocabulary (`tweet` or `post`)."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from graftwork.core import clock
from graftwork.core.items import clean
from graftwork.errors import SourceError
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import (
    Post,
    as_repost,
    checked_handle,
    checked_id,
    engagement,
    has_words,
    new_post,
    original_of,
)

Json = Mapping[str, Any]
NOTHING: Json = {}
MOST_ENTRIES = 100_000


class Page:
    """One response: its own posts, and the people and posts that they refer to."""

    __slots__ = ("entries", "included", "users")

    def __init__(self, response: Json) -> None:
        data, includes = response.get("data") or [], response.get("includes") or NOTHING
        self.entries: list[Json] = data if isinstance(data, list) else [data]
        if len(self.entries) > MOST_ENTRIES:
            raise SourceError(f"one response holds over {MOST_ENTRIES:,} posts")
        self.users = {user["id"]: user for user in includes.get("users") or ()}
        self.included = {post["id"]: post for post in includes.get("tweets") or includes.get("posts") or ()}

    def posts(self, entry: Json) -> list[Post]:
        """The entry's post, then those that came with it. What it quotes or replies to counts as discovered."""
        post, others = self._post(entry), []
        for reference in references(entry):
            given = reference if "text" in reference else self.included.get(reference["id"])
            if reference["type"] in ("retweeted", "reposted"):
                original = self._post(given) if given else original_of(post, reference["id"])
                return [as_repost(post, original), original]
            if given:
                others.append(self._post(given))
                others[-1].discovered = True
                post.continues |= others[-1].id == post.replies_to and _same(given.get("author_id"), entry)
        return [post, *others]

    def _post(self, entry: Json) -> Post:
        note = entry.get("note_tweet") or entry.get("note_post") or NOTHING
        entities = [found for part in (entry, note) if (found := part.get("entities"))]
        links = [link for found in entities for link in found.get("urls") or ()]
        mentions = [
            each["username"] for found in entities for each in found.get("mentions") or () if "username" in each
        ]
        expanded = {link.get("url"): link.get("unwound_url") or link.get("expanded_url") for link in links}
        post = new_post(entry["id"], note.get("text") or entry["text"], expanded, mentions or None)
        post.cut = post.cut and not note.get("text")
        if author := entry.get("author") or self.users.get(entry.get("author_id")):
            post.author, post.author_name = (
                checked_handle(author.get("username") or ""),
                clean(author.get("name") or ""),
            )
        if not post.published_at and entry.get("created_at"):
            post.published_at = clock.stamp(datetime.fromisoformat(entry["created_at"]))
        if metrics := entry.get("public_metrics"):
            post.engagement = engagement(metrics)
        for reference in references(entry):
            if reference["type"] == "replied_to":
                post.replies_to = checked_id(reference["id"])
                post.continues = _same(entry.get("in_reply_to_user_id"), entry)
            elif reference["type"] == "quoted":
                post.quotes = checked_id(reference["id"])
        if article := entry.get("article"):
            post.title, post.article_text = clean(article.get("title") or ""), clean(article.get("plain_text") or "")
            post.article = post.article or urls.article_of(post.id)
            post.text, post.links = (post.text, post.links) if has_words(post.text) else ("", [])
        elif links and not has_words(post.text):
            post.title = clean(links[0].get("title") or "")
        return post


def absences(response: Json) -> dict[str, tuple[bool, str]]:
    """For each post that was asked for and not given: whether it is deleted, and X's words.

    Errors about an expansion, such as a quoted post that is gone, say nothing about the posts asked for.
    """
    return {
        str(error.get("resource_id") or error["value"]): (
            str(error.get("type")).endswith("/resource-not-found") and error.get("title") != "Forbidden",
            str(error.get("detail") or error.get("title")),
        )
        for error in response.get("errors") or ()
        if error.get("parameter") in ("id", "ids") and (error.get("resource_id") or error.get("value"))
    }


def references(entry: Json) -> list[Json]:
    return entry.get("referenced_tweets") or entry.get("referenced_posts") or []


def _same(user: str | None, entry: Json) -> bool:
    return user is not None and user == entry.get("author_id")
