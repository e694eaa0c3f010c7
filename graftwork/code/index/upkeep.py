"""Keeps the stored segments in step with the stored files, at a cost that follows the size of the change.

A changed file is indexed in a new segment, and its old lines are ignored from then on. A segment is dissolved, and
its files indexed again, when little of it still counts or when it is small beside what is new. So there are few.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graftwork.code.excerpts import sources
from graftwork.code.index.segments import Segment, build
from graftwork.core.project import PROJECT_ID
from graftwork.errors import StoreError
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.graph.tables import INDEX_MERGES, INDEX_SEGMENTS, INDEX_SHARDS

LAYOUT = 2
"""Raise it when the terms or the rows change."""
SEGMENT_CHARACTERS = 6_000_000
"""Bounds the memory that a build takes."""
MOST_MERGED_FILES = 400
PAGE = 100


class Part(NamedTuple):
    """A segment as it counts now."""

    name: str
    segment: Segment
    live: list[int]
    """The positions of its files that have not changed since."""
    unsaved: list[str]
    """Its shards, if the store could not take them."""


def shard_key(name: str, number: int) -> str:
    return f"{INDEX_SHARDS.prefix}{name}:{number}"


def catch_up(store: Store) -> list[Part]:
    """Segments that between them hold each stored file once, as it is now."""
    fingerprints = {
        owner.removeprefix("file:"): f"{LAYOUT}:{owned.fingerprint}" for owner, owned in store.group(PROJECT_ID).items()
    }
    waiting = dict(fingerprints)
    stored = [_claim(key, row, waiting) for key, row in INDEX_SEGMENTS.all(store).items()]
    parts = []
    dissolved = []
    for part in sorted(stored, key=lambda part: len(part.live)):
        is_small = len(part.live) <= min(len(waiting), MOST_MERGED_FILES)
        if is_small or 2 * len(part.live) < len(part.segment.paths):
            dissolved.append(part)
            paths = [part.segment.paths[file] for file in part.live]
            waiting |= {path: fingerprints[path] for path in paths}
        else:
            parts.append(part)
    for texts in _batches(store, sorted(waiting)):
        parts.append(_added(store, texts, fingerprints))
    kept = {part.name for part in parts}
    for part in dissolved:
        if part.name not in kept:
            _save(store, part.name, None, [None] * part.segment.shards)
    return parts


def _claim(key: str, row: list[object], waiting: dict[str, str]) -> Part:
    """Take the files that a stored segment holds unchanged off the waiting list."""
    segment = Segment._make(row)
    live = []
    for file, (path, fingerprint) in enumerate(zip(segment.paths, segment.fingerprints, strict=True)):
        if waiting.get(path) == fingerprint:
            live.append(file)
            del waiting[path]
    return Part(key.removeprefix(INDEX_SEGMENTS.prefix), segment, live, [])


def _batches(store: Store, paths: list[str]) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    size = 0
    for start in range(0, len(paths), PAGE):
        page = paths[start : start + PAGE]
        texts = sources(store, page)
        for path in page:
            batch[path] = texts.get(path, "")
            size += len(batch[path])
            if size >= SEGMENT_CHARACTERS:
                yield batch
                batch = {}
                size = 0
    if batch:
        yield batch


def _added(store: Store, texts: Mapping[str, str], fingerprints: Mapping[str, str]) -> Part:
    segment, shards = build(texts, fingerprints)
    name = digest(segment)
    is_saved = _save(store, name, list(segment), shards)
    return Part(name, segment, list(range(len(texts))), [] if is_saved else shards)


def _save(store: Store, name: str, segment: list[object] | None, shards: Sequence[str | None]) -> bool:
    """Write a segment, or with Nones delete it. False if the store cannot be written; it can still be asked."""

    def write() -> None:
        INDEX_SEGMENTS.put(store, {INDEX_SEGMENTS.prefix + name: segment})
        INDEX_SHARDS.put(store, {shard_key(name, number): shard for number, shard in enumerate(shards)})
        if segment is None:
            INDEX_MERGES.increment(store)

    try:
        store.atomically(write)
    except StoreError:
        return False
    return True
