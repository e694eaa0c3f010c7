"""A Markdown, text or HTML file."""

import re
from collections.abc import Iterator
from pathlib import Path

from graftwork.errors import SourceError
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Item, Ref
from graftwork.pipeline.sources.ids import file_id


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    path = Path(ref.location)
    if path.suffix.lower() in (".html", ".htm"):
        from graftwork.pipeline.sources.page import extract

        yield extract(path.read_bytes(), file_id(ref.location), ref)
        return
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SourceError("it is binary, or text that is not saved as UTF-8") from error
    if not text.strip():
        raise SourceError("the file is empty")
    heading = re.match(r"\s*# (.+)", text)
    yield Item(file_id(ref.location), "Article", heading[1] if heading else path.stem, text, ref.location)
