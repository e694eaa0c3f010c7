"""A sitemap, or an index of sitemaps: the most recently changed pages, up to a limit."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import link_ref, web
from graftwork.pipeline.sources.content import Body
from graftwork.pipeline.sources.fetcher import Web
from graftwork.pipeline.sources.formats.data import load_xml
from graftwork.pipeline.sources.formats.dates import stamp_of

MOST_SITEMAPS = 50


def listed(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    limit = engine.settings.read(Web).sitemap_pages
    pages, maps = _locations(body.data)
    waiting = deque(maps)
    seen = {ref.location}
    is_cut = False
    while waiting and len(seen) <= MOST_SITEMAPS:
        if (url := waiting.popleft()) in seen:
            continue
        seen.add(url)
        try:
            response = web.get(engine, link_ref(engine, ref, url))
            more, deeper = _locations(web.body_of(engine, response).data)
        except (SourceError, TransientError) as error:
            yield Outcome.of_error(url, error)
            continue
        pages |= more
        is_cut = is_cut or len(pages) > limit
        pages = _newest(pages, limit)
        waiting += deeper
    if is_cut or waiting or len(pages) > limit:
        why = f"at most {limit:,} pages are read (web.sitemap_pages), newest first, from {MOST_SITEMAPS} sitemaps"
        yield Outcome("skipped", ref.location, why, times=0)
    elif not pages:
        yield Outcome("skipped", ref.location, "the sitemap lists no pages", times=0)
    for url, modified in _newest(pages, limit).items():
        # A day alone does not show a second change on that day, so such a page is asked for again.
        yield replace(link_ref(engine, ref, url), modified="" if modified.endswith("T00:00:00Z") else modified)


def _newest(pages: dict[str, str], limit: int) -> dict[str, str]:
    return dict(heapq.nlargest(limit, pages.items(), key=lambda page: page[1]))


def _locations(data: bytes) -> tuple[dict[str, str], list[str]]:
    """Pages with their dates, and further sitemaps, newest first."""
    root = load_xml(data)
    if not root.tag.endswith(("urlset", "sitemapindex")):
        raise SourceError("it is not a sitemap")
    maps = _dated(root.iterchildren("{*}sitemap"))
    return _dated(root.iterchildren("{*}url")), list(_newest(maps, len(maps)))


def _dated(entries: Iterable[Any]) -> dict[str, str]:
    dates = {}
    for entry in entries:
        if url := (entry.findtext("{*}loc") or "").strip():
            dates[url] = stamp_of(entry.findtext("{*}lastmod")) or ""
    return dates
