"""Posts in the older form that archives, API v1.1 and twarc 1 use."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from graftwork.core import clock
from graftwork.pipeline.sources.x import urls
from graftwork.pipeline.sources.x.post import (
    REPOST,
    Post,
    as_repost,
    checked_id,
    engagement,
    new_post,
    original_of,
)

Json = Mapping[str, Any]


def posts(entry: Json, owner: Json | None = None) -> list[Post]:
    """The entry's post, then those that came with it. An archive's entries have no `user` but its `owner`."""
    post = _post(entry, entry.get("user") or owner or {})
    if reposted := entry.get("retweeted_status"):
        original = _post(reposted, reposted.get("user") or {})
        return [as_repost(post, original), original]
    if REPOST.match(post.text):
        original = original_of(post, post.id)
        original.published_at = post.published_at
        original.reposted_by = post.author or "unknown"
        return [original]
    if quoted := entry.get("quoted_status"):
        other = _post(quoted, quoted.get("user") or {})
        other.discovered = True
        return [post, other]
    return [post]


def expanded_links(entities: Json) -> dict[str, str]:
    """What each short link stands for."""
    links = [*(entities.get("urls") or ()), *(entities.get("media") or ())]
    return {link.get("url"): link.get("expanded_url") for link in links}


def _post(entry: Json, user: Json) -> Post:
    post = _with_text(entry)
    post.set_author(user.get("screen_name"), user.get("name"))
    if not post.published_at and entry.get("created_at"):
        post.published_at = clock.stamp(datetime.strptime(entry["created_at"], "%a %b %d %H:%M:%S %z %Y"))
    post.engagement = engagement(entry)
    if parent := entry.get("in_reply_to_status_id_str") or entry.get("in_reply_to_status_id"):
        post.replies_to = checked_id(parent)
        post.continues = _replies_to_own_author(entry, user, post.author)
    if quoted := entry.get("quoted_status_id_str") or _quoted_by_link(post):
        post.quotes = checked_id(quoted)
    return post


def _with_text(entry: Json) -> Post:
    body = entry.get("extended_tweet") or entry
    entities = body.get("entities") or {}
    mentions = [each["screen_name"] for each in entities.get("user_mentions") or ()]
    text = body["full_text"] if "full_text" in body else body["text"]
    return new_post(entry.get("id_str") or entry["id"], text, expanded_links(entities), mentions or None)


def _replies_to_own_author(entry: Json, user: Json, handle: str) -> bool:
    to_id = entry.get("in_reply_to_user_id_str")
    if to_id and to_id == user.get("id_str"):
        return True
    to_handle = entry.get("in_reply_to_screen_name")
    return bool(to_handle and to_handle.lower() == handle)


def _quoted_by_link(post: Post) -> str:
    """An archive shows a quote only as a link at the end of the text."""
    if post.links and post.text.endswith(post.links[-1]):
        return urls.post_id(post.links[-1])
    return ""
