"""Posts as twitter-web-exporter saves them, in JSON or CSV: bookmarks, likes, timelines and searches."""

import json
import re
from collections.abc import Mapping
from typing import Any

from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.x import v1
from graftwork.pipeline.sources.x.post import (
    Post,
    as_repost,
    checked_id,
    engagement,
    new_post,
    original_of,
)


def is_exported(row: Any) -> bool:
    return "full_text" in row and "screen_name" in row


def posts(row: Mapping[str, Any]) -> list[Post]:
    # A spreadsheet rounds the id, but leaves the address alone.
    in_address = re.search(r"/status/(\d+)", row.get("url") or "")
    id = in_address[1] if in_address else row["id"]
    post = new_post(id, row["full_text"], _expanded_links(row.get("metadata")))
    post.set_author(row["screen_name"], row.get("name"))
    post.published_at = post.published_at or stamp_of(row.get("created_at")) or ""
    post.engagement = engagement({**row, "impression_count": row.get("views_count")})
    if reposted := _other_post(row, "retweeted_status"):
        original = original_of(post, reposted)
        return [as_repost(post, original), original]
    post.replies_to = _other_post(row, "in_reply_to")
    post.continues = bool(post.replies_to) and not post.text.startswith("@")  # a reply to another starts with a name
    post.quotes = _other_post(row, "quoted_status")
    return [post]


def _other_post(row: Mapping[str, Any], name: str) -> str:
    written = str(row.get(name) or "")
    return checked_id(written) if written.isdecimal() else ""


def _expanded_links(metadata: Any) -> dict[str, str]:
    """Only an export "with all metadata" says what the short links stand for."""
    if not metadata:
        return {}
    tweet = json.loads(metadata) if isinstance(metadata, str) else metadata
    entities = tweet.get("legacy", {}).get("entities", {})
    long_form = tweet.get("note_tweet", {}).get("note_tweet_results", {}).get("result", {}).get("entity_set", {})
    return v1.expanded_links(entities) | v1.expanded_links(long_form)
