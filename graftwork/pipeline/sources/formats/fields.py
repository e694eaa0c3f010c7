"""What a record says: which column is which field, in the exports of reading, citation and highlight tools."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import unescape
from typing import Any, NamedTuple

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import NOT_UTF8, Text
from graftwork.pipeline.sources.formats.dates import date_from_parts, period_of, stamp_of
from graftwork.pipeline.sources.formats.names import names_in
from graftwork.pipeline.sources.ids import is_web

ID_TITLES = ("title", "headline")
ID_TEXTS = ("text", "content", "body", "abstract", "abstract note", "summary", "description")
"""The id of a record that has none is made from these columns, so the two lists must not change."""
SUMMARIES = ("summary", "description")
TITLES = (*ID_TITLES, "book title", "article title", "document title", "resolved title", "given title")
TEXTS = (*ID_TEXTS[:-2], "full text", "content html", "html content", "html", "highlight", "quote", *SUMMARIES)
EXCERPTS = ("highlights", "selection", "excerpt", "article excerpt")
NOTES = ("note", "notes", "annotation", "extended")
URLS = ("url", "link", "href", "uri", "source url", "article url", "resolved url", "given url")
AUTHORS = ("author", "authors", "book author", "published by", "creator", "creators", "byline")
DATES = (
    *("date", "published", "published at", "date published", "published date", "publication date", "pub date"),
    *("issued", "publication year", "year"),
)
SAVED = ("time added", "saved at", "saved date", "date added", "added at", "highlighted at")
"""A row with one of these comes from a service that saves pages."""
OTHER_DATES = ("created at", *SAVED, "created", "timestamp", "time")
OF_CITATIONS = ("issued", "doi", "item type", "container title")
CONTENT = {*TITLES, *TEXTS}
KNOWN = {*CONTENT, *URLS, *AUTHORS, *DATES, "id", "created at"}
NO_CONTENT = "it has neither a title nor a text"

UNDECODED = re.compile(r"[\udc80-\udcff]")
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
HTML = re.compile(
    r"(?i)\A<(!doctype|html|body|article|section|div|p|h[1-6]|[uo]l|table|figure|blockquote|jats:\w+)\b[^<>]*>(?=(?s:.*)</)"
    r"|\S</p>|</a>|\S<(p|br ?/?)>"
)
MARKDOWN = re.compile(r"(?m)^(#{1,6} \S|```)|`<[^`\n]*`|\n\n[^\s<][^<]{0,2000}\n\n[^\s<]")


class Record(NamedTuple):
    said: Text
    id: str
    url: str
    note: str
    date: str
    """As it was written."""
    is_bookmark: bool
    """Its text, if it has any, is only a few words from the page at its address."""


@lru_cache(1024)
def column(name: str) -> str:
    words = re.sub(r"[_-]|(?<=[a-z]{2})(?=[A-Z])", " ", name.strip("\ufeff\u200b#\"' "))
    return " ".join(words.lower().split())


class Columns(NamedTuple):
    """For each field, those of its columns that a row has, best first."""

    id: list[str]
    url: list[str]
    doi: list[str]
    title: list[str]
    text: list[str]
    excerpt: list[str]
    note: list[str]
    authors: list[str]
    date: list[str]


@lru_cache(256)
def _columns(header: tuple[str, ...]) -> Columns:
    """Rows mostly share a header, so the hundred names are tried once."""

    def present(*names: str) -> list[str]:
        return [name for name in names if name in header]

    return Columns(
        id=present("id"),
        url=present(*URLS),
        doi=present("doi"),
        title=present(*TITLES),
        text=present(*TEXTS),
        excerpt=present(*EXCERPTS),
        note=present(*NOTES),
        authors=present(*AUTHORS),
        date=present(*DATES, *OTHER_DATES),
    )


def record_of(row: Mapping[str, Any]) -> Record:
    if "href" in row and "extended" in row:  # Pinboard calls the title its description
        row = {**row, "title": row.get("description"), "description": None}
    columns = _columns(tuple(row))
    url = cell(row, columns.url)
    title = cell(row, columns.title)
    text = cell(row, columns.text)
    is_bookmark = bool(url) and _lacks_its_page(row, text) and is_web(url)
    said = _readable(text or cell(row, columns.excerpt), url)
    said.title = "" if title == url else title
    if "&" in title and said.text != text:
        said.title = unescape(said.title)
    said.authors = _authors(row, columns.authors)
    date = _date(row, columns.date)
    if date:
        said.published_at = stamp_of(date)
        said.period = period_of(date)
    if not url and (doi := cell(row, columns.doi)):
        url = doi if "://" in doi else f"https://doi.org/{doi}"
    return Record(said, cell(row, columns.id), url, cell(row, columns.note), date, is_bookmark)


def _lacks_its_page(row: Mapping[str, Any], text: str) -> bool:
    """A citation does not: its address leads to a publisher's paywall."""
    if not row.keys().isdisjoint(OF_CITATIONS):
        return False
    return not text or (not row.keys().isdisjoint(SAVED) and text == cell(row, SUMMARIES))


def cell(row: Mapping[str, Any], names: Sequence[str]) -> str:
    """The text of the first of these columns that has any."""
    for name in names:
        if (value := row.get(name)) is None:
            continue
        text = value if isinstance(value, str) else _as_text(value)
        if text is None and name in (*ID_TITLES, *ID_TEXTS, "id"):
            raise SourceError(f"its {name} is not text")
        if text := _checked(text or ""):
            return text
    return ""


def _as_text(value: Any) -> str | None:
    """WordPress, Google Reader and Readwise each put a text inside an object."""
    if isinstance(value, dict):
        inner = (value.get(key) for key in ("rendered", "content", "text"))
        return next((text for text in inner if isinstance(text, str)), None)
    if not isinstance(value, list):
        return str(value)
    texts = [_as_text(member) if isinstance(member, dict) else member for member in value]
    return "\n".join(texts) if all(isinstance(text, str) for text in texts) else None  # type: ignore[arg-type]


def _checked(text: str) -> str:
    if text.isascii():
        return text.strip()
    if UNDECODED.search(text):
        raise SourceError(NOT_UTF8)
    return HALF_CHARACTER.sub("", text.strip())


def _readable(text: str, url: str) -> Text:
    """HTML becomes text. Prose that mentions a tag, and Markdown with some HTML in it, stay as they are."""
    if "<" not in text or not HTML.search(text):
        return Text("", text)
    if MARKDOWN.search(re.sub(r"(?is)<pre\b.*?(</pre>|\Z)", "<pre>", text)) and text.count("</p>") < 3:
        return Text("", text)
    from graftwork.pipeline.sources.formats.html import fragment

    return fragment(re.sub(r"<(/?)jats:", r"<\1", text.replace("jats:title>", "h2>")), url)


def _authors(row: Mapping[str, Any], columns: Sequence[str]) -> list[str]:
    for name in columns:
        if row.get(name) and (names := names_in(row[name])):
            return [_checked(name) for name in names]
    return []


def _date(row: Mapping[str, Any], names: Sequence[str]) -> str:
    for name in names:
        value = row.get(name)
        if isinstance(value, dict):  # CSL
            parts = value.get("date-parts")
            is_listed = isinstance(parts, list) and parts and isinstance(parts[0], list)
            value = date_from_parts(parts[0]) if is_listed else value.get("raw") or value.get("literal")  # type: ignore[index]
        if isinstance(value, str) and value.strip():
            return _checked(value)
    return ""
