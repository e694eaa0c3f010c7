"""A crawl of one site, breadth first, bounded by depth and by count."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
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
    web, ref = engine.settings.read(Web), sources.as_group(ref)
    level = [Ref("web", ref.location, True, ref.discovered, crawl=True, leaf=True, group=ref.group)]
    seen, sites, budget = {url_id(ref.location)}, {site_of(ref.location)}, web.crawl_pages - 1
    with ThreadPoolExecutor(PER_HOST) as pool:
        for depth in range(web.crawl_depth + 1):
            links = []
            for found in (f for page in pool.map(lambda r: list(sources.attempt(r, engine)), level) for f in page):
                if isinstance(found, Ref):
                    links.append(urldefrag(found.location).url)
                else:
                    yield found
            if depth == 0 and links:
                sites.add(site_of(links[0]))  # a page's first link is to itself, where its redirects ended
                seen.add(url_id(links[0]))
            fresh = {url_id(url): url for url in links if _is_wanted(url, sites) and url_id(url) not in seen}
            if depth == web.crawl_depth:
                return
            if len(fresh) > budget >= 0:
                why = f"the crawl stopped at {web.crawl_pages} pages (web.crawl_pages)"
                yield Outcome("skipped", ref.location, why, times=0)
            urls = list(fresh.values())[: max(0, budget)]
            level = [replace(sources.link_ref(engine, ref, url, crawl=True), discovered=True) for url in urls]
            seen |= fresh.keys()
            budget -= len(fresh)


def _is_wanted(url: str, sites: set[str]) -> bool:
    return is_web(url) and site_of(url) in sites and not NOT_A_DOCUMENT.search(urlsplit(url).path)
