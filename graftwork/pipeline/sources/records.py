"""A record file: JSON Lines, JSON, a table or a bibliography, with a title, a text or an address in each record."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref, clean, file_item_id, one_line
from graftwork.errors import SourceError
from graftwork.graph.model import Edge, Node, digest
from graftwork.pipeline.sources import as_group, earlier, link_ref, web_ref
from graftwork.pipeline.sources.formats import NOT_UTF8, WORKBOOK, fields, opening, rows
from graftwork.pipeline.sources.formats.fields import NO_CONTENT, Record
from graftwork.pipeline.sources.ids import content_id, credit, link, url_id

FIRST_RECORDS = 20
AT_ONCE = 200
CHARACTERS_AT_ONCE = 1_000_000


class Placed(NamedTuple):
    place: str
    record: Record
    plain_id: str
    """Made from its title and text alone. Format 1 gave this id to every record that had none."""


class SavedAs(NamedTuple):
    url: str
    excerpt: int
    """Its hash."""


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    path = Path(ref.location)
    with path.open("rb") as file:
        yield from in_file(engine, file, path.suffix.lower(), ref)


def in_file(engine: Engine, file: BinaryIO, suffix: str, ref: Ref) -> Iterator[Found]:
    return items(engine, _rows(file, suffix), ref)


def items(engine: Engine, table: Iterable[rows.Row], ref: Ref) -> Iterator[Found]:
    """In a folder, a file that starts with no records is some other data, and is skipped as one."""
    found = _Reading(engine, ref).items(table)
    if ref.leaf:
        first: list[Found] = []
        try:
            for thing in islice(found, FIRST_RECORDS):
                first.append(thing)
                if not _is_no_record(thing):
                    break
        except rows.NotRecords:
            pass
        if all(map(_is_no_record, first)):
            yield Outcome("skipped", ref.location, "it holds no records with a title or a text")
            return
        yield from first
    yield from found


def _is_no_record(found: Found) -> bool:
    return isinstance(found, Outcome) and found.reason == NO_CONTENT


def _rows(file: BinaryIO, suffix: str) -> Iterator[rows.Row]:
    head = opening(file.read(4096))
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SourceError(WORKBOOK)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or head.count(b"\0") > len(head) // 4:
        raise SourceError(NOT_UTF8)
    if not head:
        raise rows.NotRecords("it is empty")
    # Bytes that are not UTF-8 come through marked, so that only the records that hold them fail.
    text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")
    if suffix in (".csv", ".tsv") or (suffix not in (".json", ".jsonl", ".ndjson") and head[0] not in b"[{"):
        yield from rows.from_table(text)
    elif suffix == ".json" or re.match(rb"\[\s*[{\]]|\{\s*\n", head):
        yield from rows.from_json(text)
    else:
        yield from rows.from_json_lines(text)


class _Reading:
    """One pass over a file's rows."""

    def __init__(self, engine: Engine, ref: Ref) -> None:
        self.engine = engine
        self.ref = ref
        self.contents: dict[str, int] = {}
        """A hash of each record that has an id of its own."""
        self.heirs: dict[str, str] = {}
        """For each plain id that the store holds, the record that keeps it."""
        self.first_rows: dict[str, SavedAs] = {}
        """For each saved page."""
        self.noted: set[str] = set()

    def items(self, table: Iterable[rows.Row]) -> Iterator[Found]:
        waiting: list[Placed] = []
        characters = 0
        place = ""
        try:
            for place, row in table:
                try:
                    waiting.append(self._placed(place, row))
                except SourceError as error:
                    yield Outcome("failed", f"{self.ref.location}, {place}", str(error))
                    continue
                characters += len(waiting[-1].record.said.text) + len(waiting[-1].record.said.title)
                if len(waiting) == AT_ONCE or characters > CHARACTERS_AT_ONCE:
                    yield from self._found(waiting)
                    waiting = []
                    characters = 0
        except SourceError:
            yield from self._found(waiting)
            raise
        yield from self._found(waiting)
        if not place:
            yield Outcome("skipped", self.ref.location, "it holds no records", times=0)

    def _placed(self, place: str, row: dict[str, Any] | SourceError) -> Placed:
        if isinstance(row, SourceError):
            raise row
        record = fields.record_of(row)
        if not (record.said.title or record.said.text or (record.is_bookmark and not self.ref.leaf)):
            raise SourceError(NO_CONTENT)
        if record.id:
            content = hash((record.said.title, record.said.text, record.url, record.note))
            if self.contents.setdefault(record.id, content) != content:
                raise SourceError(f"an earlier record with other content has the same id, {record.id}")
            return Placed(place, record, "")
        title = one_line(fields.cell(row, fields.ID_TITLES))
        return Placed(place, record, content_id(title, clean(fields.cell(row, fields.ID_TEXTS)).strip()))

    def _found(self, some: Sequence[Placed]) -> Iterator[Found]:
        ids = [self._id(one.record) for one in some]
        changed = {one.plain_id for one, id in zip(some, ids, strict=True) if one.plain_id not in ("", id)}
        stored = earlier.stored(self.engine, changed)
        forgotten = earlier.forgotten(self.engine, changed) if self.ref.discovered else ()
        for (place, record, plain_id), id in zip(some, ids, strict=True):
            is_stored = plain_id in stored and self._is_copy_of(record, stored[plain_id])
            keeps_plain_id = plain_id in forgotten or (is_stored and self.heirs.setdefault(plain_id, id) == id)
            item_id = plain_id if keeps_plain_id else id
            if record.date or record.is_bookmark:
                yield from self._notes(place, record)
            if record.is_bookmark:
                yield from self._saved_page(record, item_id)
            else:
                yield self._item(record, item_id)

    def _id(self, record: Record) -> str:
        """Records that have no id are one item only if they also agree on where they come from."""
        said = record.said
        if record.id:
            return file_item_id(self.ref.known_as, record.id)
        if record.is_bookmark:
            return url_id(record.url)
        content = content_id(one_line(said.title), clean(said.text).strip())
        if record.url and record.note:
            return f"article:{digest(content, url_id(record.url), record.note)}"
        if record.url:
            return f"article:{digest(content, url_id(record.url))}"
        if said.authors or record.date or record.note:
            return f"article:{digest(content, said.authors, said.published_at or record.date, record.note)}"
        return content

    def _is_copy_of(self, record: Record, stored: Node) -> bool:
        if url := stored.props.get("url"):
            return url_id(url) == url_id(record.url) or (not record.url and self._came_from_here(stored))
        return self._came_from_here(stored)

    def _came_from_here(self, stored: Node) -> bool:
        return bool(stored.props.get("source") == self.ref.location)

    def _item(self, record: Record, id: str) -> Item:
        said = record.said
        item = Item(id, "Article", said.title, said.text, self.ref.location, discovered=self.ref.discovered)
        if record.id:
            item.props["record_id"] = clean(record.id)
        if record.url:
            item.props["url"] = clean(record.url)
        if said.published_at:
            item.props["published_at"] = said.published_at
        if record.note:
            item.props["note"] = clean(record.note)
        if record.date and not said.published_at:
            item.props["date"] = clean(record.date)
        if said.authors:
            credit(item, *said.authors)
        if said.links:
            link(item, said.links)
        return item

    def _saved_page(self, record: Record, id: str) -> Iterator[Found]:
        """The page, once. What its reader wrote or picked out is an item apart, which no copy of the page replaces."""
        is_repeat = id in self.first_rows
        row = SavedAs(clean(record.url), hash(record.said.text))
        own_words = [record.note]
        if self.first_rows.setdefault(id, row).excerpt != row.excerpt:
            own_words.insert(0, record.said.text)
        if text := "\n\n".join(filter(None, own_words)):
            yield self._annotation(record, text, id)
        elif is_repeat:
            yield Outcome("unchanged", id)
        if not is_repeat:
            yield self._bookmark(self._item(record._replace(note=""), id), record.url)

    def _annotation(self, record: Record, text: str, page_id: str) -> Item:
        id = f"article:{digest('note', url_id(record.url), clean(text))}"
        title = f"Note on {record.said.title}" if record.said.title else ""
        item = Item(id, "Article", title, text, self.ref.location, discovered=self.ref.discovered)
        item.props["url"] = self.first_rows[page_id].url
        item.edges.append(Edge(id, "LINKS_TO", page_id))
        return item

    def _bookmark(self, item: Item, url: str) -> Item | Ref:
        if self.ref.leaf:
            return replace(item, whole=False)
        listing = as_group(self.ref)
        if self.ref.remote:
            page = link_ref(self.engine, listing, url)
        else:  # what stands in the operator's own file counts as typed
            page = replace(web_ref(url, self.ref.discovered, typed=True, group=listing.group), leaf=True)
        data = {"id": item.id, "link": page.to_json(), "record": replace(item, group=listing.group).to_json()}
        return Ref("bookmark", url, True, self.ref.discovered, data, group=listing.group)

    def _notes(self, place: str, record: Record) -> Iterator[Outcome]:
        """Each kind of note is given once for a file."""
        notes = {}
        if record.date and not (record.said.published_at or record.said.period):
            notes["date"] = (
                f"dates such as {record.date[:40]!r} are unclear, so they are kept as text; write them as 2024-01-31"
            )
        if record.is_bookmark and self.ref.leaf:
            notes["page"] = "only the titles of its saved pages are kept; name the file itself to have them fetched"
        for kind in notes.keys() - self.noted:
            self.noted.add(kind)
            yield Outcome("skipped", f"{self.ref.location}, {place}", notes[kind], times=0)
