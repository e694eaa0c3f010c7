"""A file of X API responses or of single posts, as twarc and other clients save them."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import reason
from graftwork.pipeline.sources.x import json_stream, threads, urls, v1, v2
from graftwork.pipeline.sources.x.post import MALFORMED, Post
from graftwork.pipeline.sources.x.settings import X

SPREAD_OUT = re.compile(r'\s*(?:\[|\{\s*\n|\{.*[\[{,]\s*\n\s+["{])')
"""A list, or an object that goes on past its first line."""
FLAT = v2.Page({})
"""A flattened post carries within it all that it refers to."""


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    # The first post of a thread can stand anywhere in the file, so the replies are looked at beforehand.
    replies = [post for post in _contents(ref.location, replies_only=True) if isinstance(post, Post) and post.continues]
    if engine.settings.read(X).keep_context:
        return threads.items(engine, ref, _contents(ref.location), replies)
    parents = {post.replies_to for post in replies if not post.discovered}
    replies = [post for post in replies if not post.discovered or post.id in parents]
    return threads.items(engine, ref, _without_context(ref.location, parents), replies)


def _without_context(path: str, parents: Collection[str]) -> Iterator[Post | Outcome]:
    """What X sent along with the file's posts is left out, unless it is an author's own earlier post in a thread."""
    kept, context = set[str](), set[str]()
    for found in _contents(path):
        if isinstance(found, Post):
            if found.discovered and found.id not in parents:
                context.add(found.id)
                continue
            kept.add(found.id)
        yield found
    if left_out := len(context - kept):
        note = f"its posts quote or reply to {left_out} more, which are stored only if x.keep_context is set"
        yield Outcome("unchanged", path, note, times=0)


def _contents(path: str, replies_only: bool = False) -> Iterator[Post | Outcome]:
    with open(path, "rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    with open(path, encoding=encoding, errors="surrogateescape") as file:
        spread_out = SPREAD_OUT.match(file.read(1 << 12))
        file.seek(0)
        for number, value in (
            json_stream.objects(file) if spread_out else json_stream.lines(file, "repl" * replies_only)
        ):
            if isinstance(value, json_stream.Broken):
                yield Outcome("failed", f"{path}, line {number}", value.reason)
                continue
            for found in posts_in(value, replies_only):
                yield found if isinstance(found, Post | Outcome) else Outcome("failed", f"{path}, line {number}", found)


def posts_in(value: Any, replies_only: bool = False) -> Iterator[Post | Outcome | str]:
    """The posts in one JSON value, and a reason for each that cannot be read."""
    try:
        if "id_str" in value or "tweet" in value:
            yield from v1.posts(value.get("tweet", value))
            return
        if "id" in value:
            yield from FLAT.posts(value)
            return
        page, absent = v2.Page(value), v2.absences(value)
        if not page.entries and not absent and "meta" not in value:
            said = (value.get("errors") or [value])[0]
            yield f"X answered: {said.get('detail') or said['title']}" if "title" in said else "it holds no post"
    except MALFORMED as error:
        yield _fault(error)
        return
    for id, (_, why) in absent.items():
        yield Outcome("skipped", urls.node_id(id), "X did not give it: " + re.sub(r":? *\[\d+\]", "", why))
    for entry in page.entries:
        try:
            yield from page.posts(entry) if not replies_only or v2.references(entry) else ()
        except MALFORMED as error:
            yield _fault(error)


def _fault(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"a post has no {error}"
    return f"it is not a post as X gives them ({reason(error)})"
