"""Lists of links: a text file of URLs, a browser's bookmarks, and OPML subscriptions."""

import re
from collections.abc import Iterator
from html import unescape

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, clean
from graftwork.pipeline.sources import link_ref, web_ref
from graftwork.pipeline.sources.content import Body
from graftwork.pipeline.sources.formats import decode, opening
from graftwork.pipeline.sources.formats.data import load_json, load_xml
from graftwork.pipeline.sources.ids import is_web


def listed(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    links = list(dict.fromkeys({"urls": _lines, "bookmarks": _bookmarks, "opml": _subscriptions}[kind](body)))
    if not links:
        yield Outcome("skipped", ref.location, "it lists no links", times=0)
    for url, is_feed in links:
        read_as = "feed" if is_feed else ""
        if not is_web(url):
            yield Outcome("skipped", url[:200], "it stands in a list of links, and is not a web address")
        elif body.url:
            yield link_ref(engine, ref, url, read_as=read_as)
        else:  # what stands in the operator's own file counts as typed
            yield web_ref(url, ref.discovered, typed=True, read_as=read_as, group=ref.group)


def _lines(body: Body) -> Iterator[tuple[str, bool]]:
    for line in map(str.strip, decode(body.data, body.charset).split("\n")):
        if line and not line.startswith("#"):
            yield line.split()[0] if is_web(line.split()[0]) else line, False


def _bookmarks(body: Body) -> Iterator[tuple[str, bool]]:
    """The HTML that every browser exports, or the JSON that Chrome and Firefox keep."""
    if not opening(body.data).startswith(b"{"):
        # Its tags are never closed, so an HTML parser would nest each bookmark inside the one before.
        for link in re.finditer(rb'(?i)<a\s[^<>]*?href="([^"]*)"', body.data):
            yield re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), decode(link[1])).strip(), False
        return
    tree = load_json(body.data)
    waiting = list(tree.get("roots", {"": tree}).values())
    for node in waiting:
        if isinstance(node, dict):
            waiting += node.get("children", ())
            if url := node.get("url") or node.get("uri"):
                yield clean(str(url)), False


def _subscriptions(body: Body) -> Iterator[tuple[str, bool]]:
    for outline in load_xml(body.data).iter("{*}outline"):
        attributes = {name.lower(): value.strip() for name, value in outline.attrib.items()}
        if url := attributes.get("xmlurl") or attributes.get("url"):
            yield re.sub(r"^feed:(//)?", lambda old: "https://" * bool(old[1]), url), "xmlurl" in attributes
