"""X API v2 responses, one per line."""

from collections.abc import Iterator
from typing import Any

import orjson

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import Edge, Node
from graftwork.pipeline.items import Found, Item, Outcome, Ref

RELATIONS = {"retweeted": "REPOSTS", "quoted": "QUOTES", "replied_to": "REPLIES_TO"}


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    with open(ref.location, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                page = orjson.loads(line)
                posts = page.get("data", page)
                users = {user["id"]: user for user in page.get("includes", {}).get("users", ())}
                for post in posts if isinstance(posts, list) else [posts]:
                    yield _item(post, post.get("author") or users.get(post["author_id"]), ref)
            except (ValueError, KeyError):
                yield Outcome("failed", f"{ref.location}, line {number}", "it is not an X API response")


def _item(post: dict[str, Any], author: dict[str, Any] | None, ref: Ref) -> Item:
    id, text = f"social:x:{post['id']}", post.get("note_tweet", post)["text"]
    props = {
        "url": f"https://x.com/i/status/{post['id']}",
        "published_at": post.get("created_at"),
        "engagement": post.get("public_metrics"),
    }
    item = Item(id, "SocialPost", "", text, ref.location, "x_post", props)
    item.edges += [Edge(id, RELATIONS[r["type"]], f"social:x:{r['id']}") for r in post.get("referenced_tweets", ())]
    if author:
        handle = author["username"].lower()
        item.shared.append(Node(f"person:x:{handle}", "Person", {"name": handle}))
        item.edges.append(Edge(id, "CREATED_BY_PERSON", f"person:x:{handle}", {"alias": author["name"]}))
    return item
