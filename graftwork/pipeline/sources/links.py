"""Lists of links: a text file of URLs, a browser's bookmarks, and OPML subscriptions."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, clean
from graftwork.pipeline.sources import earlier, link_ref, listed_in, web_ref
from graftwork.pipeline.sources.content import Body
from graftwork.pipeline.sources.formats import decode, opening
from graftwork.pipeline.sources.formats.data import load_json
from graftwork.pipeline.sources.ids import is_web
from graftwork.pipeline.sources.x import urls

QUOTED = rb"""\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)')"""
BOOKMARK = re.compile(rb"""(?i)<a\s(?:[^<>]*?\s)?href\s*=\s*(?:"([^"]*)"|'([^']*)')""")
FEED_ADDRESS = re.compile(rb"""(?i)[\s"']xmlUrl""" + QUOTED)
PAGE_ADDRESS = re.compile(rb"""(?i)[\s"']url""" + QUOTED)
COMMENT = re.compile(rb"(?m)(?:^|(?<=>))[ \t]*<!--(?s:.*?)(?:-->|\Z)")


class Link(NamedTuple):
    url: str
    is_feed: bool = False


def listed(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    read_links = {"urls": _lines, "bookmarks": _bookmarks, "opml": _subscriptions}[kind]
    links = list(dict.fromkeys(read_links(body)))
    if not links:
        yield Outcome("skipped", ref.location, "it lists no links", times=0)
    elif kind == "bookmarks" and not ref.read_as:
        yield from earlier.drop_raw_copy(engine, ref)
    if posts := [urls.node_id(id) for link in links if (id := urls.post_id(link.url))]:
        yield listed_in(ref.group, posts)
    for url, is_feed in links:
        read_as = "feed" if is_feed else ""
        if not is_web(url):
            yield Outcome("skipped", url[:200], "it stands in a list of links, and is not a web address")
        elif body.url:
            yield link_ref(engine, ref, url, read_as=read_as)
        else:  # what stands in the operator's own file counts as typed
            yield web_ref(url, ref.discovered, typed=True, read_as=read_as, group=ref.group)
    if kind == "opml" and not re.search(rb"(?i)</(body|opml)\s*>", body.data):
        yield Outcome("failed", ref.location, "the OPML file is cut short; the feeds before the cut were read")


def feeds_in(opml: bytes) -> list[str]:
    return [link.url for link in _subscriptions(Body(opml)) if link.is_feed]


def _lines(body: Body) -> Iterator[Link]:
    text = decode(body.data, body.charset)
    if text.startswith("[InternetShortcut]"):
        yield from map(Link, re.findall(r"(?m)^URL=(\S+)", text))
        return
    for line in map(str.strip, text.split("\n")):
        if line and not line.startswith("#"):
            first_word = line.split()[0]
            yield Link(first_word if is_web(first_word) else line)


def _bookmarks(body: Body) -> Iterator[Link]:
    """The HTML that browsers and read-later services export, or the JSON that Chrome and Firefox keep."""
    if not opening(body.data).startswith(b"{"):
        # Its tags are never closed, so an HTML parser would nest each bookmark inside the one before.
        for bookmark in BOOKMARK.finditer(body.data):
            yield Link(_address(bookmark))
        return
    tree = load_json(body.data)
    waiting = list(tree.get("roots", {"": tree}).values())
    for node in waiting:
        if isinstance(node, dict):
            waiting += node.get("children", ())
            if url := node.get("url") or node.get("uri"):
                yield Link(clean(str(url)))


def _subscriptions(body: Body) -> Iterator[Link]:
    """Many OPML files are not XML, since descriptions hold bare tags and quotation marks. Only addresses are needed."""
    for outline in re.split(rb"(?i)<(?:\w+:)?outline\b", COMMENT.sub(b"", body.data))[1:]:
        feed = FEED_ADDRESS.search(outline)
        stated = feed or PAGE_ADDRESS.search(outline)
        if stated and (url := _address(stated)):
            yield Link(re.sub(r"^feed:", "", re.sub(r"^feed://", "https://", url)), feed is not None)


def _address(attribute: re.Match[bytes]) -> str:
    """Only whole entities are replaced: in `?a=1&copy=2` there is none."""
    written = decode(attribute[1] or attribute[2] or b"")
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), written).strip()
