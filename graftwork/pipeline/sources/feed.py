"""A feed's entries: as items where the feed has the whole text, else as pages to fetch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

from graftwork.core.engine import Engine
from graftwork.core.items import LONGEST_TITLE, Found, Outcome, Ref, clean, file_item_id, one_line
from graftwork.graph.model import Node
from graftwork.pipeline.sources import earlier, link_ref
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.content import Body
from graftwork.pipeline.sources.formats import Text, feeds, opening
from graftwork.pipeline.sources.ids import arxiv_paper, is_web, url_id

SHORTEST_SUMMARY = 1500
SHORTEST_CONTENT = 300
"""In characters. Anything shorter is a teaser."""
TRAILS_OFF = re.compile(r"(?i)(\.\.\.|…)\W*$|\b(read more|continue reading|keep reading|read the (rest|full))\b.*$")


def listed(engine: Engine, ref: Ref, body: Body, kind: str) -> Iterator[Found]:
    is_json = opening(body.data).startswith(b"{")
    feed = feeds.from_json(body.data, body.url) if is_json else feeds.from_xml(body.data, body.url, body.charset)
    has_page = _have_own_pages(feed)
    ids = _ids(engine, ref, feed.entries, has_page)
    for number, entry in enumerate(feed.entries):
        if has_page[number]:
            yield _linked(engine, ref, entry)
        elif entry.text.title or entry.text.text:
            item = article(entry.text, ids[number], ref, body.address)
            item.url = entry.url if is_web(entry.url) else None
            yield item
        else:
            yield Outcome("skipped", f"{ref.location}, entry {number + 1}", "it has no text and no link")
    if feed.is_cut:
        yield Outcome("failed", ref.location, "the feed is cut short; the entries before the cut were read")
    elif not feed.entries:
        yield Outcome("skipped", ref.location, "the feed has no entries", times=0)


def _have_own_pages(feed: feeds.Feed) -> list[bool]:
    """Where entries share one address, as in a changelog, the address is not what tells them apart."""
    pages = [url_id(entry.url) for entry in feed.entries]
    labels = Counter(entry.label for entry in feed.entries)
    distinct = set()
    for page, entry in zip(pages, feed.entries, strict=True):
        is_told_by_title = entry.text.title and (entry.guid or labels[entry.label] == 1)
        distinct.add((page, entry.guid or entry.label, entry.text.title if is_told_by_title else entry.wording))
    sharing = Counter([*(page for page, _, _ in distinct), url_id(feed.home)])
    return [is_web(entry.url) and sharing[page] == 1 for page, entry in zip(pages, feed.entries, strict=True)]


def _ids(engine: Engine, ref: Ref, entries: Sequence[feeds.Entry], has_page: Sequence[bool]) -> dict[int, str]:
    """The id of each entry that has no page of its own, by its number.

    It comes from the shortest name that no other entry has. An entry keeps the id that it is stored under, even when
    others with the same guid or title come and go.
    """
    feed_id = url_id(ref.known_as)
    choices = {}
    for number, entry in enumerate(entries):
        if not has_page[number]:
            choices[number] = [file_item_id(feed_id, clean(name)) for name in _names(entry)]
    different = {tuple(ids) for ids in choices.values()}
    uses = Counter(chain.from_iterable(map(set, different)))
    pages = {url_id(entries[number].url) for number in choices}
    stored = earlier.stored(engine, uses.keys() | pages)

    chosen: dict[str, str] = {}
    unclaimed = dict(stored)
    for number, ids in choices.items():
        if ids[-1] not in chosen:
            unique = next((id for id in ids if uses[id] == 1), ids[-1])
            chosen[ids[-1]] = _claim_stored(entries[number], ids, unclaimed) or unique
    return {number: chosen[ids[-1]] for number, ids in choices.items()}


def _claim_stored(entry: feeds.Entry, ids: Sequence[str], unclaimed: dict[str, Node]) -> str | None:
    for id in [*reversed(ids), url_id(entry.url)]:
        if id in unclaimed and _is_stored_as(entry, unclaimed[id]):
            del unclaimed[id]
            return id
    return None


def _names(entry: feeds.Entry) -> list[str]:
    """What may tell an entry from the others, shortest first: its guid, its title and date, its text and address."""
    guid = [entry.guid] if entry.guid else []
    label = [entry.guid + entry.label] if entry.label else []
    worded = entry.guid + entry.label + entry.wording
    return [*guid, *label, worded, worded + entry.url]


def _is_stored_as(entry: feeds.Entry, stored: Node) -> bool:
    """Whether it has the same title and opening, whatever marks the text was stored with."""

    def opening_words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text[:1000])[:12]

    same_title = stored.props.get("title", "") == one_line(entry.text.title)
    openings = opening_words(entry.text.text), opening_words(entry.wording)
    return same_title and opening_words(stored.props.get("text", "")) in openings


def _as_json(text: Text) -> dict[str, Any]:
    """A teaser is often cut in the middle of an emoji, and no queue can carry half a character."""
    lists = {"authors": [clean(name) for name in text.authors], "links": [clean(url) for url in text.links]}
    return asdict(text) | lists | {"title": clean(text.title)[:LONGEST_TITLE], "text": clean(text.text)}


def _linked(engine: Engine, ref: Ref, entry: feeds.Entry) -> Found:
    text = entry.text.text
    paper = arxiv_paper(entry.url)
    if paper and len(text) >= SHORTEST_CONTENT:
        from graftwork.pipeline.sources.arxiv import abstract

        return replace(abstract(paper, entry.text, ref), first_hand=False)
    shortest = SHORTEST_SUMMARY if entry.is_summary else SHORTEST_CONTENT
    if len(text) < shortest or TRAILS_OFF.search(text[-150:]):
        link = link_ref(engine, ref, entry.url)
        data = {"id": ref.group, "link": link.to_json(), "text": _as_json(entry.text)}
        return Ref("entry", entry.url, True, ref.discovered, data, group=ref.group)
    return replace(article(entry.text, url_id(entry.url), ref, entry.url), first_hand=False)
