"""A feed's entries: as items where the feed has the whole text, else as pages to fetch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref, clean, file_item_id
from graftwork.pipeline.sources import link_ref
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.content import Body
from graftwork.pipeline.sources.formats import Text, feeds, opening
from graftwork.pipeline.sources.ids import arxiv_paper, is_web, url_id

SHORTEST_WHOLE = {True: 1500, False: 300}
"""In characters, for what a feed calls a summary and for what it calls the content."""
TRAILS_OFF = re.compile(r"(?i)(\.\.\.|…)\W*$|\b(read more|continue reading|keep reading|read the (rest|full))\b.*$")


def listed(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    is_json = opening(body.data).startswith(b"{")
    feed = feeds.from_json(body.data, body.url) if is_json else feeds.from_xml(body.data, body.url, body.charset)
    # Where entries share one address, as in a changelog, the address is not what tells them apart.
    names = _names(feed.entries)
    pairs = {(url_id(entry.url), name) for entry, name in zip(feed.entries, names, strict=True)}
    sharing = Counter([*(id for id, _ in pairs), url_id(feed.home)])
    for number, (entry, name) in enumerate(zip(feed.entries, names, strict=True), 1):
        if is_web(entry.url) and sharing[url_id(entry.url)] == 1:
            yield _linked(engine, ref, entry)
        elif entry.text.title or entry.text.text:
            item = article(entry.text, file_item_id(url_id(ref.location), name), ref, body.address)
            item.props = {**item.props, "url": entry.url if is_web(entry.url) else None}
            yield item
        else:
            yield Outcome("skipped", f"{ref.location}, entry {number}", "it has no text and no link")
    if feed.is_cut:
        yield Outcome("failed", ref.location, "the feed is cut short; the entries before the cut were read")
    elif not feed.entries:
        yield Outcome("skipped", ref.location, "the feed has no entries", times=0)


def _names(entries: Sequence[feeds.Entry]) -> list[str]:
    """What tells each entry from the others: its guid, else its title and date, and its text where those do not."""
    names = [entry.guid or entry.text.title + (entry.text.published_at or "") for entry in entries]
    uses = Counter(names)
    return [
        clean(name if entry.guid or (name and uses[name] == 1) else name + entry.wording)
        for name, entry in zip(names, entries, strict=True)
    ]


def _as_json(text: Text) -> dict[str, Any]:
    """A teaser is often cut in the middle of an emoji, and no queue can carry half a character."""
    lists = {"authors": [clean(name) for name in text.authors], "links": [clean(url) for url in text.links]}
    return asdict(text) | lists | {"title": clean(text.title), "text": clean(text.text)}


def _linked(engine: Engine, ref: Ref, entry: feeds.Entry) -> Found:
    text, paper = entry.text.text, arxiv_paper(entry.url)
    if paper and len(text) >= SHORTEST_WHOLE[False]:
        from graftwork.pipeline.sources.arxiv import abstract

        return replace(abstract(paper, entry.text, ref), first_hand=False)
    if len(text) < SHORTEST_WHOLE[entry.is_summary] or TRAILS_OFF.search(text[-150:]):
        link = link_ref(engine, ref, entry.url)
        data = {"id": ref.group, "link": link.to_json(), "text": _as_json(entry.text)}
        return Ref("entry", entry.url, True, ref.discovered, data, group=ref.group)
    return replace(article(entry.text, url_id(entry.url), ref, entry.url), first_hand=False)
