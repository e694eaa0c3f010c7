"""Links near-copies by DUPLICATE_OF.

An article's sketch is the MinHash of its three-word runs. Each band of the sketch puts it in a bucket, whose member
with the smallest id leads it. An article is a duplicate of the smallest of its leaders that it resembles. That
depends only on what is stored, so any order of arrival gives the same edges, and a thousand copies give a thousand.
"""

import re
from collections.abc import Collection, Mapping
from hashlib import shake_128
from zlib import crc32

from graftwork.graph import tables
from graftwork.graph.model import Edge, Patch
from graftwork.graph.store import Store

FEWEST_WORDS = 30
HASHES, BANDS, ROWS = 96, 6, 3
"""Only the first BANDS * ROWS hashes find candidates, which keeps the bookkeeping small; all of them judge."""
DIGITS = 4
ALIKE = 0.7
"""The share of their runs that near-copies have in common. One changed word in twenty leaves about 0.74."""
WORD = re.compile(r"[\u3040-\u9fff]|\w+")
MULTIPLIERS = shake_128(b"sketch").digest(8 * HASHES)
CHUNK = 4096
Buckets = dict[str, list[str]]


def relink(store: Store, ids: Collection[str]) -> None:
    """Bring the edges in line after these items were written or removed."""
    if ids:
        store.atomically(lambda: _relink(store, ids), keys=ids)


def sketch(text: str) -> str | None:
    """None for a text too short to tell."""
    if len(text) < 2 * FEWEST_WORDS or len(words := WORD.findall(text.casefold())) < FEWEST_WORDS:
        return None
    import numpy as np

    each = np.fromiter(map(crc32, map(str.encode, words)), np.uint64, len(words))
    runs = (each[:-2] * np.uint64(0x9E3779B97F4A7C15) + each[1:-1]) * np.uint64(0xC2B2AE3D27D4EB4F) + each[2:]
    runs ^= runs >> np.uint64(29)
    multipliers = np.frombuffer(MULTIPLIERS, "<u8") | np.uint64(1)
    least = [(runs[start : start + CHUNK, None] * multipliers).min(axis=0) for start in range(0, len(runs), CHUNK)]
    return bytes((np.minimum.reduce(least) >> np.uint64(24)).astype("<u2").tobytes()).hex()


def likeness(one: str, other: str) -> float:
    mine, theirs = (memoryview(bytes.fromhex(digits)).cast("H") for digits in (one, other))
    return sum(map(int.__eq__, mine, theirs)) / HASHES


def _keys(digits: str | None) -> list[str]:
    width = ROWS * DIGITS
    return [f"{band}{digits[band * width : (band + 1) * width]}" for band in range(BANDS)] if digits else []


def _relink(store: Store, ids: Collection[str]) -> None:
    before = tables.SKETCHES.get_many(store, ids)
    articles = [node for node in store.nodes(ids).values() if node.label == "Article"]
    now = {article.id: sketch(article.props.get("text", "")) for article in articles}
    changed = {id: now.get(id) for id in ids if now.get(id) != before.get(id)}
    if not changed:
        return
    touched = set[str]()
    for id, digits in changed.items():
        touched.update(_keys(digits), _keys(before.get(id)))
    store.lock([*map(tables.SKETCH_BUCKETS.at, touched), *map(tables.SKETCHES.at, changed)])
    old = tables.SKETCH_BUCKETS.get_many(store, touched)
    buckets = _refilled(touched, old, changed)
    affected = (changed.keys() & before.keys()) | _with_other_leaders(old, buckets, changed)
    tables.SKETCHES.put(store, changed)
    tables.SKETCH_BUCKETS.put(store, {key: members or None for key, members in buckets.items()})
    if affected:
        store.lock(affected)  # another writer may have changed their other buckets
        _write_edges(store, affected)


def _refilled(touched: set[str], old: Buckets, changed: Mapping[str, str | None]) -> Buckets:
    """The touched buckets once the changed articles have left their old ones and joined their new."""
    buckets = {}
    for key in touched:
        buckets[key] = [id for id in old.get(key, ()) if id not in changed]
    for id, digits in changed.items():
        for key in _keys(digits):
            buckets[key].append(id)
    return {key: sorted(members) for key, members in buckets.items()}


def _with_other_leaders(old: Buckets, buckets: Buckets, changed: Collection[str]) -> set[str]:
    """The articles that have joined a bucket, or whose bucket's leader has changed."""
    affected = set[str]()
    for key, members in buckets.items():
        if key in old and (old[key][0] in changed or members[0] in changed):
            affected.update(members)
        else:
            affected.update(id for id in members[1:] if id in changed)
    return affected


def _write_edges(store: Store, ids: set[str]) -> None:
    sketches = tables.SKETCHES.get_many(store, ids)
    buckets = tables.SKETCH_BUCKETS.get_many(store, {key for digits in sketches.values() for key in _keys(digits)})
    leaders = {id: sorted({buckets[key][0] for key in _keys(digits)} - {id}) for id, digits in sketches.items()}
    sketches |= tables.SKETCHES.get_many(store, {leader for some in leaders.values() for leader in some} - ids)
    stored = store.owners([f"duplicate:{id}" for id in ids])
    patches = []
    for id in ids:
        owner = f"duplicate:{id}"
        original = next(
            (other for other in leaders.get(id, ()) if likeness(sketches[id], sketches[other]) >= ALIKE), ""
        )
        if original != (stored[owner].fingerprint if owner in stored else ""):
            patches.append(Patch(owner, original, edges=[Edge(id, "DUPLICATE_OF", original)] if original else []))
    store.apply(patches)
