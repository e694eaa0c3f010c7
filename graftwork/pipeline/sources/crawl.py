"""A crawl of one site, breadth first, bounded by depth and by count."""

import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from urllib.parse import urldefrag, urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.pipeline import sources
from graftwork.pipeline.sources.fetcher import Web
from graftwork.pipeline.sources.ids import is_web, site_of, url_id
from graftwork.pipeline.sources.politeness import PER_HOST

NOT_A_DOCUMENT = re.compile(
    r"(?i)\.(png|jpe?g|gif|svg|webp|avif|ico|css|js|json|xml|rss|atom|zip|t?gz|bz2|xz|whl|exe|dmg|deb|rpm|iso|mp[34]|mov"
    r"|webm|woff2?|ttf|csv|xlsx|pptx|epub)$"
)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    web = engine.settings.read(Web)
    ref = sources.as_group(ref)
    start = Ref("web", ref.location, True, ref.discovered, crawl=True, leaf=True, group=ref.group)
    links = yield from _read_level(engine, [start])
    homes = [ref.location, *links[:1]]  # a page's first link is to itself, where its redirects ended
    sites = {site_of(url) for url in homes}
    seen = {url_id(url) for url in homes}
    pages_left = web.crawl_pages - 1
    for _ in range(web.crawl_depth):
        fresh = {url_id(url): url for url in links if _is_wanted(url, sites) and url_id(url) not in seen}
        seen.update(fresh)
        urls = list(fresh.values())[: max(0, pages_left)]
        level = [replace(sources.link_ref(engine, ref, url, crawl=True), discovered=True) for url in urls]
        links = yield from _read_level(engine, level)
        pages_left -= len(fresh)
        if pages_left < 0:
            why = f"the crawl stopped at {web.crawl_pages} pages (web.crawl_pages)"
            yield Outcome("skipped", ref.location, why, times=0)
            return


def _read_level(engine: Engine, pages: list[Ref]) -> Generator[Found, None, list[str]]:
    """Yields what the pages give, and returns their links."""
    links = []
    with ThreadPoolExecutor(PER_HOST) as pool:
        finds = pool.map(lambda page: list(sources.attempt(page, engine)), pages)
        for found in chain.from_iterable(finds):
            if isinstance(found, Ref):
                links.append(urldefrag(found.location).url)
            else:
                yield found
    return links


def _is_wanted(url: str, sites: set[str]) -> bool:
    return is_web(url) and site_of(url) in sites and not NOT_A_DOCUMENT.search(urlsplit(url).path)
