"""The fields that open a text file: YAML or TOML front matter, a block of headers, or Pandoc's title block."""

import re
from contextlib import suppress
from typing import Any

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats.data import load_yaml

FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?:(.{0,100000}?)\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
HEADER = re.compile(r"([A-Za-z][\w-]*(?: [\w-]+)?):(?:[ \t]+|(?=\n))(.*(?:\n[ \t]+\S.*)*)\n")
TITLE_BLOCK = re.compile(r"% +(\S.*)\n(?:%(.*)\n)?(?:%(.*)\n)?\n")
LONGEST_HEADERS = 20_000


def split(text: str) -> tuple[dict[str, Any], str]:
    """The fields by their names in lower case, and the text after them. What is no table of fields stays text."""
    if (fenced := FENCED.match(text)) and (fields := _table(fenced[1], fenced[2] or "")):
        return fields, text[fenced.end() :]
    if block := TITLE_BLOCK.match(text[:LONGEST_HEADERS]):
        return {"title": block[1], "author": block[2], "date": block[3]}, text[block.end() :]
    return _headers(text)


def _table(fence: str, block: str) -> dict[str, Any]:
    import tomllib

    with suppress(SourceError, tomllib.TOMLDecodeError, RecursionError):
        fields = tomllib.loads(block) if fence == "+++" else load_yaml(block)
        if isinstance(fields, dict):
            return {str(name).lower(): value for name, value in fields.items()}
    # Many a title has a colon and no quotation marks, which is not YAML.
    fields, rest = _headers(f"{block}\n\n")
    return {} if rest.strip() else fields


def _headers(text: str) -> tuple[dict[str, Any], str]:
    """`Name: value` lines up to the first blank one, as in a PEP. They count only if one of them is a title."""
    fields = {}
    position = len(text) - len(text.lstrip("\n"))
    while header := HEADER.match(text, position, LONGEST_HEADERS):
        fields[header[1].lower()] = " ".join(header[2].split())
        position = header.end()
    if fields.get("title") and re.match(r"[ \t]*\n", text[position : position + 200]):
        return fields, text[position:]
    return {}, text
