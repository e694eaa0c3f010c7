"""Tells what kind of file some bytes are, from their opening, their name and their media type."""

import re

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import WORKBOOK, opening

DOCUMENTS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rst"], "markdown"),
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".eml", ".emlx", ".mht", ".mhtml"], "mail"),
    **dict.fromkeys([".adoc", ".asciidoc"], "asciidoc"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    **{".pdf": "pdf", ".docx": "zip", ".epub": "zip", ".ipynb": "notebook", ".tex": "latex", ".org": "org"},
    **{".mbox": "mailbox", ".bib": "bibtex", ".bibtex": "bibtex", ".ris": "ris"},
}
RECORDS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
MEDIA_TYPES = {
    **{"text/html": "html", "application/xhtml+xml": "html", "text/markdown": "markdown", "message/rfc822": "mail"},
    **dict.fromkeys(["application/rss+xml", "application/atom+xml", "application/feed+json"], "feed"),
    **dict.fromkeys(["text/csv", "text/tab-separated-values", "application/x-ndjson", "application/jsonl"], "records"),
}
ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "urlset": "sitemap", "sitemapindex": "sitemap", "opml": "opml"}
ROOT = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<(?:\w+:)?([\w-]+)", re.S | re.I)
BOOKMARKS = re.compile(rb"(?i)\A<!DOCTYPE NETSCAPE-BOOKMARK|\A<(?s:.{0,600})<title>\s*(Instapaper:|Pocket) Export\s*<")
HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
OPENINGS = {
    "mailbox": re.compile(rb"From .*\d\d:\d\d.*\r?\n[\w-]+: "),
    "bibtex": re.compile(rb"(?i)(?:%.*\n\s*)*+@[a-z]+ ?\{\s*[^\s,]+\s*(,\s*[\w-]+\s*)?="),
    "ris": re.compile(rb"(?:.*\n){0,6}?TY {1,2}- [A-Za-z]+\s*\n[A-Z][A-Z0-9] {1,2}- "),
    "clippings": re.compile(rb".+\n- .+\|.+\n[ \t\r]*\n(?:.*\n){1,30}?={10}\s"),
    "latex": re.compile(rb"(?:%.*\n\s*)*+\\documentclass"),
    "subtitles": re.compile(rb"WEBVTT"),
}
"""Kinds that are told by how they start, whatever they are called."""

AS_DOCX = "save it as DOCX or PDF"
AS_CITATIONS = "export it as RIS or BibTeX"
REFUSED_OPENINGS = [
    (re.compile(rb"\{\\rtf"), f"it is an RTF document; {AS_DOCX}"),
    (re.compile(rb"%!PS"), "it is a PostScript file; convert it to PDF"),
    (re.compile(rb"BEGIN:VCALENDAR"), "it is an iCalendar file, which is not read"),
    (re.compile(rb"BEGIN:VCARD"), "it is a vCard file, which is not read"),
    (re.compile(rb"PMID- |%0 \w|FN \w.*\nVR "), f"it is a PubMed, EndNote or Web of Science list; {AS_CITATIONS}"),
    (re.compile(rb"WARC/\d"), "it is a WARC archive, which is not read"),
    (re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd"), "it is compressed; unpack it first"),
    (re.compile(rb"(?s).{257}ustar[\0 ]"), "it is a tar archive; unpack it first"),
    (re.compile(rb"(?s).{60}BOOKMOBI"), "it is a Kindle book (MOBI); convert it to EPUB"),
    (re.compile(rb"SQLite format 3\0"), "it is an SQLite database; export its rows as CSV or JSON"),
    (re.compile(rb"PAR1\x15"), "it is a Parquet file; export its rows as CSV or JSON"),
    (re.compile(rb"bplist00"), "it is a Safari web archive or another Apple property list; save it as HTML or PDF"),
    (re.compile(rb"!BDN"), "it is an Outlook mailbox (PST); export it as mbox"),
    (re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"), "it is a picture, which is a binary file with no text to read"),
]
REFUSED_ROOTS = {
    "en-export": "it is an Evernote export (ENEX); export the notes as HTML",
    "svg": "it is an SVG picture, which is not read",
    "plist": "it is an Apple property list, which is not read",
    "fictionbook": "it is a FictionBook; convert it to EPUB",
}
OLD_OFFICE = {
    ".doc": f"it is a Word 97 document (DOC); {AS_DOCX}",
    ".ppt": "it is a PowerPoint presentation; save it as PDF",
    ".msg": "it is an Outlook message (MSG); save it as EML",
    ".xls": WORKBOOK,
}
ZIP_MEMBERS = {
    "xl/workbook.xml": WORKBOOK,
    "ppt/presentation.xml": OLD_OFFICE[".ppt"],
    "content.xml": f"it is an OpenDocument file; {AS_DOCX}",
    "Index/Document.iwa": f"it is a Pages, Numbers or Keynote file; {AS_DOCX}",
}


def kind_of(data: bytes, suffix: str, media_type: str = "", fetched: bool = False) -> str:
    """A file's suffix counts for more than an address's. What is known and not read is refused by its name."""
    head = opening(data)
    named = DOCUMENTS.get(suffix, "")
    if head.startswith(b"%PDF-") and (named == "pdf" or b"%%EOF" in data[-2048:]) and b"endobj" in data:
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "zip"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise SourceError(OLD_OFFICE.get(suffix, "it is an old Office file, or one that is protected by a password"))
    if BOOKMARKS.match(head):
        return "bookmarks"
    if not fetched and named not in ("", "text", "mail"):
        return named
    return _by_content(data, media_type) or _by_name(head, suffix, media_type, fetched)


def json_listing(data: bytes) -> str:
    if re.search(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', data):
        return "feed"
    return "bookmarks" if re.search(rb'"roots"\s*:\s*\{\s*"bookmark_bar"|"text/x-moz-place', data[:4096]) else ""


def is_mail(head: bytes) -> bool:
    """Whether it starts as a message or a mailbox does. Those in a Maildir, and Thunderbird's, have no suffix."""
    if OPENINGS["mailbox"].match(head):
        return True
    headers = HEADERS.match(head)
    names = set(re.findall(rb"(?m)^([\w-]+):", headers[0].lower())) if headers else set()
    return bool(names & {b"mime-version", b"message-id", b"received", b"return-path", b"delivered-to"}) or (
        names >= {b"from", b"subject", b"date"}
    )


def _by_content(data: bytes, media_type: str) -> str:
    head = opening(data, 16384)
    element = ROOT.match(opening(data, 65536))
    root = element[1].decode().lower() if element else ""
    if root in ROOTS:
        return ROOTS[root]
    if head.startswith(b"{") and (listing := json_listing(data)):
        return listing
    if media_type == "application/pdf":
        return "pdf"
    if root in ("html", "head", "body") or head[:14].lower() == b"<!doctype html":
        return "html"
    if MEDIA_TYPES.get(media_type) not in ("html", "feed"):
        _refuse_known(head, root)
    for kind, pattern in OPENINGS.items():
        if pattern.match(head):
            return kind
    return "mail" if is_mail(head) else ""


def _refuse_known(head: bytes, root: str) -> None:
    for pattern, why in REFUSED_OPENINGS:
        if pattern.match(head):
            raise SourceError(why)
    if root in REFUSED_ROOTS:
        raise SourceError(REFUSED_ROOTS[root])
    if root and head.startswith(b"<?xml"):
        raise SourceError(f"it is XML of a kind that is not read (<{root[:40]}>); export it as HTML, JSON or CSV")


def _by_name(head: bytes, suffix: str, media_type: str, fetched: bool) -> str:
    named = DOCUMENTS.get(suffix, "")
    if media_type in MEDIA_TYPES:
        return MEDIA_TYPES[media_type]
    if fetched and (suffix in RECORDS or (media_type == "application/json" and not named)):
        return "records"
    if named not in ("", "text"):
        return named
    if re.match(rb'(\[\s*)?\{\s*"[^"\n]+"\s*:', head):
        return "records"
    if re.match(rb"(?i)<(div|p|article|section|h1|table)[ >]", head) and not named:
        return "html"
    if suffix == ".xml" and head.startswith(b"<"):
        raise SourceError("it is XML of a kind that is not read; export it as HTML, JSON or CSV")
    return "urls" if _lists_urls(head) else "text"


def _lists_urls(head: bytes) -> bool:
    lines = [line for line in head.splitlines() if line.strip() and not line.startswith(b"#")]
    urls = sum(bool(re.fullmatch(rb"(?i)\s*https?://\S+(\s+#.*|\s*)", line)) for line in lines)
    return head.startswith(b"[InternetShortcut]") or (urls > 0 and 3 * urls >= 2 * len(lines))
