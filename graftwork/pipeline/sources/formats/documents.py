"""Reads the kinds of file that hold one document. Each reader is imported when it is needed, for start-up time."""

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG, Text, decode
from graftwork.pipeline.sources.formats.kinds import ZIP_MEMBERS


def read(kind: str, data: bytes, charset: str = "") -> Text:
    if kind == "zip":
        return _zipped(data)
    if kind == "pdf":
        from graftwork.pipeline.sources.formats import pdf

        return pdf.read(data)
    from graftwork.pipeline.sources.formats import markup, typeset

    if kind == "notebook":
        return markup.notebook(data)
    readers = {
        "text": markup.text_file,
        "markdown": markup.markdown,
        "latex": typeset.latex,
        "org": typeset.org,
        "asciidoc": typeset.asciidoc,
        "subtitles": typeset.subtitles,
    }
    return readers[kind](text_of(data, charset))


def text_of(data: bytes, charset: str = "") -> str:
    text = decode(data, charset)
    if text.count("\0", 0, 2000) > max(3, min(len(text), 2000) // 10):
        raise SourceError("it is a binary file, or text that is not saved as UTF-8")
    return text


def _zipped(data: bytes) -> Text:
    from graftwork.pipeline.sources.formats import archives, docx, epub

    archive = archives.Archive(data)
    if docx.main_part(archive):
        found = docx.read(archive)
    elif "META-INF/container.xml" in archive.names:
        found = epub.read(archive)
    else:
        reasons = (why for member, why in ZIP_MEMBERS.items() if member in archive.names)
        raise SourceError(next(reasons, "it is a zip file; unpack it, and ingest the files or their folder"))
    if len(found.text) > MOST_CHARACTERS:
        raise SourceError(TOO_LONG)
    return found
