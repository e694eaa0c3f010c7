"""A web page."""

from collections.abc import Iterator

import httpx
import trafilatura

from graftwork.errors import SourceError, TransientError, reason
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Item, Ref
from graftwork.pipeline.sources.ids import credit, url_id


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    try:
        response = httpx.get(ref.location, follow_redirects=True, timeout=30)
    except httpx.HTTPError as error:
        raise TransientError(reason(error)) from error
    if response.is_error:
        raise SourceError(f"the server answered {response.status_code}")
    item = extract(response.content, url_id(ref.location), ref)
    item.props["url"] = ref.location
    yield item


def extract(html: bytes, id: str, ref: Ref) -> Item:
    page = trafilatura.bare_extraction(html, include_comments=False, with_metadata=True)
    if page is None or isinstance(page, dict) or not page.text:
        raise SourceError("the page has no main text")
    props = {"published_at": page.date}
    item = Item(id, "Article", page.title or "", page.text, ref.location, props=props, discovered=ref.discovered)
    return credit(item, page.author or "")
