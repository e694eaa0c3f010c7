"""Word documents: paragraphs, tables and notes, with tracked deletions left out."""

import io
import re
import zipfile
import zlib
from typing import TYPE_CHECKING

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, joined
from graftwork.pipeline.sources.formats.data import load_xml
from graftwork.pipeline.sources.formats.dates import stamp_of

if TYPE_CHECKING:
    from lxml.etree import _Element

LARGEST_PART = 64 << 20
MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(data: bytes) -> Text:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            body, footnotes, endnotes, styles, core, relations = (
                _part(archive, name)
                for name in (
                    *(f"word/{name}.xml" for name in ("document", "footnotes", "endnotes", "styles")),
                    "docProps/core.xml",
                    "word/_rels/document.xml.rels",
                )
            )
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise SourceError("it is damaged, protected by a password, or not a DOCX file") from error
    if not len(body):
        raise SourceError("it is a zip file but no Word document; unpack it, or save a spreadsheet as CSV UTF-8")
    # A style's id is in the writer's language; its name is always English.
    names = {_value(style, "styleId"): _value(style.find("{*}name")) for style in styles.iter("{*}style")}
    parts = []
    for paragraph in (p for part in (body, footnotes, endnotes) for p in _paragraphs(part)):
        text, style = _text(paragraph), _value(paragraph.find("{*}pPr/{*}pStyle"))
        parts.append((text.strip()[:200] if re.match(r"(?i)heading|title", names.get(style, style)) else "", text))
    text, places = joined(parts)
    return Text(
        core.findtext("{*}title") or next((place for place, _ in parts[:3] if place), ""),
        text,
        (core.findtext("{*}creator") or "").split(";"),
        stamp_of(core.findtext("{*}created")),
        places,
        [relation.get("Target", "") for relation in relations if relation.get("Type", "").endswith("/hyperlink")],
    )


def _part(archive: zipfile.ZipFile, name: str) -> "_Element":
    if name not in archive.namelist():
        return load_xml(b"<missing/>")
    entry = archive.getinfo(name)
    if entry.file_size > LARGEST_PART:
        raise SourceError(f"it unpacks to more than {LARGEST_PART >> 20} MB, which is the limit")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
        raise zipfile.BadZipFile
    with archive.open(entry) as file:
        return load_xml(file.read(LARGEST_PART))  # with a size, no more is unpacked than that, whatever it claims


def _paragraphs(part: "_Element") -> list["_Element"]:
    from lxml import etree

    etree.strip_elements(part, "{*}Fallback", "{*}moveFrom", "{*}tabs")
    return list(part.iter("{*}p"))


def _text(paragraph: "_Element") -> str:
    """A paragraph in a text box lies inside another, and is read on its own."""
    pieces = paragraph.iter("{*}t", *(f"{{*}}{mark}" for mark in MARKS))
    own = (piece for piece in pieces if next(piece.iterancestors("{*}p")) is paragraph)
    return "".join(MARKS.get(piece.tag.rpartition("}")[2]) or piece.text or "" for piece in own)


def _value(element: "_Element | None", name: str = "val") -> str:
    attributes = {} if element is None else element.attrib
    return next((str(value) for key, value in attributes.items() if key.endswith("}" + name)), "")
