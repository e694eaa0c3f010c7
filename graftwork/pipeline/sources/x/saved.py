"""A file of X API responses or of single posts, as twarc, twitter-web-exporter and others save them."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, TextIO

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import SourceError, reason
from graftwork.pipeline.sources.formats import json_stream, rows
from graftwork.pipeline.sources.x import EXPORTED_CSV, exporter, threads, urls, v1, v2
from graftwork.pipeline.sources.x.post import MALFORMED, Post
from graftwork.pipeline.sources.x.settings import X

SPREAD_OUT = re.compile(r'\s*(?:\[|\{\s*\n|\{.*[\[{,]\s*\n\s+["{])')
"""A list, or an object that goes on past its first line."""
FLAT = v2.Page({})
"""A flattened post carries within it all that it refers to."""


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    # The first post of a thread can stand anywhere in the file, so the replies are looked at beforehand.
    contents = _contents(ref.location, replies_only=True)
    replies = [post for post in contents if isinstance(post, Post) and post.continues]
    if engine.settings.read(X).keep_context:
        return threads.items(engine, ref, _contents(ref.location), replies)
    parents = {post.replies_to for post in replies if not post.discovered}
    replies = [post for post in replies if not post.discovered or post.id in parents]
    return threads.items(engine, ref, _without_context(ref.location, parents), replies)


def _without_context(path: str, parents: Collection[str]) -> Iterator[Post | Outcome]:
    """What X sent along with the file's posts is left out, unless it is an author's own earlier post in a thread."""
    kept: set[str] = set()
    context: set[str] = set()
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
        for place, value in _values(file, replies_only):
            posts = [value.reason] if isinstance(value, json_stream.Broken) else posts_in(value, replies_only)
            for found in posts:
                yield Outcome("failed", f"{path}, {place}", found) if isinstance(found, str) else found


def _values(file: TextIO, replies_only: bool) -> Iterator[tuple[str, Any]]:
    start = file.read(1 << 12)
    file.seek(0)
    if EXPORTED_CSV.match(start) and not start.lstrip().startswith(("[", "{")):
        for place, row in rows.from_table(file):
            if isinstance(row, SourceError):
                yield place, json_stream.Broken(str(row))
            else:
                yield place, {name.replace(" ", "_"): cell for name, cell in row.items()}
        return
    if SPREAD_OUT.match(start):
        numbered = json_stream.values(file)
    else:
        numbered = json_stream.lines(file, having="repl" if replies_only else "")
    for line, value in numbered:
        yield f"line {line}", value


def posts_in(value: Any, replies_only: bool = False) -> Iterator[Post | Outcome | str]:
    """The posts in one JSON value, and a reason for each that cannot be read."""
    try:
        if "id_str" in value or "tweet" in value:
            yield from v1.posts(value.get("tweet", value))
        elif exporter.is_exported(value):
            yield from exporter.posts(value)
        elif "id" in value:
            yield from FLAT.posts(value)
        else:
            yield from _posts_in_page(value, replies_only)
    except MALFORMED as error:
        yield _fault(error)


def _posts_in_page(value: Any, replies_only: bool) -> Iterator[Post | Outcome | str]:
    page = v2.Page(value)
    absent = v2.absences(value)
    if not page.entries and not absent and "meta" not in value:
        said = (value.get("errors") or [value])[0]
        yield f"X answered: {said.get('detail') or said['title']}" if "title" in said else "it holds no post"
    for id, (_, why) in absent.items():
        yield Outcome("skipped", urls.node_id(id), "X did not give it: " + re.sub(r":? *\[\d+\]", "", why))
    for entry in page.entries:
        try:
            if not replies_only or v2.references(entry):
                yield from page.posts(entry)
        except MALFORMED as error:
            yield _fault(error)


def _fault(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"a post has no {error}"
    return f"it is not a post as X gives them ({reason(error)})"
