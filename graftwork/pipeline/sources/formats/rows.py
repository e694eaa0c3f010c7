"""The rows of a record file, one at a time: JSON Lines, JSON, or a table as a spreadsheet saves it."""

import csv
import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TextIO

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG
from graftwork.pipeline.sources.formats.data import AS_WRITTEN, TOO_DEEP, json_values

COLUMNS = {
    "title": ("title", "headline"),
    "text": ("text", "content", "body", "abstract", "abstract note", "summary", "description"),
    "id": ("id",),
    "url": ("url", "link"),
    "author": ("author", "authors"),
    "date": ("date", "published", "published at", "created at"),
}
"""Each field, and the names that it goes by, best first."""
KNOWN = {name for names in COLUMNS.values() for name in names}
CONTENT = {*COLUMNS["title"], *COLUMNS["text"]}
ENVELOPES = {"items", "records", "rows", "data", "results", "entries", "articles", "posts", "papers", "documents"}
SEPARATORS = ",;\t|"
ABOVE_HEADER = 30
NO_CONTENT = "it has neither a title nor a text"

Row = tuple[str, dict[str, Any] | SourceError]
"""A place in the file, and the record there by column, or what is wrong with it."""


class NotRecords(SourceError):
    """The file is some other kind of table or JSON."""


@lru_cache(1024)
def column(name: str) -> str:
    return " ".join(name.replace("_", " ").strip("\ufeff\u200b#\"' ").lower().split())


def from_json_lines(file: TextIO) -> Iterator[Row]:
    for number, line in enumerate(_lines(file), 1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield f"line {number}", _record(AS_WRITTEN.decode(line))
            except RecursionError:
                yield f"line {number}", SourceError(TOO_DEEP)
            except json.JSONDecodeError as error:
                yield f"line {number}", SourceError(f"it is not JSON: {error.msg}")


def from_json(file: TextIO) -> Iterator[Row]:
    records = (record for value in json_values(file) for record in _unwrapped(value))
    return ((f"record {number}", _record(record)) for number, record in enumerate(records, 1))


def _unwrapped(value: Any) -> list[Any]:
    """The records inside an envelope such as `{"items": [...]}`, else the value itself."""
    if isinstance(value, dict) and not isinstance(value.get("text"), str):
        # A record with content of its own keeps it, whatever else it lists, such as its references.
        members = [member for key, member in value.items() if column(key) in ENVELOPES or not _has_content(value)]
        lists = [member for member in members if isinstance(member, list) and member]
        if inner := [record for some in lists if _has_content(some[0]) for record in some]:
            return inner
    return [value]


def _has_content(value: Any) -> bool:
    return isinstance(value, dict) and any(column(key) in CONTENT for key in value)


def _record(value: Any) -> dict[str, Any] | SourceError:
    if not isinstance(value, dict):
        return SourceError(NO_CONTENT)
    return {column(key): cell for key, cell in value.items()}


def from_table(file: TextIO) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    lines = _lines(file)
    top = list(islice(lines, ABOVE_HEADER))
    above, separator = _find_header(top)
    reader = csv.reader(chain(top[above:], lines), delimiter=separator, strict=True, skipinitialspace=True)
    header = [column(cell) for cell in next(reader)]
    if repeated := [name for name in KNOWN if header.count(name) > 1]:
        raise SourceError(f"two columns are named {min(repeated)}; rename one")
    while True:
        first = above + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error:
            last = above + reader.line_num
            place = f"line {first}" if first == last else f"lines {first} to {last}"
            yield place, SourceError("a quotation mark is not closed, or one inside a quoted cell is not doubled")
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(header) :]):
            yield f"line {first}", SourceError(f"it has more cells than the header; quote any that holds {separator!r}")
        elif any(cell.strip() for cell in cells) and not _repeats(cells, header):
            yield f"line {first}", dict(zip(header, cells, strict=False))


def _repeats(cells: list[str], header: list[str]) -> bool:
    return len(cells) > 1 and all(len(c) < 200 and column(c) == name for c, name in zip(cells, header, strict=False))


def _find_header(top: list[str]) -> tuple[int, str]:
    """The line and the separator that give the most known columns."""
    best, found = (0, 0), None
    for number, line in enumerate(top):
        for separator in SEPARATORS:
            cells = [column(cell) for cell in line[:20_000].split(separator) if len(cell) < 200]
            score = len(KNOWN.intersection(cells)), len(cells) > 1
            if not CONTENT.isdisjoint(cells) and score > best:
                best, found = score, (number, separator)
        if best[0] > 1:
            break
    if found is None:
        raise NotRecords("no header names a title or a text column")
    return found


def _lines(file: TextIO) -> Iterator[str]:
    number = 0
    while line := file.readline(MOST_CHARACTERS + 1):
        number += 1
        if len(line) > MOST_CHARACTERS:
            raise SourceError(f"reading stopped at line {number}: {TOO_LONG}")
        yield line
