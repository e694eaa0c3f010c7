"""Markdown, reStructuredText, plain text and notebooks. The text stays as written, so that quotes match the file."""

import re
from contextlib import suppress
from typing import Any

from graftwork.code.secrets import mask
from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, joined
from graftwork.pipeline.sources.formats.data import load_json, load_yaml
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.layout import fenced

URL = re.compile(r"https?://(?:[^\s<>\"'`()\[\]]|\([^\s()]{0,100}\)){1,2000}")
FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,100000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
ADORNMENT = re.compile(r"([=\-~^\"'`#*+])\1{2,}")
EMBEDDED = re.compile(r"(data:[\w/+.-]{1,100};base64,)[A-Za-z0-9+/=]{100,}")
"""Editors and exporters write whole pictures into the text this way."""
LONGEST_HEADING = 200


def urls_in(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_") for url in URL.findall(text)]


def plain(text: str) -> Text:
    return Text("", text, links=urls_in(text))


def markdown(text: str) -> Text:
    about: dict[str, Any] = {}
    if (front := FRONT_MATTER.match(text)) and (found := _front_matter(front[1], front[2])):
        about, text = found, text[front.end() :]
    # A paper's page on a static site often has its abstract here, and no other text.
    told = (about.get(key) for key in ("subtitle", "abstract", "summary", "description"))
    opening = dict.fromkeys(part for part in told if isinstance(part, str) and part.strip() not in text)
    return _described("\n\n".join([*opening, EMBEDDED.sub(r"\1", text).strip()]), about, hashes=True)


def restructured(text: str) -> Text:
    fields = re.findall(r"(?im)^:(title|authors?|date): *(.+)", text[:2000])
    return _described(text, {name.lower(): value for name, value in fields}, hashes=False)


def notebook(data: bytes) -> Text:
    """The prose and the code, without outputs or secrets."""
    book = load_json(data)
    if not isinstance(book, dict) or not isinstance(book.get("cells"), list):
        raise SourceError("it is not a notebook of format 4: it has no list of cells")
    parts = []
    for number, cell in enumerate(book["cells"], 1):
        if source := EMBEDDED.sub(r"\1", "".join(cell.get("source") or "")).strip():
            parts.append((f"cell {number}", fenced(mask(source)) if cell.get("cell_type") == "code" else source))
    text, places = joined(parts)
    found = _described(text, book.get("metadata") or {}, hashes=True)
    found.places = places
    return found


def names_in(value: Any) -> list[str]:
    """Authors, given as one name, as names between semicolons, or as a list of names or of records."""
    if isinstance(value, list):
        return [name for member in value if not isinstance(member, list) for name in names_in(member)]
    return str((value.get("name") if isinstance(value, dict) else value) or "").split(";")


def _front_matter(mark: str, block: str) -> dict[str, Any]:
    """Nothing if it is not a table of fields: it then stays in the text."""
    import tomllib

    with suppress(SourceError, tomllib.TOMLDecodeError, RecursionError):
        if isinstance(fields := tomllib.loads(block) if mark == "+++" else load_yaml(block), dict):
            return {str(name).lower(): value for name, value in fields.items()}
    return {}


def _described(text: str, about: dict[str, Any], hashes: bool) -> Text:
    text = text.replace("\0", "").strip()
    headings = _headings(text, hashes)
    title = about.get("title") or (headings[0][1] if headings and headings[0][0] < 2000 else "")
    return Text(
        str(title),
        text,
        names_in(about.get("author") or about.get("authors")),
        stamp_of(about.get("date") or about.get("published")),
        [(0, "start")] * bool(headings[0][0]) + headings if len(headings) > 1 else [],
        urls_in(text),
        str(about.get("canonical_url") or about.get("url") or about.get("source") or ""),
    )


def _headings(text: str, hashes: bool) -> list[tuple[int, str]]:
    """Underlined headings and, with `hashes`, those after `#`; none from inside a fenced block."""
    headings, start, fence, above = [], 0, "", ""
    for line in text.split("\n"):
        mark = FENCE.match(line) if hashes else None
        name = ""
        if fence or mark:
            fence = "" if mark and fence and mark[1].startswith(fence) else fence or (mark[1] if mark else "")
        elif hashes and re.match(r"#{1,6} +\S", line):
            headings.append((start, line.lstrip("# ").rstrip().removesuffix(" #")[:LONGEST_HEADING]))
        elif not ADORNMENT.fullmatch(line.rstrip()):
            name = line
        elif 0 < len(above.strip()) <= LONGEST_HEADING and (not hashes or line[0] in "=-"):
            headings.append((start - len(above) - 1, above.strip()))
        start, above = start + len(line) + 1, name
    return headings
