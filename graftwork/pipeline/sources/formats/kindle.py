"""A Kindle's `My Clippings.txt`, as the rows of a record file."""

import re
from collections.abc import Iterator

from graftwork.pipeline.sources.formats.names import given_name_first
from graftwork.pipeline.sources.formats.rows import Row

BOOK = re.compile(r"(.*) \(([^()]+)\)")


def from_clippings(text: str) -> Iterator[Row]:
    """Each clipping has its book, a line on where and when it was made, and its words. A bookmark has no words."""
    for number, clipping in enumerate(re.split(r"(?m)^={10}[ \t]*$", text), 1):
        book, _, rest = clipping.strip("\ufeff \n").partition("\n")
        words = rest.partition("\n")[2].strip()
        named = BOOK.fullmatch(book.strip())
        authors = [given_name_first(name) for name in named[2].split(";")] if named else []
        if words:
            yield f"clipping {number}", {"title": named[1] if named else book, "text": words, "author": authors}
