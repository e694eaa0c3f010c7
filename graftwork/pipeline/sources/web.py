"""Whatever is at a URL: a page, a document, a feed, a sitemap or a list."""

import re
from collections.abc import Iterator

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.graph.model import Edge, Patch, digest
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.content import Body, read_body
from graftwork.pipeline.sources.fetcher import Disallowed, Response, Web, fetch, inflate
from graftwork.pipeline.sources.ids import url_id

VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    receipt = receipts.recall(engine, ref)
    if receipt and ref.modified:  # a sitemap gave the same date as last time
        yield from receipt.replay
        return
    try:
        response = get(engine, ref, receipt.version if receipt else None)
    except Disallowed as error:
        yield Outcome("skipped", ref.location, str(error))
        return
    if receipt and response.status == 304:
        yield from receipt.replay
        return
    version = {asked: response.headers[given] for given, asked in VALIDATORS.items() if given in response.headers}
    for found in receipts.record(ref, version, read_body(engine, ref, body_of(engine, response))):
        yield found
        if isinstance(found, Item) and ref.cited_by and found.id != url_id(ref.location):
            yield _citation(ref.location, *ref.cited_by, found.id)


def _citation(url: str, citing: str, relation: str, cited: str) -> Patch:
    """The citing item's own edge points at the address before the redirect. This one points at what was there."""
    edge = Edge(citing, relation, cited)
    return Patch(f"redirect:{digest(citing, relation, url)}", digest(edge), edges=[edge])


def get(engine: Engine, ref: Ref, headers: dict[str, str] | None = None) -> Response:
    return fetch(engine, ref.location, discovered=ref.via is not None, via=ref.via or "", headers=headers)


def body_of(engine: Engine, response: Response) -> Body:
    data = response.body
    declared = response.headers.get("content-type", "").lower()
    if data.startswith(b"\x1f\x8b"):
        data = inflate([data], engine.settings.read(Web).megabytes << 20)
    charset = re.search(r'charset="?([\w-]+)', declared)
    return Body(data, response.url, response.address, declared.partition(";")[0].strip(), charset[1] if charset else "")
