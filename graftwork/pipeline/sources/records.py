"""A record file: JSON Lines, JSON or CSV with a title or a text in each record. It is streamed."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref, file_item_id
from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import NOT_UTF8, WORKBOOK, opening, rows
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.markup import names_in
from graftwork.pipeline.sources.ids import content_id, credit

UNDECODED = re.compile(r"[\udc80-\udcff]")
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
FIRST_RECORDS = 20


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    path = Path(ref.location)
    with path.open("rb") as file:
        yield from items(file, path.suffix.lower(), ref)


def items(file: BinaryIO, suffix: str, ref: Ref) -> Iterator[Found]:
    """In a folder, a file that starts with no records is some other data, and is skipped as one."""
    found = _items(file, suffix, ref)
    if ref.leaf:
        first: list[Found] = []
        try:
            for thing in found:
                first.append(thing)
                if not _is_no_record(thing) or len(first) == FIRST_RECORDS:
                    break
        except rows.NotRecords:
            pass
        if all(map(_is_no_record, first)):
            yield Outcome("skipped", ref.location, "it holds no records with a title or a text")
            return
        yield from first
    yield from found


def _is_no_record(found: Found) -> bool:
    return isinstance(found, Outcome) and found.reason == rows.NO_CONTENT


def _items(file: BinaryIO, suffix: str, ref: Ref) -> Iterator[Found]:
    seen: dict[str, int] = {}
    noted = False
    place = ""
    for place, row in _rows(file, suffix):
        try:
            if isinstance(row, SourceError):
                raise row
            item = _item(row, ref)
            content = hash((item.title, item.text))
            if "record_id" in item.props and seen.setdefault(item.id, content) != content:
                raise SourceError(f"an earlier record with other content has the same id, {item.props['record_id']}")
        except SourceError as error:
            yield Outcome("failed", f"{ref.location}, {place}", str(error))
            continue
        if "date" in item.props and not noted:
            noted = True
            why = (
                f"dates such as {item.props['date']!r} are unclear, so they are kept as text; write them as 2024-01-31"
            )
            yield Outcome("skipped", f"{ref.location}, {place}", why, times=0)
        yield item
    if not place:
        yield Outcome("skipped", ref.location, "it holds no records", times=0)


def _rows(file: BinaryIO, suffix: str) -> Iterator[rows.Row]:
    head = opening(file.read(4096))
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SourceError(WORKBOOK)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or head.count(b"\0") > len(head) // 4:
        raise SourceError(NOT_UTF8)
    # Bytes that are not UTF-8 come through marked, so that only the records that hold them fail.
    text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")
    if not head:
        raise rows.NotRecords("it is empty")
    if suffix in (".csv", ".tsv") or (suffix not in (".json", ".jsonl", ".ndjson") and head[0] not in b"[{"):
        return rows.from_table(text)
    is_one_value = suffix == ".json" or re.match(rb"\[\s*[{\]]|\{\s*\n", head)
    return rows.from_json(text) if is_one_value else rows.from_json_lines(text)


def _item(row: dict[str, Any], ref: Ref) -> Item:
    cells = {field: _cell(row, field, names) for field, names in rows.COLUMNS.items()}
    title, text, record_id, date = cells["title"], cells["text"], cells["id"], cells["date"]
    if not title and not text:
        raise SourceError(rows.NO_CONTENT)
    published_at = stamp_of(date) if date else None
    props = {
        "record_id": record_id,
        "url": cells["url"],
        "published_at": published_at,
        "date": not published_at and date,
    }
    item = Item("", "Article", title, text, ref.location, props={k: v for k, v in props.items() if v})
    item.id = file_item_id(ref.location, record_id) if record_id else content_id(item.title, item.text)
    item.discovered = ref.discovered
    return credit(item, *cells["author"].split(";"))


def _cell(row: dict[str, Any], field: str, names: tuple[str, ...]) -> str:
    for name in names:
        if (value := row.get(name)) is None:
            continue
        if field == "author" and not isinstance(value, str):
            value = ";".join(names_in(value))
        elif isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = "\n".join(value)
        elif isinstance(value, dict | list):
            raise SourceError(f"its {name} is not text")
        if not (text := str(value).strip()).isascii():
            if UNDECODED.search(text):
                raise SourceError(NOT_UTF8)
            text = HALF_CHARACTER.sub("", text)
        if text:
            return text
    return ""
