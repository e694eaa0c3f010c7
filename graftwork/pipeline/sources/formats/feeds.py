"""RSS, Atom and JSON Feed."""

import calendar
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from graftwork.core import clock
from graftwork.core.items import clean
from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, limit_tags
from graftwork.pipeline.sources.formats.data import load_json
from graftwork.pipeline.sources.formats.dates import period_of, stamp_of
from graftwork.pipeline.sources.formats.html import fragment, unmarked
from graftwork.pipeline.sources.formats.markup import plain
from graftwork.pipeline.sources.formats.names import names_in

MOST_TAGS = 500_000
CAPTION = re.compile(rb"<(/?)(?:media:description|itunes:summary)\b[^<>]*?(/?)>")
"""feedparser would take these for the entry's text. Under another name they stay apart."""
SURROGATES = re.compile(rb"(?i)(?:&#(?:xd[89a-f][0-9a-f]{2}|5[5-7]\d{3});)+")
"""An emoji written as the two numbers of UTF-16, on which feedparser would give up the whole feed."""


class Entry(NamedTuple):
    guid: str
    url: str
    text: Text
    is_summary: bool
    """The feed offers it as a summary, and not as the content."""
    label: str
    """Its title and date as the parser reads them. Ids are made from it, so it must not change."""
    markup: str = ""
    """The HTML that its text was made from, if any."""

    @property
    def wording(self) -> str:
        return unmarked(self.markup) if self.markup else self.text.text


class Feed(NamedTuple):
    entries: list[Entry]
    home: str = ""
    total: int = 0
    """How many results there are in all, where the feed is one page of a search."""
    is_cut: bool = False


def from_xml(data: bytes, url: str, charset: str = "") -> Feed:
    import feedparser

    limit_tags(data, MOST_TAGS)
    if re.search(rb"<!ENTITY\s+[^\s>]+\s+[\"'](?:[^\"']{40}|[^\"']*&[^#])", data):
        raise SourceError("it declares long or nested XML entities, which are not expanded")
    headers = {"content-type": f"application/xml; charset={charset}" if charset else "application/xml"}
    stream = io.BytesIO(SURROGATES.sub(_character, CAPTION.sub(rb"<\1caption\2>", data.lstrip())))
    parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        raise SourceError("it is not an RSS, Atom or JSON feed")
    total = str(parsed.feed.get("opensearch_totalresults", ""))
    entries = [_xml_entry(entry, url) for entry in parsed.entries]
    _correct_titles(entries, data)
    return Feed(
        entries,
        _join(url, parsed.feed.get("link")),
        int(total) if total.isdecimal() else 0,
        bool(parsed.bozo) and not re.search(rb"</(\w+:)?(rss|feed|RDF)\s*>", data),
    )


def _character(match: re.Match[bytes]) -> bytes:
    numbers = [int(number.replace(b"x", b"0x"), 0) for number in re.findall(rb"\w+", match[0].lower())]
    text = "".join(map(chr, numbers)).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return text.encode("ascii", "xmlcharrefreplace")


def _xml_entry(entry: Any, feed_url: str) -> Entry:
    links = [link.get("href") for link in entry.get("links", ()) if link.get("rel") == "alternate"]
    permalink = entry.get("link", "") if entry.get("link", "").startswith(("http://", "https://")) else ""
    url = _join(feed_url, entry.get("feedburner_origlink") or next(iter(links), permalink))
    summary = entry.get("summary_detail") or {}
    detail = max([*entry.get("content", ()), summary], key=lambda candidate: len(_words(candidate)))
    is_summary = detail is summary
    if not _words(detail) and isinstance(entry.get("caption"), str):
        detail = {"value": entry["caption"], "type": "html"}
    markup = _markup(detail)
    text = fragment(markup, url or feed_url) if markup else plain(detail.get("value", ""))
    text.title = _words(entry.get("title_detail") or {})
    authors = [author.get("name") for author in entry.get("authors", ())]
    text.authors = names_in(authors if len(authors) > 1 else entry.get("author"))
    dates = [entry[key] for key in ("published", "updated") if key in entry]
    text.published_at = next(filter(None, map(stamp_of, dates)), None)
    text.period = next(filter(None, map(period_of, dates)), "")
    return Entry(entry.get("id", ""), url, text, is_summary, text.title + _parsed_date(entry), markup)


def _parsed_date(entry: Any) -> str:
    """As feedparser reads it, which is wrong for dates such as 2023/11/15."""
    for key in "published", "updated":
        with suppress(ValueError, OverflowError, OSError):
            if key not in entry:
                continue
            moment = entry.get(f"{key}_parsed")
            if stamp := clock.stamp(calendar.timegm(moment)) if moment else stamp_of(entry[key]):
                return stamp
    return ""


def _correct_titles(entries: Sequence[Entry], data: bytes) -> None:
    """feedparser can take a title from anywhere inside an entry, such as its author's job or a picture's caption."""
    root = etree.fromstring(data.lstrip(), etree.XMLParser(recover=True, resolve_entities=False, no_network=True))
    elements = [] if root is None else list(root.iter("{*}item", "{*}entry"))
    outermost = [element for element in elements if next(element.iterancestors("{*}item", "{*}entry"), None) is None]
    if len(outermost) != len(entries):
        return
    for entry, element in zip(entries, outermost, strict=True):
        own = element.find(element.tag.removesuffix("item").removesuffix("entry") + "title")
        others = [_title(title) for title in element.iter("{*}title") if title is not own]
        if own is not None and entry.text.title in others:
            entry.text.title = _title(own) or entry.text.title


def _title(element: etree._Element) -> str:
    text = "".join(element.itertext()).strip()
    return unmarked(text) if re.search(r"</|&#?\w+;", text) else text


def _markup(detail: dict[str, str]) -> str:
    return detail.get("value", "") if "html" in detail.get("type", "") else ""


def _words(detail: dict[str, str]) -> str:
    return unmarked(markup) if (markup := _markup(detail)) else detail.get("value", "")


def from_json(data: bytes, url: str) -> Feed:
    feed = load_json(data)
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise SourceError("it is not a JSON feed: it has no list of items")
    entries = [_json_entry(item if isinstance(item, dict) else {}, feed, url) for item in feed["items"]]
    return Feed(entries, _join(url, feed.get("home_page_url")))


def _json_entry(item: dict[str, Any], feed: dict[str, Any], feed_url: str) -> Entry:
    url = _join(feed_url, item.get("url") or item.get("external_url"))
    markup = str(item.get("content_html") or "")
    written = item.get("content_text")
    text = fragment(markup, url or feed_url) if markup else plain(str(written or item.get("summary") or ""))
    text.title = str(item.get("title") or "")
    text.authors = names_in(item.get("authors") or item.get("author") or feed.get("authors") or feed.get("author"))
    text.published_at = stamp_of(item.get("date_published") or item.get("date_modified"))
    label = text.title + (text.published_at or "")
    return Entry(str(item.get("id") or ""), url, text, not (markup or written), label, markup)


def _join(base: str, link: object) -> str:
    with suppress(ValueError):
        return urljoin(base, clean(link).strip()) if isinstance(link, str) and link.strip() else ""
    return ""
