"""Markdown, reStructuredText, plain text and notebooks. The text stays as written, so that quotes match the file."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any

from graftwork.code.secrets import mask
from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, from_the_start, front_matter, joined
from graftwork.pipeline.sources.formats.data import load_json
from graftwork.pipeline.sources.formats.dates import period_of, stamp_of
from graftwork.pipeline.sources.formats.names import names_in
from graftwork.text.blocks import Block, Heading, outline
from graftwork.text.fences import fenced

URL = re.compile(r"https?://(?:[^\s<>\"'`()\[\]]|\([^\s()]{0,100}\)){1,2000}")
EMBEDDED = re.compile(r"(data:[\w/+.-]{1,100};base64,)[A-Za-z0-9+/=]{100,}")
"""Editors and exporters write whole pictures into the text this way."""
TOP = 2000
"""How far down a title or a field is looked for."""
SUMMARIES = ("subtitle", "abstract", "summary", "description")
AUTHORS = ("author", "authors", "author(s)", "creator", "by")
DATES = ("date", "published", "published_at", "pubdate", "publishdate", "date_published", "created", "start date")
FIELD = re.compile(r"(?im)^(?::|[-*] )?\**(title|authors?|author\(s\)|date|published|created|start date)\**:\** +(.+)")
SECTION = re.compile(
    r"(?i)[\d. ]*(abstract|summary|introduction|overview|motivation|background|context|(table of )?contents|tl;?dr)"
)
HTML_TITLE = re.compile(r"(?is)<h1\b[^<>]*>(.*?)</h1>")
INLINE_MARKUP = [
    (re.compile(r"!\[[^\[\]]*\](\([^()]*\)|\[[^\[\]]*\])|</?(?:a|b|br|code|em|i|img|span|strong)\b[^<>]*>"), ""),
    (re.compile(r"\[([^\[\]]*)\](\([^()]*\)|\[[^\[\]]*\])"), r"\1"),
    (re.compile(r"(\*\*|``?)(.+?)\1"), r"\2"),
    (re.compile(r" *\{#[\w-]+\}$"), ""),
]


def urls_in(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_") for url in URL.findall(text)]


def plain(text: str) -> Text:
    return Text("", text, links=urls_in(text))


def text_file(text: str) -> Text:
    about, body = front_matter.split(text)
    return described(body, about) if "title" in about else plain(text)


def markdown(text: str) -> Text:
    """reStructuredText too, since one scanner reads both."""
    about, body = front_matter.split(text)
    return described(EMBEDDED.sub(r"\1", body), about)


def notebook(data: bytes) -> Text:
    """The prose and the code, without outputs or secrets."""
    book = load_json(data)
    if not isinstance(book, dict) or not isinstance(book.get("cells"), list):
        raise SourceError("it is not a notebook of format 4: it has no list of cells")
    about = book["metadata"] if isinstance(book.get("metadata"), dict) else {}
    parts = []
    for number, cell in enumerate(book["cells"], 1):
        source = EMBEDDED.sub(r"\1", "".join(cell.get("source") or ""))
        if cell.get("cell_type") == "code":
            source = fenced(mask(source.strip())) if source.strip() else ""
        elif number == 1:
            fields, source = front_matter.split(source)
            about |= fields
        parts.append((f"cell {number}", source))
    text, places = joined(parts)
    found = described(text, {name: value for name, value in about.items() if name not in SUMMARIES})
    found.places = places
    return found


def described(body: str, about: Mapping[str, Any]) -> Text:
    """A Markdown text with its title, authors and date, from the fields that came with it or stand at its top."""
    # A paper's page on a static site often has its abstract among the fields, and no other text.
    summaries = [about[name] for name in SUMMARIES if isinstance(about.get(name), str)]
    opening = dict.fromkeys(summary for summary in summaries if summary.strip() not in body)
    text = "\n\n".join([*opening, body.strip()]).replace("\0", "").strip()
    headings, blocks = outline(text)
    fields = {**_fields_at_top(text, blocks), **about}
    dates = [fields[name] for name in DATES if name in fields]
    places = [(heading.start, heading.name) for heading in headings]
    return Text(
        str(fields.get("title") or _title(text, headings, blocks)),
        text,
        names_in(next((fields[name] for name in AUTHORS if fields.get(name)), None)),
        next(filter(None, map(stamp_of, dates)), None),
        from_the_start(places) if len(places) > 1 else [],
        urls_in(text),
        str(about.get("canonical_url") or about.get("url") or about.get("source") or ""),
        period=next(filter(None, map(period_of, dates)), ""),
    )


def _fields_at_top(text: str, blocks: Sequence[Block]) -> dict[str, str]:
    """Such as `:Author: Ida` or `- Date: 2024-03-05`, before the first paragraph of prose."""
    fields: dict[str, str] = {}
    for block in blocks:
        words = text[block.start : min(block.end, TOP)]
        if block.kind == "code" or not re.match(r"[:*]*[\w ()-]{2,25}\**:", words):
            break
        for name, value in FIELD.findall(words):
            fields.setdefault(name.lower(), value.strip())
    return fields


def _title(text: str, headings: Sequence[Heading], blocks: Sequence[Block]) -> str:
    """The heading that names the whole document. One that only names a section does not."""
    first = headings[0] if headings else Heading(TOP, 0, "")
    if centred := HTML_TITLE.search(text[: min(first.start, TOP)]):
        return _without_markup(unescape(centred[1]))
    if first.start >= TOP or SECTION.fullmatch(first.name):
        return ""
    has_peers = any(heading.level <= first.level for heading in headings[1:])
    before = [text[block.start : block.end] for block in blocks if block.start < first.start]
    is_leading = not any(re.match(r"[^\W_]", words) for words in before)
    # Underlined headings have no level of their own: the first style to appear is the highest.
    is_highest = first.level == 1 or not text.startswith("#", first.start)
    if (is_leading and (is_highest or not has_peers)) or (is_highest and not has_peers):
        return _without_markup(first.name)
    return ""


def _without_markup(heading: str) -> str:
    for pattern, replacement in INLINE_MARKUP:
        heading = pattern.sub(replacement, heading)
    return heading.strip()
