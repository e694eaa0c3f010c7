"""Reads a file or a response as the kind that it is."""

import io
import posixpath
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, Remember, file_item_id
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.pipeline.sources import as_group, earlier, link_ref, listed_in
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.formats import Text, documents
from graftwork.pipeline.sources.formats.kinds import kind_of
from graftwork.pipeline.sources.formats.names import said_by
from graftwork.pipeline.sources.ids import url_id

LISTINGS = {"feed": "feed", "sitemap": "sitemap", "opml": "links", "bookmarks": "links", "urls": "links"}
"""Kinds that list other things, and the module whose `listed` reads each."""
COLLECTIONS = ("records", "bibtex", "ris", "clippings", "mailbox")
"""Kinds that hold many items."""
PRIVATE_KEY = re.compile(rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY")


class Body(NamedTuple):
    data: bytes
    url: str = ""
    """Where it was fetched from; nothing for a file."""
    address: str = ""
    media_type: str = ""
    charset: str = ""


def read_body(engine: Engine, ref: Ref, body: Body) -> Iterator[Found]:
    if not body.data.strip():
        raise SourceError("it is empty")
    if PRIVATE_KEY.match(body.data):
        raise SourceError("it holds a private key, so it is never stored")
    stem, suffix = _name(ref, body)
    kind = kind_of(body.data, suffix, body.media_type, fetched=bool(body.url))
    wanted = ref.read_as
    if ref.watch and not wanted:
        wanted = _watched_as(engine, ref.watch)
        if not wanted and kind == "feed":
            yield Remember(*tables.CONTENT_KINDS.at(f"kind:{ref.watch}"), kind)
    if wanted == "feed" and kind == "html":
        feed = _offered_feed(engine, ref, body)
        yield listed_in(url_id(ref.location), [url_id(feed.location)])
        yield feed
        return
    kind = _as_wanted(kind, wanted)
    if kind in LISTINGS and ref.leaf:
        yield Outcome("skipped", ref.location, "it is a list of links, which is followed only as a target")
    elif kind in LISTINGS:
        yield from _listing(engine, ref, body, kind)
    elif kind in COLLECTIONS:
        yield from _collection(engine, ref, body, kind)
    elif kind == "html":
        # One thread parses every page. More are no faster in Python, and each keeps the memory of its largest page.
        parser = engine.cached("page parser", None, lambda: ThreadPoolExecutor(1, "pages"))
        yield from parser.submit(lambda: list(_page(ref, body, stem))).result()
    elif kind == "mail":
        yield from _mail(ref, body, stem)
    else:
        yield _item(documents.read(kind, body.data, body.charset), ref, body, stem)


def _listing(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    listing = as_group(ref)
    if ref.group and ref.group != listing.group:
        yield listed_in(ref.group, [listing.group])
    yield from import_module(f"{__package__}.{LISTINGS[kind]}").listed(engine, listing, body, kind)


def _name(ref: Ref, body: Body) -> tuple[str, str]:
    """The stem and the suffix. A file that is named for its role, as a README is, goes by its folder's name."""
    path = unquote(urlsplit(body.url).path) if body.url else ref.location.replace("\\", "/")
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if stem.lower() in ("readme", "index", "_index", "main"):
        stem = posixpath.basename(folder) or stem
    return stem, suffix.lower()


def _as_wanted(kind: str, wanted: str) -> str:
    if wanted in LISTINGS:
        return wanted
    if wanted and kind == "bookmarks":
        return "html"
    if (wanted and kind in LISTINGS) or (wanted, kind) == ("document", "records"):
        return "text"
    return kind


def _watched_as(engine: Engine, watch: str) -> str:
    """Once a feed, always a feed: the page that stands in a dead feed's place must not pass for news."""
    return tables.CONTENT_KINDS.get(engine.store, f"kind:{watch}") or ""


def _collection(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    if ref.leaf and body.url:
        yield Outcome("skipped", ref.location, "it is a file of records, which is read only as a target")
        return
    if body.url:
        ref = replace(ref, location=body.address)
    if kind == "mailbox":
        from graftwork.pipeline.sources import mailbox

        yield from mailbox.items(engine, io.BytesIO(body.data), ref)
        return
    from graftwork.pipeline.sources import records
    from graftwork.pipeline.sources.formats import citations, kindle

    if kind == "records":
        found = records.in_file(engine, io.BytesIO(body.data), _name(ref, body)[1], ref)
    else:
        rows_in = {"bibtex": citations.from_bibtex, "ris": citations.from_ris, "clippings": kindle.from_clippings}[kind]
        found = records.items(engine, rows_in(documents.text_of(body.data, body.charset)), ref)
    has_items = False
    for thing in found:
        has_items |= not isinstance(thing, Outcome)
        yield thing
    if has_items:
        yield from earlier.drop_raw_copy(engine, ref)


def _mail(ref: Ref, body: Body, stem: str) -> Iterator[Found]:
    from graftwork.pipeline.sources import mailbox
    from graftwork.pipeline.sources.formats import mail

    message = mail.read(body.data)
    yield _item(message.text, ref, body, stem)
    yield from mailbox.left_out(message.attachments, ref)


def _item(text: Text, ref: Ref, body: Body, stem: str) -> Found:
    if not text.text.strip() and not text.title:
        raise SourceError("it has no text")
    named = said_by(stem)
    if not text.title.strip():
        has_words = re.search(r"[^\W\d]{2}", named.title)  # a name such as `2403.00001` says less than the first line
        text.title = named.title if has_words else text.text.strip().partition("\n")[0].lstrip("# ")[:150]
    if not text.published_at and not text.period:
        text.published_at = named.published_at
        text.period = named.period
    return article(text, url_id(body.address) if body.url else file_item_id(ref.known_as), ref, body.address)


def _page(ref: Ref, body: Body, stem: str) -> Iterator[Found]:
    from graftwork.pipeline.sources.formats import html

    tree = html.parse(body.data, body.charset)
    if ref.crawl:
        yield from (Ref("link", url) for url in dict.fromkeys([body.url, *html.all_links(tree, body.url)]))
    elif ref.watch and not ref.read_as and (feeds := html.feed_links(tree, body.url)):
        yield Outcome("skipped", ref.location, f"only this page is watched; its feed is {feeds[0]}", times=0)
    try:
        yield _item(html.main_text(tree, body.url), ref, body, stem)
    except html.NoText as error:
        if not ref.crawl:
            raise
        yield Outcome("skipped", ref.location, str(error))  # an index page, whose links are what counts


def _offered_feed(engine: Engine, ref: Ref, body: Body) -> Ref:
    from graftwork.pipeline.sources.formats import html

    feeds = html.feed_links(html.parse(body.data, body.charset), body.url)
    if not feeds or ref.offered:
        raise SourceError("it is a page, and names no feed")
    return replace(link_ref(engine, ref, feeds[0], read_as="feed"), offered=True)
