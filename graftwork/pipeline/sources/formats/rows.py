"""The rows of a record file, one at a time: JSON Lines, JSON, or a table as a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG, fields, json_stream
from graftwork.pipeline.sources.formats.fields import CONTENT, NO_CONTENT, column
from graftwork.pipeline.sources.formats.json_stream import AS_WRITTEN, Broken

ENVELOPES = {
    *("items", "records", "rows", "data", "results", "entries", "articles", "posts", "papers", "documents"),
    "bookmarks",
}
CONTENT_OR_ADDRESS = {*CONTENT, *fields.URLS}
ONLY_ONCE = (*fields.ID_TITLES, *fields.ID_TEXTS, "id", "url", "link", "author", "authors", "date")
ADDRESS = re.compile(r"https?://\S+")
SEPARATORS = ",;\t|"
ABOVE_HEADER = 30

Row = tuple[str, dict[str, Any] | SourceError]
"""A place in the file, and the record there by column, or what is wrong with it."""


class NotRecords(SourceError):
    """The file is some other kind of table or JSON."""


def from_json_lines(file: TextIO) -> Iterator[Row]:
    for number, value in json_stream.lines(file, decode=AS_WRITTEN.decode):
        yield f"line {number}", _record(value)


def from_json(file: TextIO) -> Iterator[Row]:
    count = 0
    for line, value in json_stream.values(file, decoder=AS_WRITTEN):
        for member in _unwrapped(value):
            count += 1
            yield f"line {line}" if isinstance(member, Broken) else f"record {count}", _record(member)


def _unwrapped(value: Any) -> list[Any]:
    """The records inside an envelope such as `{"items": [...]}`, else the value itself."""
    if not isinstance(value, dict) or isinstance(value.get("text"), str):
        return [value]
    records = []
    for key, member in value.items():
        if not isinstance(member, list) or not member:
            continue
        if column(key) in ENVELOPES:
            holds_records = _has_any(member[0], CONTENT_OR_ADDRESS)
        else:  # a record with content of its own keeps it, whatever else it lists, such as its references
            holds_records = _has_any(member[0], CONTENT) and not _has_any(value, CONTENT)
        if holds_records:
            records += member
    return records or [value]


def _has_any(value: Any, columns: set[str]) -> bool:
    return isinstance(value, dict) and any(column(key) in columns for key in value)


def _record(value: Any) -> dict[str, Any] | SourceError:
    if isinstance(value, dict):
        return {column(key): cell for key, cell in value.items()}
    if isinstance(value, str) and ADDRESS.fullmatch(value):
        return {"url": value}
    return SourceError(value.reason if isinstance(value, Broken) else NO_CONTENT)


def from_table(file: TextIO) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    lines = _lines(file)
    top = list(islice(lines, ABOVE_HEADER))
    if all(ADDRESS.fullmatch(line.strip()) and ",http" not in line for line in top if line.strip()):
        yield from _addresses(chain(top, lines))
        return
    above, separator = _find_header(top)
    yield from _under_header(chain(top[above:], lines), above, separator)


def _under_header(lines: Iterator[str], above: int, separator: str) -> Iterator[Row]:
    """`lines` start with the header, which has `above` lines before it in the file."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    header = [column(cell) for cell in next(reader)]
    if repeated := [name for name in ONLY_ONCE if header.count(name) > 1]:
        raise SourceError(f"two columns are named {repeated[0]}; rename one")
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


def _addresses(lines: Iterator[str]) -> Iterator[Row]:
    """A table of one column with no header."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"line {number}", _record(line.strip())


def _repeats(cells: Sequence[str], header: Sequence[str]) -> bool:
    pairs = zip(cells, header, strict=False)
    return len(cells) > 1 and all(len(cell) < 200 and column(cell) == name for cell, name in pairs)


def _find_header(top: Sequence[str]) -> tuple[int, str]:
    """The line and the separator that give the most known columns."""
    best = (0, False)
    found = None
    for number, line in enumerate(top):
        for separator in SEPARATORS:
            cells = [column(cell) for cell in line[:20_000].split(separator) if len(cell) < 200]
            score = len(fields.KNOWN.intersection(cells)), len(cells) > 1
            if not CONTENT_OR_ADDRESS.isdisjoint(cells) and score > best:
                best = score
                found = number, separator
        if best[0] > 1:
            break
    if found is None:
        raise NotRecords("no header names a title or a text column, or a url")
    return found


def _lines(file: TextIO) -> Iterator[str]:
    number = 0
    while line := file.readline(MOST_CHARACTERS + 1):
        number += 1
        if len(line) > MOST_CHARACTERS:
            raise SourceError(f"reading stopped at line {number}: {TOO_LONG}")
        yield line
