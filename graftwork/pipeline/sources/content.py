"""Tells what a file or a response is, and reads it as that."""

import io
import posixpath
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, file_item_id
from graftwork.errors import SourceError
from graftwork.graph import tables
from graftwork.pipeline.sources import as_group, link_ref
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.formats import Text, decode, opening
from graftwork.pipeline.sources.ids import url_id

DOCUMENTS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".txt", ".text", ".tex", ".adoc", ".org"], "text"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **{".rst": "rst", ".pdf": "pdf", ".docx": "docx", ".ipynb": "notebook"},
}
RECORDS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
MEDIA_TYPES = {
    **{"text/html": "html", "application/xhtml+xml": "html", "text/markdown": "markdown"},
    **dict.fromkeys(["application/rss+xml", "application/atom+xml", "application/feed+json"], "feed"),
    **dict.fromkeys(["text/csv", "text/tab-separated-values", "application/x-ndjson", "application/jsonl"], "records"),
}
ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "urlset": "sitemap", "sitemapindex": "sitemap", "opml": "opml"}
LISTINGS = {"feed": "feed", "sitemap": "sitemap", "opml": "links", "bookmarks": "links", "urls": "links"}
"""Kinds that list other things, and the module whose `listed` reads each."""
ROOT = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<(?:\w+:)?(\w+)", re.S | re.I)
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
    name = unquote(posixpath.basename(urlsplit(body.url).path)) if body.url else re.split(r"[\\/]", ref.location)[-1]
    stem, suffix = posixpath.splitext(name)
    kind, wanted = kind_of(body, suffix.lower()), ref.read_as
    if ref.watch and not wanted:
        wanted = _watched_as(engine, ref.watch, kind) or ""
    if wanted in LISTINGS and (wanted, kind) != ("feed", "html"):
        kind = wanted
    elif wanted and kind in LISTINGS:
        kind = "html" if kind == "bookmarks" else "text"
    if wanted == "feed" and kind == "html":
        yield _offered_feed(engine, ref, body)
    elif kind in LISTINGS:
        if ref.leaf:
            yield Outcome("skipped", ref.location, "it is a list of links, which is followed only as a target")
        else:
            yield from import_module(f"{__package__}.{LISTINGS[kind]}").listed(engine, as_group(ref), body, kind)
    elif kind == "records" and not ref.leaf:
        from graftwork.pipeline.sources.records import items

        yield from items(io.BytesIO(body.data), suffix.lower(), replace(ref, location=body.address))
    elif kind == "html":
        # One thread parses every page. More are no faster in Python, and each keeps the memory of its largest page.
        parser = engine.cached("page parser", None, lambda: ThreadPoolExecutor(1, "pages"))
        yield from parser.submit(lambda: list(_page(ref, body, stem))).result()
    else:
        yield _item(_reader(kind, body.charset)(body.data), ref, body, stem)


def _watched_as(engine: Engine, watch: str, kind: str) -> str | None:
    """Once a feed, always a feed: the page that stands in a dead feed's place must not pass for news."""
    known: str | None = tables.CONTENT_KINDS.get(engine.store, key := f"kind:{watch}")
    if not known and kind == "feed":
        tables.CONTENT_KINDS.put(engine.store, {key: kind})
    return known


def kind_of(body: Body, suffix: str) -> str:
    head, named = opening(body.data), DOCUMENTS.get(suffix, "")
    if head.startswith(b"%PDF-") and (named == "pdf" or b"%%EOF" in body.data[-2048:]) and b"endobj" in body.data:
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "docx"
    if head[:40].upper().startswith(b"<!DOCTYPE NETSCAPE-BOOKMARK"):
        return "bookmarks"
    if not body.url and named not in ("", "text"):
        return named
    root = match[1].decode().lower() if (match := ROOT.match(opening(body.data, 65536))) else ""
    if root in ROOTS:
        return ROOTS[root]
    if head.startswith(b"{") and (listing := json_listing(body.data)):
        return listing
    if body.media_type == "application/pdf":
        return "pdf"
    if (root == "html" or head[:14].lower() == b"<!doctype html") and (body.url or not named):
        return "html"
    if kind := MEDIA_TYPES.get(body.media_type):
        return kind
    if body.url and (suffix in RECORDS or (body.media_type == "application/json" and not named)):
        return "records"
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith(b"#")]
    urls = sum(bool(re.fullmatch(rb"(?i)\s*https?://\S+(\s+#.*|\s*)", line)) for line in lines)
    return "urls" if urls and 3 * urls >= 2 * len(lines) and named in ("", "text") else named or "text"


def json_listing(data: bytes) -> str:
    if re.search(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', data):
        return "feed"
    return "bookmarks" if re.search(rb'"roots"\s*:\s*\{\s*"bookmark_bar"|"text/x-moz-place', data[:4096]) else ""


def _reader(kind: str, charset: str) -> Callable[[bytes], Text]:
    if kind == "docx":
        from graftwork.pipeline.sources.formats import archives, docx

        return lambda data: docx.read(archives.Archive(data))
    if kind == "pdf":
        read: Callable[[bytes], Text] = import_module(f"{__package__}.formats.{kind}").read
        return read
    from graftwork.pipeline.sources.formats import markup

    if kind == "notebook":
        return markup.notebook
    parse = {"markdown": markup.markdown, "rst": markup.restructured}.get(kind, markup.plain)
    return lambda data: parse(_text(data, charset))


def _text(data: bytes, charset: str) -> str:
    text = decode(data, charset)
    if text.count("\0", 0, 2000) > max(3, min(len(text), 2000) // 10):
        raise SourceError("it is a binary file, or text that is not saved as UTF-8")
    return text


def _item(text: Text, ref: Ref, body: Body, stem: str) -> Found:
    if not text.text.strip() and not text.title:
        raise SourceError("it has no text")
    # A name such as `2403.00001` says less than the first line does.
    text.title = text.title.strip() or (
        stem if re.search(r"[^\W\d]{2}", stem) else text.text.strip().partition("\n")[0][:150]
    )
    return article(text, url_id(body.address) if body.url else file_item_id(ref.location), ref, body.address)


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
