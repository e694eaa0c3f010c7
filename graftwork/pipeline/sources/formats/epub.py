"""EPUB books: their chapters, in reading order."""

import posixpath
import re
from urllib.parse import unquote

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, decode, html, layout
from graftwork.pipeline.sources.formats.archives import Archive
from graftwork.pipeline.sources.formats.dates import period_of, stamp_of
from graftwork.pipeline.sources.formats.html_parts import parts_of

EMPTY_ELEMENT = re.compile(r"<(title|script|style|a|span|div|code|sup)(\s[^<>]*)?/>")
"""XHTML allows these, but an HTML parser would put the rest of the chapter inside one."""


def read(archive: Archive) -> Text:
    root = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    path = "" if root is None else root.get("full-path", "")
    package = archive.xml(path)
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iter("{*}item")}
    references = archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    locked = {unquote(reference.get("URI", "")) for reference in references}
    parts = []
    for chapter in package.iter("{*}itemref"):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), files.get(chapter.get("idref"), "")))
        if name in locked:
            raise SourceError("the EPUB is protected by DRM")
        markup = EMPTY_ELEMENT.sub(r"<\1></\1>", decode(archive.read(name)))
        parts += [one.part for one in parts_of(html.fragment_tree(markup))]
    if not parts:
        raise SourceError("the EPUB has no chapters with text")
    text, places = layout.with_places(parts)
    date = package.findtext(".//{*}date")
    return Text(
        package.findtext(".//{*}title") or "",
        text,
        [creator.text or "" for creator in package.iter("{*}creator")],
        stamp_of(date),
        places,
        period=period_of(date),
    )
